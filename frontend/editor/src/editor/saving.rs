//! Saving, conflicts, versions, the draft that survives a reload, and closing.

use baton_api::{FileText, FileVersion, VersionCause};
use baton_frontend::browser::{local_time, recall, remember};
use baton_frontend::client;
use baton_frontend::model::route::editor_address;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Button, Confirmation, Dialog, attempt, confirm, placeholder, toast};
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::address::parameter;
use super::difference::difference;
use super::state::{Editor, Overlay};

fn draft_key(editor: Editor) -> String {
    match &*editor.document.file.read_untracked() {
        Some(file) => format!("baton.draft:{}", file.id),
        None => format!("baton.new:{}", parameter("copy").unwrap_or_default()),
    }
}

/// Keeps unsaved text in the browser, with the revision that it is based on. Tells whether some
/// was found there.
pub fn keep_draft(editor: Editor) -> bool {
    let kept = recall(&draft_key(editor));
    let kept = kept.as_deref().and_then(|kept| kept.split_once('\n'));
    if let Some((revision, text)) =
        kept.filter(|(_, text)| *text != editor.document.current().text())
    {
        // If the file has changed since, the next save is then a conflict.
        editor.document.file.update(|file| {
            file.iter_mut()
                .for_each(|file| revision.clone_into(&mut file.revision))
        });
        editor.write(text, None);
        toast("Your unsaved changes are back.");
    }
    Effect::new(move || {
        let revision = editor
            .document
            .file
            .read()
            .as_ref()
            .map(|file| file.revision.clone())
            .unwrap_or_default();
        let kept = editor
            .document
            .is_dirty()
            .then(|| format!("{revision}\n{}", editor.document.current().text()));
        remember(&draft_key(editor), kept.as_deref());
    });
    kept.is_some()
}

pub fn close(editor: Editor) {
    let leave = move || {
        remember(&draft_key(editor), None);
        let (location, from) = (window().location(), document().referrer());
        let page = from.strip_prefix(&location.origin().unwrap_or_default());
        let page = page.filter(|page| page.starts_with("/chats/") || page.starts_with("/runs"));
        let _ = location.assign(page.unwrap_or("/"));
    };
    if !untrack(|| editor.document.is_dirty()) {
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
    let base = editor
        .document
        .file
        .with_untracked(|file| file.as_ref().map(|file| file.revision.clone()));
    store_over(editor, base);
}

/// `base` is the revision that may be replaced.
fn store_over(editor: Editor, base: Option<String>) {
    if editor.document.is_saving.get_untracked() {
        return;
    }
    editor.document.is_saving.set(true);
    editor.dismiss();
    let (text, name) = (
        editor.document.current().text().to_owned(),
        editor
            .document
            .last_parsed
            .get_untracked()
            .document
            .name
            .clone(),
    );
    let id = editor.document.file.get_untracked().map(|file| file.id);
    attempt(async move {
        let answer = match &id {
            Some(id) => client::files::save(id, text, base).await,
            None => client::files::create(name, text).await,
        };
        editor.document.is_saving.set(false);
        match (answer, id) {
            (Err(failure), Some(id)) if failure.is_conflict() => {
                match client::files::get(&id).await {
                    Err(failure) if !failure.is_not_found() => return Err(failure),
                    found => editor.open(Overlay::Conflict(found.ok())),
                }
            }
            (answer, _) => {
                let file = answer?;
                remember(&draft_key(editor), None);
                if let Ok(history) = window().history() {
                    let _ = history.replace_state_with_url(
                        &JsValue::NULL,
                        "",
                        Some(&editor_address(&file.id)),
                    );
                }
                editor.document.file.set(Some(file));
            }
        }
        Ok(())
    });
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

pub fn conflict_dialog(editor: Editor, found: Option<FileText>) -> AnyView {
    let (title, advice) = match found {
        Some(_) => (
            "The file changed on disk",
            "Lines with − are only on disk, and lines with + only in yours. If you overwrite the file, its text stays under Versions.",
        ),
        None => (
            "The file was deleted from disk",
            "Saving makes it again, from your text.",
        ),
    };
    let changes = difference(
        found.as_ref().map_or("", |file| &file.text),
        editor.document.current().text(),
    );
    let base = found.as_ref().map(|file| file.revision.clone());
    let take_theirs = found.map(|file| {
        let on_press = move || {
            editor.write(&file.text, None);
            editor.document.file.set(Some(file.clone()));
            editor.dismiss();
        };
        view! { <Button label="Use the file on disk" on_press /> }
    });
    view! {
        <Dialog title class="wide-dialog" on_close=move || editor.dismiss()>
            <div class="dialog-body">
                <p class="muted">{advice}</p>
                {changes}
            </div>
            <div class="dialog-foot">
                {take_theirs}
                <Button
                    label="Overwrite with mine"
                    look="danger"
                    on_press=move || store_over(editor, base.clone())
                />
            </div>
        </Dialog>
    }
    .into_any()
}

pub fn versions_dialog(editor: Editor) -> AnyView {
    let id = editor.document.file.get_untracked().map(|file| file.id);
    let versions =
        Remote::<Vec<FileVersion>>::new(move || Some(client::files::versions(id.as_deref())));
    let picked = RwSignal::new(None);
    let shown = Memo::new(move |_| {
        picked.get().or(versions
            .value
            .read()
            .as_ref()?
            .first()
            .map(|version| version.number))
    });
    let version = Remote::<FileText>::new(move || shown.get().map(client::files::version));
    let row = move |FileVersion {
                        number, cause, at, ..
                    }| {
        let cause = match cause {
            VersionCause::Saved => "Saved here",
            VersionCause::Replaced => "Found on disk",
            VersionCause::Deleted => "Deleted",
        };
        view! {
            <button
                type="button"
                aria-pressed=move || (shown.get() == Some(number)).to_string()
                on:click=move |_| picked.set(Some(number))
            >
                <strong>{local_time(at)}</strong>
                <span class="muted">{cause}</span>
            </button>
        }
    };
    let restore = move || {
        if let Some(file) = version.value.get_untracked() {
            editor.write(&file.text, None);
            editor.dismiss();
        }
    };
    let advice = move || match versions.value.read().as_ref().is_some_and(Vec::is_empty) {
        true => "No versions yet. Each save keeps one.",
        false => "What restoring this version would change in the editor:",
    };
    view! {
        <Dialog title="Versions" class="wide-dialog" on_close=move || editor.dismiss()>
            <div class="dialog-body versions">
                <div class="version-list">
                    {placeholder(versions)}
                    {move || {
                        versions.value.get().unwrap_or_default().into_iter().map(row).collect_view()
                    }}
                </div>
                <div>
                    <p class="muted">{advice}</p>
                    {move || {
                        version
                            .value
                            .get()
                            .map(|file| difference(editor.document.current().text(), &file.text))
                    }}
                </div>
            </div>
            <div class="dialog-foot">
                <Button
                    label="Restore"
                    look="primary"
                    disabled=Signal::derive(move || version.value.read().is_none())
                    on_press=restore
                />
            </div>
        </Dialog>
    }
    .into_any()
}
