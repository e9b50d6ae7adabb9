//! Loads the file, and frames the panes.

mod agent;
mod assist;
mod board;
mod boundary;
mod changes;
mod code;
mod commands;
mod describe;
mod dialogs;
mod difference;
mod disk;
mod drafts;
mod drawer;
mod finder;
mod focus;
mod form;
mod from_code;
mod header;
mod keys;
mod palette;
mod problems;
mod publishing;
mod recovery;
mod releases;
mod saving;
mod source;
mod state;
mod test_run;
mod versions;

use baton_api::FileText;
use baton_frontend::browser::screen_size;
use baton_frontend::client;
use baton_frontend::model::route::decode;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Tone, notice, placeholder};
use leptos::prelude::*;

use crate::address::parameter;
use boundary::boundary;
use state::{BLANK, Disk, Editor, Overlay};

pub fn page() -> AnyView {
    let path = window().location().pathname().unwrap_or_default();
    let id = path.strip_prefix("/edit/").map(decode);
    let is_copy = id.is_none();
    let Some(id) = id.or_else(|| parameter("copy")) else {
        return workspace(None, None);
    };
    let has_draft = drafts::exists(&drafts::key_of(Some(id.as_str()).filter(|_| !is_copy)));
    let stand_in = (!is_copy).then(|| FileText {
        followed_by: Vec::new(),
        id: id.clone(),
        text: BLANK.to_owned(),
        revision: String::new(),
    });
    let file = Remote::<FileText>::new(move || Some(client::files::get(&id)));
    let is_gone = Memo::new(move |_| file.is_not_found());
    let content = move || match file.value.get() {
        Some(file) if is_copy => untrack(|| workspace(None, Some(file))),
        Some(file) => untrack(|| workspace(Some(file), None)),
        // A draft outlasts its file.
        None if has_draft && is_gone.get() => untrack(|| workspace(stand_in.clone(), None)),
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

/// Without a `file`, the workflow is new, and perhaps a copy of `original`. A file with no revision
/// is no longer on disk.
fn workspace(file: Option<FileText>, original: Option<FileText>) -> AnyView {
    let is_blank = file.is_none() && original.is_none();
    let is_gone = file.as_ref().is_some_and(|file| file.revision.is_empty());
    let editor = Editor::new(file);
    if is_gone {
        editor.document.disk.set(Disk::Gone);
    }
    if let Some(original) = original {
        let document = baton_edit::EditableDocument::read(&original.id, &original.text).document;
        let name = parameter("name").unwrap_or(format!("{} copy", document.name));
        dialogs::start_from(editor, &original.text, &name);
    }
    // The breakpoints were kept for the draft that comes back, and not for the file's text.
    let breakpoints = editor.test_run.breakpoints.get_untracked();
    if !recovery::start(editor) && is_blank {
        editor.open(Overlay::Start);
    }
    editor.test_run.breakpoints.set(breakpoints);
    disk::watch(editor);
    let failed = parameter("step").and_then(|id| match parameter("title") {
        Some(title) => editor
            .document
            .current()
            .program
            .find_again(&id, &title)
            .map(|step| step.id.to_string()),
        None => Some(id),
    });
    if let Some(id) = failed {
        // Only the text that the run had tells which step that id means now.
        let (source, has_run) = (editor.test_run.source, parameter("run").is_some());
        let error = parameter("error").unwrap_or_default();
        let is_known = Memo::new(move |_| !has_run || source.value.read().is_some());
        Effect::new(move || {
            if is_known.get() {
                untrack(|| editor.show_failure(&id, error.clone()));
            }
        });
    }
    if parameter("pane").as_deref() == Some("triggers") {
        editor.selection.show_triggers();
    }
    keys::listen(editor);

    let (form_width, form_edge) = boundary("Resize the form", "baton.editor.form", 340.0, false);
    Effect::new(move || {
        if editor.hides_yaml.get() && !editor.document.fits_forms() {
            editor.hides_yaml.set(false);
        }
    });
    let shows_yaml = Memo::new(move |_| !editor.hides_yaml.get());
    let yaml = move || {
        let usual = (screen_size().width * 0.28).round();
        let (width, edge) = boundary("Resize the YAML", "baton.editor.yaml", usual, false);
        view! {
            {edge}
            <section class="editor-source" aria-label="Source" style:flex-basis=width>
                {source::pane(editor)}
            </section>
        }
    };
    view! {
        <div class="editor">
            {header::bar(editor)}
            <section class="editor-notices" aria-label="Notices" aria-live="polite">
                {move || editor.read_only().map(|reason| notice(Tone::Warning, reason))}
                {disk::banner(editor)}
                <Show when=move || !matches!(editor.overlay.get(), Some(Overlay::Start))>
                    {recovery::offers(editor)}
                </Show>
            </section>
            <main class="editor-panes">
                <div class="editor-board">{board::pane(editor)} {drawer::pane(editor)}</div>
                {form_edge}
                <section class="editor-form" aria-label="Form" style:flex-basis=form_width>
                    {form::pane(editor)}
                    {move || (!shows_yaml.get()).then(|| untrack(|| problems::by_step(editor)))}
                </section>
                {move || shows_yaml.get().then(|| untrack(yaml))}
            </main>
        </div>
        {move || editor.overlay.get().map(|overlay| untrack(|| dialogs::show(editor, overlay)))}
    }
    .into_any()
}
