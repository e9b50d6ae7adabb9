//! Loads the file, and frames the panes.

mod board;
mod code;
mod commands;
mod dialogs;
mod difference;
mod drawer;
mod form;
mod header;
mod picker;
mod saving;
mod source;
mod state;
mod trial;

use baton_api::FileText;
use baton_frontend::client::Remote;
use baton_frontend::client::http::file_address;
use baton_frontend::model::geometry::Point;
use baton_frontend::model::route::decode;
use baton_frontend::ui::browser::{recall, remember, screen_size};
use baton_frontend::ui::{DragHandle, Tone, notice};
use leptos::prelude::*;

use state::{Editor, Overlay};

fn parameter(name: &str) -> Option<String> {
    let query = window().location().search().ok()?;
    let mut pairs = query.trim_start_matches('?').split('&');
    pairs.find_map(|pair| Some(decode(pair.strip_prefix(name)?.strip_prefix('=')?)))
}

pub fn page() -> AnyView {
    let path = window().location().pathname().unwrap_or_default();
    let id = path.strip_prefix("/edit/").map(decode);
    let is_copy = id.is_none();
    let Some(id) = id.or_else(|| parameter("copy")) else {
        return workspace(None, None);
    };
    let file = Remote::<FileText>::new(move || Some(file_address(&id)));
    let content = move || match file.value.get() {
        Some(file) if is_copy => untrack(|| workspace(None, Some(file))),
        Some(file) => untrack(|| workspace(Some(file), None)),
        None => view! {
            <main class="editor-waiting">
                <h1>"Workflow editor"</h1>
                {file.placeholder()}
                <a href="/">"Back to Baton"</a>
            </main>
        }
        .into_any(),
    };
    content.into_any()
}

/// Without a `file`, the workflow is new, and perhaps a copy of `original`.
fn workspace(file: Option<FileText>, original: Option<FileText>) -> AnyView {
    let is_blank = file.is_none() && original.is_none();
    let editor = Editor::new(file);
    if let Some(original) = original {
        dialogs::start_from(
            editor,
            &original.text,
            &format!(
                "{} copy",
                baton_edit::Draft::read(&original.id, &original.text)
                    .document
                    .name
            ),
        );
    }
    if !saving::keep_draft(editor) && is_blank {
        editor.open(Overlay::Start);
    }
    editor.run_id.set(parameter("run"));
    if let Some(id) = parameter("step") {
        editor.show_failure(&id, parameter("error").unwrap_or_default());
    }
    commands::listen(editor);

    let (form_width, form_edge) = boundary("Resize the form", "baton.editor.form", 340.0, false);
    let (source_width, source_edge) = boundary(
        "Resize the YAML",
        "baton.editor.yaml",
        (screen_size().width * 0.28).round(),
        false,
    );
    view! {
        <div class="editor">
            {header::bar(editor)}
            {move || editor.read_only().map(|reason| notice(Tone::Warning, reason))}
            <main class="editor-panes">
                <div class="editor-board">{board::pane(editor)} {drawer::pane(editor)}</div>
                {form_edge}
                <section class="editor-form" aria-label="Form" style:flex-basis=form_width>
                    {form::pane(editor)}
                </section>
                {source_edge}
                <section class="editor-source" aria-label="Source" style:flex-basis=source_width>
                    {source::pane(editor)}
                </section>
            </main>
        </div>
        {move || editor.overlay.get().map(|overlay| untrack(|| dialogs::show(editor, overlay)))}
    }
    .into_any()
}

/// The size of a pane, which the browser remembers, and the handle before it.
fn boundary(
    label: &'static str,
    key: &'static str,
    usual: f64,
    is_level: bool,
) -> (Signal<String>, AnyView) {
    let size = RwSignal::new(
        recall(key)
            .and_then(|size| size.parse().ok())
            .unwrap_or(usual),
    );
    let on_move = move |by: Point| {
        let (by, room) = if is_level {
            (by.y, screen_size().height)
        } else {
            (by.x, screen_size().width)
        };
        size.update(|size| *size = (*size - by).min(room * 0.7).max(180.0));
        remember(key, Some(&size.get_untracked().to_string()));
    };
    let class = if is_level {
        "editor-boundary level"
    } else {
        "editor-boundary"
    };
    (
        Signal::derive(move || format!("{}px", size.get())),
        view! { <DragHandle label class on_move /> }.into_any(),
    )
}
