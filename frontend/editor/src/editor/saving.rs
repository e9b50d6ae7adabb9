//! Saving, conflicts, and closing.

use baton_api::FileText;
use baton_frontend::browser::is_focus_in;
use baton_frontend::client;
use baton_frontend::model::route::editor_address;
use baton_frontend::ui::{Button, Confirmation, Dialog, confirm, toast};
use leptos::prelude::*;

use super::difference::difference;
use super::disk;
use super::state::{Disk, Editor, Overlay};
use crate::address;

pub fn close(editor: Editor) {
    let leave = move || {
        let key = editor.document.key.get_untracked();
        untrack(|| editor.drafts.keep(&key, None));
        editor.test_run.forget(&key);
        let (location, from) = (window().location(), document().referrer());
        let page = from.strip_prefix(&location.origin().unwrap_or_default());
        let page = page.filter(|page| page.starts_with("/chats/") || page.starts_with("/runs"));
        let _ = location.assign(page.unwrap_or("/"));
    };
    if !untrack(|| editor.document.is_unsaved()) {
        return leave();
    }
    confirm(Confirmation {
        title: "Close without saving?",
        text: "Your changes since the last save will be lost.".to_owned(),
        action: "Discard changes",
        on_confirm: std::sync::Arc::new(leave),
    });
}

pub fn save(editor: Editor) {
    let draft = editor.document.current();
    match draft.tidied() {
        Ok(tidied) if tidied != draft.text() => editor.open(Overlay::Tidied(tidied)),
        _ => store(editor),
    }
}

fn store(editor: Editor) {
    let is_gone = *editor.document.disk.read_untracked() == Disk::Gone;
    let base = untrack(|| editor.document.revision()).filter(|_| !is_gone);
    store_over(editor, base);
}

/// `base` is the revision that may be replaced.
fn store_over(editor: Editor, base: Option<String>) {
    let document = editor.document;
    if document.saving.is_busy.get_untracked() {
        return document.saves_again.set_value(true);
    }
    editor.dismiss();
    let text = document.current().text().to_owned();
    document.saving.send(async move {
        let outcome = match document.file.get_untracked() {
            Some(file) => replace(editor, &file.id, text, base).await,
            None => create(editor, text).await,
        };
        let is_wanted = std::mem::take(&mut *document.saves_again.write_value());
        let is_behind = untrack(|| document.is_edited() && *document.disk.read() == Disk::Same);
        if is_wanted && is_behind && outcome.is_ok() {
            set_timeout(move || save(editor), std::time::Duration::ZERO);
        }
        outcome.or_else(|failure| {
            toast(failure.message);
            Ok(())
        })
    });
}

async fn replace(
    editor: Editor,
    id: &str,
    text: String,
    base: Option<String>,
) -> client::Result<()> {
    match client::files::save(id, text, base).await {
        Err(failure) if failure.is_conflict() => {
            disk::compare(editor, client::files::find(id).await?);
            match editor.document.disk.get_untracked() {
                Disk::Changed(file) => editor.open(Overlay::Conflict(file)),
                Disk::Gone => return Err(failure),
                Disk::Same => {}
            }
        }
        answer => editor.saved_as(answer?),
    }
    Ok(())
}

async fn create(editor: Editor, text: String) -> client::Result<()> {
    let name = editor
        .document
        .last_parsed
        .read_untracked()
        .document
        .name
        .clone();
    let file = client::files::create(name, text, editor.test_run.started.get_untracked()).await?;
    address::replace(&editor_address(&file.id));
    editor.saved_as(file);
    // The run that is shown has become the file's, and its pane is drawn anew.
    if is_focus_in(".editor-run") {
        editor.selection.focus_diagram();
    }
    editor.test_run.id.notify();
    Ok(())
}

pub fn tidied_dialog(editor: Editor, tidied: String) -> AnyView {
    let changes = difference(editor.document.current().text(), &tidied);
    let accept = move || {
        editor.write(&tidied, None);
        store(editor);
    };
    view! {
        <Dialog
            title="Saving also writes these lines"
            class="wide-dialog"
            on_close=move || editor.dismiss()
        >
            <div class="dialog-body">
                <p class="muted">
                    "Baton fills in missing ids and defaults, and updates old spellings."
                </p>
                {changes}
            </div>
            <div class="dialog-foot">
                <Button label="Cancel" on_press=move || editor.dismiss() />
                <Button
                    label="Save with these"
                    look="primary"
                    on_press=accept
                    attr:autofocus=true
                />
            </div>
        </Dialog>
    }
    .into_any()
}

pub fn conflict_dialog(editor: Editor, found: FileText) -> AnyView {
    let changes = difference(&found.text, editor.document.current().text());
    let base = found.revision.clone();
    let take_theirs = move || {
        disk::adopt(editor, found.clone());
        editor.dismiss();
    };
    view! {
        <Dialog title="The file changed on disk" class="wide-dialog" on_close=move || editor.dismiss()>
            <div class="dialog-body">
                <p class="muted">
                    "Lines with − are only on disk, and lines with + only in yours. If you overwrite the file, its text stays under Versions."
                </p>
                {changes}
            </div>
            <div class="dialog-foot">
                <Button label="Use the file on disk" on_press=take_theirs />
                <Button
                    label="Overwrite with mine"
                    look="danger"
                    on_press=move || store_over(editor, Some(base.clone()))
                />
            </div>
        </Dialog>
    }
    .into_any()
}
