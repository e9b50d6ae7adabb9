//! A file's earlier texts, to compare and to restore.

use baton_api::{FileText, FileVersion, VersionCause};
use baton_frontend::browser::local_time;
use baton_frontend::client;
use baton_frontend::state::Remote;
use baton_frontend::ui::{Button, Dialog, placeholder, placeholder_while_outdated};
use leptos::prelude::*;

use super::difference::difference;
use super::state::Editor;

pub fn dialog(editor: Editor) -> AnyView {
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
                        number,
                        cause,
                        at,
                        by,
                        ..
                    }| {
        let cause = match (cause, by) {
            (VersionCause::Saved, Some(name)) => format!("Saved by {name}"),
            (VersionCause::Saved, None) => "Saved here".to_owned(),
            (VersionCause::Replaced, _) => "Found on disk".to_owned(),
            (VersionCause::Deleted, Some(name)) => format!("Deleted by {name}"),
            (VersionCause::Deleted, None) => "Deleted".to_owned(),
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
        if let Some(file) = untrack(|| version.current()) {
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
                    {move || shown.get().map(|_| placeholder_while_outdated(version))}
                    {move || {
                        version
                            .current()
                            .map(|file| difference(editor.document.current().text(), &file.text))
                    }}
                </div>
            </div>
            <div class="dialog-foot">
                <Button
                    label="Restore"
                    look="primary"
                    disabled=Signal::derive(move || version.current().is_none())
                    on_press=restore
                />
            </div>
        </Dialog>
    }
    .into_any()
}
