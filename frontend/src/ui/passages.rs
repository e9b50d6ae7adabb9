//! Passages of documents, as a reply's sources and as a search's results.

use baton_api::Passage;
use leptos::prelude::*;

use super::dialog::Dialog;
use super::icon::{icon, icons};
use super::markdown;

/// A Word document is read as Markdown.
pub fn passage_text(passage: &Passage) -> AnyView {
    let source = passage.source.to_lowercase();
    let text = match [".md", ".docx"].iter().any(|end| source.ends_with(end)) {
        true => markdown(&passage.text),
        false => view! { <p class="verbatim">{passage.text.clone()}</p> }.into_any(),
    };
    view! { <blockquote class="passage">{text}</blockquote> }.into_any()
}

/// One button for each document or page, which opens its passages.
pub fn sources(passages: Vec<Passage>) -> AnyView {
    let mut places = Vec::new();
    for place in passages.iter().map(Passage::place) {
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let open = RwSignal::new(None::<String>);
    let button = move |place: String| {
        let (label, title) = (place.clone(), place.clone());
        view! {
            <button
                type="button"
                class="source"
                aria-haspopup="dialog"
                title=title
                on:click=move |_| open.set(Some(place.clone()))
            >
                {icon(icons::LuFileText)}
                <span>{label}</span>
            </button>
        }
    };
    let dialog = move || {
        let place = open.get()?;
        let own = passages.iter().filter(|passage| passage.place() == place);
        let texts: Vec<_> = own.map(passage_text).collect();
        Some(view! {
            <Dialog title=place class="passages" on_close=move || open.set(None)>
                <div class="dialog-body" tabindex="0" autofocus>{texts}</div>
            </Dialog>
        })
    };
    view! {
        <div class="sources" role="group" aria-label="Sources">
            <span class="muted" aria-hidden="true">"Sources"</span>
            {places.into_iter().map(button).collect_view()}
            {dialog}
        </div>
    }
    .into_any()
}
