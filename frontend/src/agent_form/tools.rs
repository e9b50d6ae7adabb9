//! The tools that an agent may call, and which of them wait for approval.

use baton_api::{McpServerEntry, ToolEntry, ToolList};
use leptos::prelude::*;
use serde_json::Value;

use crate::model::grants::{self, FILE_SEARCH, FUNCTION, MCP};
use crate::state::Remote;
use crate::ui::form::check_box;
use crate::ui::{Tone, notice, placeholder};

pub(super) fn section(tools: RwSignal<Value>, known: Remote<ToolList>) -> AnyView {
    let rows = move || {
        let list = known.value.get()?;
        let functions = list.functions.into_iter().map(|own| function(tools, own));
        let servers = list.servers.into_iter().map(|own| server(tools, own));
        let bases = list.knowledge.into_iter().map(|own| knowledge(tools, own));
        Some(bases.chain(functions).chain(servers).collect_view())
    };
    view! {
        <fieldset>
            <legend>"Tools"</legend>
            {placeholder(known)}
            <ul class="tool-choices">{rows}</ul>
        </fieldset>
    }
    .into_any()
}

fn grant_box(
    tools: RwSignal<Value>,
    kind: &'static str,
    name: StoredValue<String>,
    label: &str,
) -> (Signal<bool>, AnyView) {
    let is_granted = Signal::derive(move || grants::has(&tools.read(), kind, &name.read_value()));
    let set = move |is_on| grants::set(&mut tools.write(), kind, &name.read_value(), is_on);
    (is_granted, check_box(label, is_granted, Callback::new(set)))
}

fn knowledge(tools: RwSignal<Value>, base: String) -> AnyView {
    let label = format!("Search the documents in {base}");
    let (_, grant) = grant_box(tools, FILE_SEARCH, StoredValue::new(base), &label);
    view! { <li>{grant}</li> }.into_any()
}

fn function(tools: RwSignal<Value>, tool: ToolEntry) -> AnyView {
    let name = StoredValue::new(tool.name.clone());
    let (is_granted, grant) = grant_box(tools, FUNCTION, name, &tool.name);
    let asks = Signal::derive(move || {
        grants::function_asks(&tools.read(), &name.read_value()).unwrap_or(tool.needs_approval)
    });
    let set = move |is_on| grants::set_function_asks(&mut tools.write(), &name.read_value(), is_on);
    let approval = approval_box(&tool.name, is_granted, asks, Some(Callback::new(set)));
    view! { <li class="tool-choice">{grant} {approval}</li> }.into_any()
}

fn server(tools: RwSignal<Value>, server: McpServerEntry) -> AnyView {
    let label = StoredValue::new(server.label.clone());
    let (is_granted, grant) = grant_box(tools, MCP, label, &format!("{} (MCP)", server.label));
    let all: Vec<_> = server.tools.iter().map(|tool| tool.name.clone()).collect();
    let all = StoredValue::new(all);
    let row = move |tool: ToolEntry| {
        let name = StoredValue::new(tool.name.clone());
        let read = move |read: fn(&Value, &str, &str) -> bool| {
            read(&tools.read(), &label.read_value(), &name.read_value())
        };
        let change = move |change: fn(&mut Value, &str, &[String], &str, bool)| {
            Callback::new(move |is_on| {
                let (label, all) = (label.read_value(), all.read_value());
                change(&mut tools.write(), &label, &all, &name.read_value(), is_on)
            })
        };
        let is_allowed = Signal::derive(move || read(grants::allows));
        let asks = Signal::derive(move || tool.needs_approval || read(grants::asks));
        let set_asks = (!tool.needs_approval).then(|| change(grants::set_asks));
        view! {
            <li class="tool-choice">
                {check_box(&tool.name, is_allowed, change(grants::set_allowed))}
                {(!tool.enabled).then(|| view! { <span class="muted">"Off in Settings"</span> })}
                {approval_box(&tool.name, is_allowed, asks, set_asks)}
            </li>
        }
    };
    view! {
        <li>
            {grant}
            <div class="server-tools" hidden=move || !is_granted.get()>
                {server.problem.map(|problem| notice(Tone::Neutral, problem))}
                <ul>{server.tools.into_iter().map(row).collect_view()}</ul>
            </div>
        </li>
    }
    .into_any()
}

/// Without `set`, the server's own settings demand approval.
fn approval_box(
    tool: &str,
    is_shown: Signal<bool>,
    asks: Signal<bool>,
    set: Option<Callback<bool>>,
) -> AnyView {
    view! {
        <label
            class="check"
            hidden=move || !is_shown.get()
            title=set.is_none().then_some("The server's settings demand approval for this tool.")
        >
            <input
                type="checkbox"
                aria-label=format!("Ask for approval: {tool}")
                disabled=set.is_none()
                prop:checked=asks
                on:change=move |event| _ = set.map(|set| set.run(event_target_checked(&event)))
            />
            "Ask for approval"
        </label>
    }
    .into_any()
}
