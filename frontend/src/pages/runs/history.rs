//! `/runs`: every workflow run, paged and filtered.

use baton_api::{EntryKind, RunPage, RunStatus};
use leptos::prelude::*;

use super::row;
use crate::browser::unique_id;
use crate::client;
use crate::model::format;
use crate::model::route::{Route, RunFilter, parse_status};
use crate::state::{AppState, Remote};
use crate::ui::form::check_box;
use crate::ui::{Button, EmptyState, PageHead, icons, placeholder_while_outdated};

const PAGE_SIZE: u32 = 25;

pub fn history_page(app: AppState) -> AnyView {
    let filter = Memo::new(move |_| match app.navigation.route.get() {
        Route::Runs(filter) => filter,
        _ => RunFilter::default(),
    });
    // The `before` of each page that led to this one.
    let trail = RwSignal::new(Vec::<String>::new());
    Effect::new(move || filter.with(|_| trail.set(Vec::new())));
    let page = Remote::<RunPage>::new(move || {
        app.session.stream.track_history();
        let before = trail.read().last().cloned();
        Some(client::runs::list(
            &filter.read(),
            before.as_deref(),
            PAGE_SIZE,
        ))
    });
    let runs = move || page.value.get().map(|page| page.runs).unwrap_or_default();
    let is_empty = Memo::new(move |_| {
        let is_empty = page.value.read().as_ref()?.runs.is_empty();
        (!page.is_outdated()).then_some(is_empty)
    });
    let next = Memo::new(move |_| page.value.read().as_ref()?.next.clone());
    let is_first = Memo::new(move |_| trail.read().is_empty());
    let new_job = move || app.navigation.is_library_open.set(true);
    let nothing = move || match filter.get() == RunFilter::default() && is_first.get() {
        true => view! {
            <EmptyState
                icon=icons::LuListChecks
                title="No runs yet"
                text="Every workflow that you run, in a chat or as a job, is kept here."
            >
                <Button label="Choose a workflow" on_press=new_job />
            </EmptyState>
        }
        .into_any(),
        false => view! {
            <EmptyState
                icon=icons::LuSearch
                title="No runs match"
                text="Try another workflow or status."
            >
                <a class="button" href="/runs" on:click=move |_| trail.set(Vec::new())>
                    "Show all runs"
                </a>
            </EmptyState>
        }
        .into_any(),
    };
    view! {
        <div class="page">
            <PageHead title="Runs">
                <div class="page-actions">
                    <Button label="New job" icon=icons::LuPlay look="primary" on_press=new_job />
                </div>
            </PageHead>
            <div class="history" tabindex="-1">
                {filters(app, filter)}
                {placeholder_while_outdated(page)}
                <Show when=move || is_empty.get() == Some(true)>{nothing}</Show>
                <table class="runs" hidden=move || is_empty.get() != Some(false)>
                    <thead>
                        <tr>
                            <th>"Workflow"</th>
                            <th class="runs-status">"Status"</th>
                            <th class="runs-detail">"Started"</th>
                            <th class="runs-detail number">"Duration"</th>
                            <th class="runs-detail number">"Tokens"</th>
                            <th class="runs-actions">
                                <span class="visually-hidden">"Actions"</span>
                            </th>
                        </tr>
                    </thead>
                    <For
                        each=runs
                        key=|run| run.info.id.clone()
                        children=move |run| row::rows(app, page, run)
                    />
                </table>
                <div class="history-pages" hidden=move || is_first.get() && next.read().is_none()>
                    <Button
                        label="Newer"
                        disabled=is_first
                        on_press=move || _ = trail.write().pop()
                    />
                    <span class="muted">"Page " {move || trail.read().len() + 1}</span>
                    <Button
                        label="Older"
                        disabled=Signal::derive(move || {
                            next.read().is_none() || next.read().as_ref() == trail.read().last()
                        })
                        on_press=move || trail.write().extend(next.get_untracked())
                    />
                </div>
            </div>
        </div>
    }
    .into_any()
}

fn filters(app: AppState, filter: Memo<RunFilter>) -> AnyView {
    let workflows = Signal::derive(move || {
        let library = app.library.files.value.read();
        let entries = library
            .iter()
            .flat_map(|library| &library.entries)
            .filter(|entry| entry.kind == EntryKind::Workflow);
        let mut options: Vec<_> = entries
            .map(|entry| (entry.id.clone(), entry.name.clone()))
            .collect();
        // Runs outlive their file.
        let deleted = filter
            .get()
            .workflow
            .filter(|id| options.iter().all(|(known, _)| known != id));
        options.extend(deleted.map(|id| (id.clone(), id)));
        options
    });
    let statuses = RunStatus::ALL
        .into_iter()
        .filter(|&status| status != RunStatus::Rejected);
    let statuses = statuses.map(|status| {
        (
            status.as_str().to_owned(),
            format::status(status).to_owned(),
        )
    });
    let choose_workflow = move |id: String| {
        app.navigation.go_to(Route::Runs(RunFilter {
            workflow: Some(id).filter(|id| !id.is_empty()),
            ..filter.get_untracked()
        }));
    };
    let choose_status = move |name: String| {
        app.navigation.go_to(Route::Runs(RunFilter {
            status: parse_status(&name),
            ..filter.get_untracked()
        }))
    };
    let show_tests = Callback::new(move |tests| {
        app.navigation.go_to(Route::Runs(RunFilter {
            tests,
            ..filter.get_untracked()
        }))
    });
    view! {
        <div class="filters">
            <Filter
                label="Workflow"
                options=workflows
                chosen=Signal::derive(move || filter.get().workflow)
                on_choose=choose_workflow
            />
            <Filter
                label="Status"
                options=Signal::stored(statuses.collect())
                chosen=Signal::derive(move || {
                    filter.get().status.map(|status| status.as_str().to_owned())
                })
                on_choose=choose_status
            />
            {check_box("Test runs", Signal::derive(move || filter.read().tests), show_tests)}
        </div>
    }
    .into_any()
}

#[component]
fn Filter(
    label: &'static str,
    /// Each value with its name.
    options: Signal<Vec<(String, String)>>,
    chosen: Signal<Option<String>>,
    #[prop(into)] on_choose: Callback<(String,)>,
) -> impl IntoView {
    let all = move || [vec![(String::new(), "All".to_owned())], options.get()].concat();
    let id = unique_id();
    view! {
        <label for=id.clone()>{label}</label>
        <select
            id=id
            class="field"
            on:change=move |event| on_choose.run((event_target_value(&event),))
        >
            <For each=all key=Clone::clone let((value, name))>
                <option
                    value=value.clone()
                    prop:selected=move || chosen.get().unwrap_or_default() == value
                >
                    {name}
                </option>
            </For>
        </select>
    }
}
