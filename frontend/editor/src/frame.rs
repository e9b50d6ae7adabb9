//! What the pages beside the editor have in common.

use baton_frontend::state::{Stream, Viewer};
use baton_frontend::ui::{icon, icons};
use leptos::prelude::*;

/// Opens the tab's stream, and sends a member away.
pub fn for_authors() -> (Stream, Viewer) {
    let stream = Stream::open();
    let viewer = Viewer::watch(stream);
    Effect::new(move || _ = viewer.is_member().then(|| window().location().replace("/")));
    (stream, viewer)
}

/// `back` is the address and the name of the page that led here.
pub fn frame(
    title: Signal<String>,
    back: (String, &'static str),
    tools: AnyView,
    content: AnyView,
) -> AnyView {
    Effect::new(move || document().set_title(&format!("{} · Baton", title.get())));
    view! {
        <div class="report">
            <header class="report-bar">
                <a class="button quiet" href=back.0>{icon(icons::LuArrowLeft)} {back.1}</a>
                <h1>{title}</h1>
                <div class="report-tools">{tools}</div>
            </header>
            <main>{content}</main>
        </div>
    }
    .into_any()
}
