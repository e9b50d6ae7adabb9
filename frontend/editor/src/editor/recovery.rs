//! Keeping unsaved text, bringing it back after a reload, and offering what a closed tab left.

use std::sync::Arc;

use baton_edit::EditableDocument;
use baton_frontend::browser::local_time;
use baton_frontend::ui::{Button, Confirmation, confirm, icon, icons, toast};
use leptos::prelude::*;

use super::drafts::{self, Abandoned, Draft};
use super::state::{Disk, Editor};

/// The others follow as these are dealt with.
const MOST_OFFERED: usize = 3;

/// Tells whether this tab had a draft.
pub fn start(editor: Editor) -> bool {
    let document = editor.document;
    let kept = drafts::own(&document.key.get_untracked());
    if let Some(kept) = kept
        .as_ref()
        .filter(|kept| kept.text != document.current().text())
    {
        take_up(editor, kept);
        toast("Your unsaved changes are back.");
    }
    Effect::new(move |last_key: Option<String>| {
        let (key, draft) = (document.key.get(), document.draft.get());
        let revision = document.revision().unwrap_or_default();
        let unsaved = document.is_unsaved().then_some((&*revision, draft.text()));
        editor.drafts.keep(&key, unsaved);
        if let Some(last_key) = last_key.filter(|last_key| *last_key != key) {
            editor.drafts.keep(&last_key, None);
        }
        key
    });
    // A draft that has been saved since is of no use, and would be offered after the next save.
    Effect::new(move || {
        let file = document.file.read();
        let is_saved = |found: &Abandoned| {
            file.as_ref().is_some_and(|file| {
                found.file.as_ref() == Some(&file.id) && found.draft.text == file.text
            })
        };
        let saved: Vec<_> = editor
            .drafts
            .abandoned()
            .into_iter()
            .filter(is_saved)
            .collect();
        saved.iter().for_each(|found| editor.drafts.remove(found));
    });
    kept.is_some()
}

fn take_up(editor: Editor, draft: &Draft) {
    let document = editor.document;
    // If the file has changed since the draft began, the next save is a conflict.
    if let Some(file) = document.file.write().as_mut() {
        if file.revision != draft.revision && *document.disk.read_untracked() == Disk::Same {
            document.disk.set(Disk::Changed(file.clone()));
        }
        file.revision.clone_from(&draft.revision);
    }
    editor.write(&draft.text, None);
}

/// A file is offered its own drafts. A new workflow is offered those that have no file to go to.
pub fn offers(editor: Editor) -> AnyView {
    let offered = Memo::new(move |_| {
        let (file, library) = (editor.document.file.read(), editor.library.value.read());
        let is_gone = |id: &String| {
            let library = library.as_ref();
            library.is_some_and(|library| library.entries.iter().all(|entry| entry.id != *id))
        };
        let belongs = |found: &Abandoned| match &*file {
            Some(file) => found.file.as_ref() == Some(&file.id) && found.draft.text != file.text,
            None => found.file.as_ref().is_none_or(is_gone),
        };
        let found = editor.drafts.abandoned().into_iter();
        found.filter(belongs).take(MOST_OFFERED).collect::<Vec<_>>()
    });
    (move || {
        offered
            .get()
            .into_iter()
            .map(|found| offer(editor, found))
            .collect_view()
    })
    .into_any()
}

fn offer(editor: Editor, found: Abandoned) -> AnyView {
    let name = EditableDocument::read(found.file.as_deref().unwrap_or_default(), &found.draft.text)
        .document
        .name;
    let when = found
        .draft
        .at
        .map(|at| format!(", from {}", local_time(at)));
    let text = format!(
        "A closed tab left unsaved changes to “{name}”{}.",
        when.unwrap_or_default()
    );
    let found = StoredValue::new(found);
    let restore = move || {
        let (found, document) = (found.get_value(), editor.document);
        // What this tab had is then offered in its turn.
        if untrack(|| document.is_unsaved()) && found.draft.text != document.current().text() {
            let revision = untrack(|| document.revision()).unwrap_or_default();
            editor.drafts.abandon(
                &document.key.get_untracked(),
                &revision,
                document.current().text(),
            );
        }
        take_up(editor, &found.draft);
        editor.drafts.remove(&found);
        editor.dismiss();
        editor.selection.focus_diagram();
    };
    let discard = move || {
        let found = found.get_value();
        confirm(Confirmation {
            title: "Discard these changes?",
            text: "They were never saved, and cannot be brought back.".to_owned(),
            action: "Discard changes",
            on_confirm: Arc::new(move || editor.drafts.remove(&found)),
        });
    };
    view! {
        <div class="notice with-actions" data-tone="accent">
            {icon(icons::LuHistory)}
            <p>{text}</p>
            <Button label="Restore" look="small" on_press=restore />
            <Button label="Discard" look="quiet small" on_press=discard />
        </div>
    }
    .into_any()
}
