//! The built-in functions, and a switch for each tool of each MCP server.

use baton_api::{EnableTools, McpServerEntry, ToolEntry, ToolList};
use leptos::prelude::*;

use crate::client;
use crate::state::{AppState, Remote};
use crate::ui::form::check_box;
use crate::ui::{Button, Submission, Tone, badge, notice, placeholder};

/// Listing starts the servers, so it waits until the page is shown.
pub(super) fn page(app: AppState, is_visible: Signal<bool>) -> AnyView {
    let list = Remote::<ToolList>::new(move || is_visible.get().then(client::settings::tools));
    let content = move || {
        let ToolList {
            functions,
            servers,
            mcp_file,
            ..
        } = list.value.get()?;
        let none = servers.is_empty().then(|| notice(Tone::Neutral, format!("There are no MCP servers. Whoever runs Baton lists them in `{mcp_file}`, and restarts it.")));
        let function = |tool: ToolEntry| {
            row(
                view! { <strong>{tool.name.clone()}</strong> }.into_any(),
                tool,
            )
        };
        Some(view! {
            <p class="muted">
                "Agents and workflows can call only the tools that are switched on here."
            </p>
            {servers
                .into_iter()
                .map(|server| section(app, server, Callback::new(move |()| list.reload())))
                .collect_view()}
            {none}
            <section class="tool-section">
                <h3>"Built in"</h3>
                <ul>{functions.into_iter().map(function).collect_view()}</ul>
            </section>
        })
    };
    view! {
        {placeholder(list)}
        {content}
    }
    .into_any()
}

fn row(name: AnyView, tool: ToolEntry) -> AnyView {
    view! {
        <li>
            <div class="entry-name">
                {name} {tool.needs_approval.then(|| badge(Tone::Warning, "Asks first"))}
            </div>
            <p class="muted">{tool.description}</p>
        </li>
    }
    .into_any()
}

fn set(names: &mut Vec<String>, name: &str, is_in: bool) {
    names.retain(|other| other != name);
    names.extend(is_in.then(|| name.to_owned()));
}

/// The others stay as the server has them, which another tab may have changed.
async fn switch(server: String, name: &str, is_on: bool) -> client::Result<()> {
    let servers = client::settings::tools().await?.servers.into_iter();
    let mut tools = Vec::new();
    for own in servers.filter(|own| own.label == server) {
        if let Some(problem) = own.problem {
            return Err(problem.into());
        }
        let enabled = own.tools.into_iter().filter(|tool| tool.enabled);
        tools.extend(enabled.map(|tool| tool.name));
    }
    set(&mut tools, name, is_on);
    client::settings::enable_tools(&EnableTools { server, tools }).await
}

fn section(
    app: AppState,
    McpServerEntry {
        label,
        tools,
        problem,
    }: McpServerEntry,
    retry: Callback<()>,
) -> AnyView {
    let enabled = RwSignal::new(
        tools
            .iter()
            .filter(|tool| tool.enabled)
            .map(|tool| tool.name.clone())
            .collect::<Vec<_>>(),
    );
    let (server, submission) = (StoredValue::new(label.clone()), Submission::default());
    let switchable = move |tool: ToolEntry| {
        let name = StoredValue::new(tool.name.clone());
        let change = move |is_on: bool| {
            let (server, name) = (server.get_value(), name.get_value());
            set(&mut enabled.write(), &name, is_on);
            submission.send_in_turn(async move {
                let outcome = switch(server, &name, is_on).await;
                if outcome.is_err() {
                    enabled.try_update(|names| set(names, &name, !is_on));
                }
                app.library.files.reload();
                outcome
            });
        };
        row(
            check_box(
                &tool.name,
                Signal::derive(move || enabled.read().contains(&name.read_value())),
                Callback::new(change),
            ),
            tool,
        )
    };
    let trouble = problem.map(|problem| {
        view! {
            {notice(Tone::Danger, problem)}
            <Button label="Try again" look="small" on_press=retry />
        }
    });
    view! {
        <section class="tool-section">
            <h3>{label} {badge(Tone::Neutral, "MCP server")}</h3>
            {trouble}
            {submission.notice()}
            <ul>{tools.into_iter().map(switchable).collect_view()}</ul>
        </section>
    }
    .into_any()
}
