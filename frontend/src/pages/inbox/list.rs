//! `/inbox`

use baton_api::{InboxEntry, InboxPage};
use leptos::prelude::*;

use crate::browser::local_time;
use crate::client;
use crate::model::assignees;
use crate::model::format::ago;
use crate::model::markdown::to_words;
use crate::model::route::Route;
use crate::state::{AppState, Remote};
use crate::ui::{EmptyState, PageHead, Pager, icon, icons, placeholder_while_outdated};

const LONGEST_EXCERPT: usize = 240;

pub fn inbox_page(app: AppState) -> AnyView {
    let pager = Pager::default();
    let page = Remote::<InboxPage>::new(move || {
        app.session.stream.track_history();
        Some(client::inbox::list(pager.before().as_deref()))
    });
    let entries = move || {
        let page = page.value.get().filter(|_| !page.is_outdated());
        page.map(|page| page.questions).unwrap_or_default()
    };
    let is_empty = Memo::new(move |_| page.current().is_some_and(|page| page.questions.is_empty()));
    // The last questions of a later page have been answered.
    Effect::new(move || {
        if is_empty.get() && untrack(|| pager.before()).is_some() {
            pager.go_to_first();
        }
    });
    let next = Memo::new(move |_| page.value.read().as_ref()?.next.clone());
    view! {
        <div class="page">
            <PageHead title="Inbox" />
            <div class="history inbox" tabindex="-1">
                {placeholder_while_outdated(page)}
                <Show when=move || is_empty.get()>
                    <EmptyState
                        icon=icons::LuInbox
                        title="Nothing waits for you"
                        text="When a workflow needs your answer or approval, its question appears here."
                    />
                </Show>
                <ul class="inbox-list" aria-label="Questions">
                    <For each=entries key=address children=move |entry| row(app, entry) />
                </ul>
                {pager.buttons(next)}
            </div>
        </div>
    }
    .into_any()
}

fn address(entry: &InboxEntry) -> String {
    Route::Question(entry.run.clone(), entry.question.key.clone()).address()
}

fn row(app: AppState, entry: InboxEntry) -> AnyView {
    let (address, question, asked_at) = (address(&entry), entry.question, entry.asked_at);
    let mut words = to_words(&question.text);
    if let Some((end, _)) = words.char_indices().nth(LONGEST_EXCERPT) {
        words.replace_range(end.., "…");
    }
    if words.is_empty() {
        words = "Waiting for your answer".to_owned();
    }
    let source = match &question.assignees[..] {
        [] => entry.name,
        names => format!("{} · for {}", entry.name, assignees::in_words(names)),
    };
    view! {
        <li>
            <a href=address>
                <strong>{words}</strong>
                <span class="muted">
                    {source} " · "
                    <time title=local_time(asked_at)>{move || ago(asked_at, app.session.now.get())}</time>
                </span>
                {icon(icons::LuChevronRight)}
            </a>
        </li>
    }
    .into_any()
}
