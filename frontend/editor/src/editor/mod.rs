//! Loads the file, and frames the panes.

mod address;
mod board;
mod boundary;
mod code;
mod commands;
mod dialogs;
mod difference;
mod drawer;
mod focus;
mod form;
mod header;
mod keys;
mod picker;
mod saving;
mod source;
mod state;
mod test_run;

use baton_api::FileText;
use baton_frontend::browser::screen_size;
use baton_frontend::client;
use baton_frontend::model::route::decode;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Tone, notice, placeholder};
use leptos::prelude::*;

use address::parameter;
use boundary::boundary;
use state::{Editor, Overlay};

pub fn page() -> AnyView {
    let path = window().location().pathname().unwrap_or_default();
    let id = path.strip_prefix("/edit/").map(decode);
    let is_copy = id.is_none();
    let Some(id) = id.or_else(|| parameter("copy")) else {
        return workspace(None, None);
    };
    let file = Remote::<FileText>::new(move || Some(client::files::get(&id)));
    let content = move || match file.value.get() {
        Some(file) if is_copy => untrack(|| workspace(None, Some(file))),
        Some(file) => untrack(|| workspace(Some(file), None)),
        None => view! {
            <main class="editor-waiting">
                <h1>"Workflow editor"</h1>
                {placeholder(file)}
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
                baton_edit::EditableDocument::read(&original.id, &original.text)
                    .document
                    .name
            ),
        );
    }
    if !saving::keep_draft(editor) && is_blank {
        editor.open(Overlay::Start);
    }
    editor.test_run.id.set(parameter("run"));
    if let Some(id) = parameter("step") {
        editor.show_failure(&id, parameter("error").unwrap_or_default());
    }
    keys::listen(editor);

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
