//! Trying a search of a base.

use baton_api::{Hit, Hits, KnowledgeBase, Passage};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::client;
use crate::model::format::count;
use crate::state::Remote;
use crate::ui::form::text_of_this_tab;
use crate::ui::passages::passage_text;
use crate::ui::{Tone, notice, placeholder_while_outdated};

pub(super) fn section(name: StoredValue<String>, described: Remote<KnowledgeBase>) -> AnyView {
    let asked = text_of_this_tab(format!("baton.search:{}", name.read_value()), String::new());
    let typed = RwSignal::new(asked.get_untracked());
    let is_asked = Memo::new(move |_| !asked.read().is_empty());
    // What was found is looked for again once the documents have changed.
    let settled = Memo::new(move |last: Option<&Option<KnowledgeBase>>| {
        let now = described.value.get().filter(|base| base.waiting == 0);
        let without_progress = now.map(|base| KnowledgeBase {
            embedding: None,
            ..base
        });
        without_progress.or_else(|| last?.clone())
    });
    let found = Remote::<Hits>::new(move || {
        // A memo that is only tracked is never worked out.
        settled.with(|_| ());
        let asked = asked.read();
        (!asked.is_empty()).then(|| client::knowledge::search(&name.read_value(), &asked))
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        asked.set(typed.get_untracked().trim().to_owned());
    };
    let shown = move || {
        found
            .value
            .get()
            .filter(|_| is_asked.get() && !found.is_outdated())
    };
    let status = move || match shown().map(|found| found.hits.len()) {
        None if is_asked.get() => String::new(),
        None => "See what a workflow or an agent would find.".to_owned(),
        Some(0) => "No passage has these words.".to_owned(),
        Some(hits) => count(hits as u64, "passage"),
    };
    let results = move || {
        let Hits { hits, notes } = shown()?;
        let notes: Vec<_> = notes
            .into_iter()
            .map(|note| notice(Tone::Neutral, note))
            .collect();
        Some(view! { <ul>{hits.into_iter().map(hit).collect_view()}</ul> {notes} })
    };
    view! {
        <section aria-label="Try a search">
            <div class="knowledge-head">
                <h2>"Try a search"</h2>
                <p class="muted" role="status">{status}</p>
            </div>
            <form role="search" on:submit=submit>
                <input class="field" type="search" placeholder="Ask a question" aria-label="Question" maxlength="2000" bind:value=typed />
                <button type="submit" class="button">"Search"</button>
            </form>
            {move || is_asked.get().then(|| placeholder_while_outdated(found))}
            {results}
        </section>
    }
    .into_any()
}

fn hit(hit: Hit) -> AnyView {
    let passage = Passage::from(hit);
    view! { <li class="hit"><strong>{passage.place()}</strong> {passage_text(&passage)}</li> }
        .into_any()
}
