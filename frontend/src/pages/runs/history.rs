//! `/runs`: every workflow run, paged and filtered.

use baton_api::{Graph, RunPage};
use leptos::prelude::*;

use super::row::{self, Table};
use super::{filters, paths};
use crate::client;
use crate::model::results::{self, Column};
use crate::model::route::{Route, RunFilter};
use crate::state::{AppState, Remote};
use crate::ui::{Button, EmptyState, PageHead, Pager, icon, icons, placeholder_while_outdated};

const PAGE_SIZE: u32 = 25;

pub fn history_page(app: AppState) -> AnyView {
    let filter = Memo::new(move |_| match app.navigation.route.get() {
        Route::Runs(filter) => filter,
        _ => RunFilter::default(),
    });
    let pager = Pager::default();
    Effect::new(move || filter.with(|_| pager.go_to_first()));
    let page = Remote::<RunPage>::new(move || {
        app.session.stream.track_history();
        let before = pager.before();
        Some(client::runs::list(
            &filter.read(),
            before.as_deref(),
            PAGE_SIZE,
        ))
    });
    let workflow = Memo::new(move |_| filter.read().workflow.clone());
    let graph = Remote::<Graph>::new(move || {
        app.session.stream.track_library();
        workflow.read().as_deref().map(client::files::graph)
    });
    // Only one workflow's runs have their results in common.
    let columns = Memo::new(move |_| {
        let page = page.value.read();
        let runs = page.iter().flat_map(|page| &page.runs);
        (workflow.read().is_some()).then(|| results::columns(runs))
    });
    let table = Table {
        page,
        filter,
        columns,
    };
    let headings = move || match columns.get() {
        Some(columns) => columns.into_iter().map(heading).collect_view().into_any(),
        None => view! { <th class="runs-detail runs-results">"Results"</th> }.into_any(),
    };
    let shows_paths = RwSignal::new(false);
    let paths = move || {
        let close = Callback::new(move |()| shows_paths.set(false));
        let dialog = || Some(paths::dialog(app, filter.get(), graph.current()?, close));
        shows_paths.get().then(|| untrack(dialog))
    };
    let has_graph = move || workflow.read().is_some() && graph.current().is_some();
    let runs = move || page.value.get().map(|page| page.runs).unwrap_or_default();
    let is_empty = Memo::new(move |_| {
        let is_empty = page.value.read().as_ref()?.runs.is_empty();
        (!page.is_outdated()).then_some(is_empty)
    });
    let next = Memo::new(move |_| page.value.read().as_ref()?.next.clone());
    let is_first = Memo::new(move |_| pager.before().is_none());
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
                text="Try other words, or fewer filters."
            >
                <a class="button" href="/runs" on:click=move |_| pager.go_to_first()>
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
                    <Show when=has_graph>
                        <Button label="Paths" icon=icons::LuSplit look="quiet" on_press=move || shows_paths.set(true) />
                    </Show>
                    <a
                        class="button quiet"
                        href=move || client::runs::csv_address(&filter.read())
                        download="runs.csv"
                        hidden=move || is_empty.get() == Some(true)
                    >
                        {icon(icons::LuDownload)}
                        "Export CSV"
                    </a>
                    <Button label="New job" icon=icons::LuPlay look="primary" on_press=new_job />
                </div>
            </PageHead>
            <div class="history" tabindex="-1">
                {filters::bar(app, filter, graph)}
                {placeholder_while_outdated(page)}
                <Show when=move || is_empty.get() == Some(true)>{nothing}</Show>
                <div class="runs-frame" hidden=move || is_empty.get() != Some(false)>
                    <table class="runs" style=("--results", move || columns.read().as_ref().map_or(0, Vec::len).to_string())>
                        <thead>
                            <tr>
                                <th>"Workflow"</th>
                                <th class="runs-status">"Status"</th>
                                {headings}
                                <th class="runs-detail">"Started"</th>
                                <th class="runs-detail number">"Duration"</th>
                                <th class="runs-detail number runs-usage">"Tokens"</th>
                                <th class="runs-actions">
                                    <span class="visually-hidden">"Actions"</span>
                                </th>
                            </tr>
                        </thead>
                        <For
                            each=runs
                            key=|run| run.info.id.clone()
                            children=move |run| row::rows(app, table, run)
                        />
                    </table>
                </div>
                {pager.buttons(next)}
            </div>
        </div>
        {paths}
    }
    .into_any()
}

fn heading(column: Column) -> AnyView {
    view! {
        <th class="runs-result" title=column.name().to_owned()>
            <span class="muted">{column.kind()}</span> " " {column.name().to_owned()}
        </th>
    }
    .into_any()
}
