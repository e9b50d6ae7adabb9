//! `/runs/{id}`: the canvas at full size.

use baton_api::{RunRights, RunView};
use leptos::prelude::*;

use super::deleting::ask_to_delete;
use super::neighbours;
use crate::canvas::Canvas;
use crate::client;
use crate::model::format::{duration, usage, why_gone};
use crate::model::route::{Route, RunFilter};
use crate::run::{again_button, offline_badge, release_badge, share_button, status_badge};
use crate::state::{AppState, Remote, Run};
use crate::ui::{
    Button, EmptyState, IconButton, PageHead, Tone, attempt, badge, icon, icons, placeholder,
};

/// `filter` is that of the list that led here.
pub fn run_page(app: AppState, id: String, filter: RunFilter) -> AnyView {
    let own_id = id.clone();
    // Loaded once; from there on the stream keeps it current.
    let loaded = Remote::<RunView>::new(move || Some(client::runs::view(&own_id)));
    let is_gone = move || app.session.stream.gone.read().contains(&id) || loaded.is_not_found();
    let is_gone = Memo::new(move |_| is_gone());
    let content = move || match loaded.value.get() {
        _ if is_gone.get() => view! {
            <PageHead title="Run" />
            <EmptyState
                icon=icons::LuInbox
                title="This run is gone"
                text=why_gone(app.viewer.is_signed_in())
            >
                <a class="button" href="/runs">
                    "See all runs"
                </a>
            </EmptyState>
        }
        .into_any(),
        Some(view) => untrack(|| page(app, Run::follow(view, app.session.stream), filter.clone())),
        None => view! {
            <PageHead title="Run" />
            {placeholder(loaded)}
        }
        .into_any(),
    };
    view! { <div class="page">{content}</div> }.into_any()
}

fn page(app: AppState, run: Run, filter: RunFilter) -> AnyView {
    let info = run.info.get_value();
    let (tests, files) = (info.test, crate::run::given_files(&info));
    let neighbours = neighbours::buttons(
        app,
        run.id(),
        RunFilter {
            tests,
            ..filter.clone()
        },
    );
    let filter = StoredValue::new(filter);
    let facts = move || {
        let mut facts = vec![run.states.read().tally()];
        facts.extend(
            (run.info.read_value().started_by.as_ref()).map(|name| format!("started by {name}")),
        );
        run.stored(|view| {
            facts.extend(
                view.ended_at
                    .map(|end| duration(end.saturating_sub(info.created_at))),
            );
            facts.extend(usage(view.tokens(), view.cost()));
        });
        facts.join(" · ")
    };
    let show_run = Callback::new(move |id| app.navigation.go_to(Route::Run(id)));
    let delete = move || {
        ask_to_delete(run.id(), move || {
            let filter = filter.try_get_value().unwrap_or_default();
            app.navigation.go_to(Route::Runs(filter))
        })
    };
    let link = |route: Route, text| {
        view! {
            <a class="button quiet" href=route.address()>
                {text}
            </a>
        }
    };
    let RunRights { inspect, steer } = info.rights;
    let cancel = move || {
        steer.then(|| view! { <Button label="Cancel" icon=icons::LuBan on_press=move || attempt(run.cancel()) /> })
    };
    view! {
        <PageHead title=info
            .name>
            {move || status_badge(run.status.get())}
            {info.test.then(|| badge(Tone::Neutral, "Test run"))} {info.offline.then(offline_badge)}
            {info.release.map(release_badge)}
            {share_button(run)}
            <span class="muted">{facts}</span>
            <div class="page-actions">
                {info.chat.map(|chat| link(Route::Chat(chat), "Open chat"))}
                {info.origin.map(|origin| link(Route::Run(origin), "Original run"))}
                <a
                    class="button quiet"
                    href=client::runs::log_address(&info.id)
                    hidden=!inspect
                    download=format!("run-{}.log", info.id)
                >
                    {icon(icons::LuDownload)}
                    "Download log"
                </a> <Show when=move || run.status.get().is_finished() fallback=cancel>
                    {again_button(run, show_run)}
                    {steer.then(|| view! { <IconButton label="Delete run" icon=icons::LuTrash2 on_press=delete /> })}
                </Show>
                {neighbours}
            </div>
        </PageHead>
        {files}
        <Canvas run is_visible=true is_page=true />
    }
    .into_any()
}
