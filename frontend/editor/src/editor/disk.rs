//! Keeping up with the file on disk, which anything may change.

use baton_api::FileText;
use baton_frontend::client;
use baton_frontend::ui::{Button, Tone, icon, icons, notice};
use leptos::prelude::*;

use super::state::{Disk, Editor, Overlay};

pub fn watch(editor: Editor) {
    let (document, asked) = (editor.document, StoredValue::new(0));
    Effect::new(move || {
        editor.stream.track_library();
        // An answer from before the latest save or change would bring an older text back.
        *asked.write_value() += 1;
        let turn = asked.get_value();
        let id = document.file.read().as_ref().map(|file| file.id.clone());
        let Some(id) = id.filter(|_| !document.saving.is_busy.get()) else {
            return;
        };
        leptos::task::spawn_local(async move {
            if let Ok(found) = client::files::find(&id).await
                && asked.try_get_value() == Some(turn)
            {
                compare(editor, found);
            }
        });
    });
}

/// Takes note of the file as it is now. Where no edit would be lost, it becomes the text.
pub fn compare(editor: Editor, found: Option<FileText>) {
    let document = editor.document;
    let (revision, is_edited) = untrack(|| (document.revision(), document.is_edited()));
    let disk = match found {
        None => Disk::Gone,
        Some(file)
            if Some(&file.revision) == revision.as_ref()
                && *document.disk.read_untracked() != Disk::Gone =>
        {
            Disk::Same
        }
        Some(file) if !is_edited || file.text == document.current().text() => {
            return adopt(editor, file);
        }
        Some(file) if Some(&file.revision) == revision.as_ref() => Disk::Same,
        Some(file) => Disk::Changed(file),
    };
    if *document.disk.read_untracked() != disk {
        document.disk.set(disk);
    }
}

/// If the file now has this text, its change is one that the draft has had too, and no conflict.
pub fn expect(editor: Editor, id: String, text: String) {
    leptos::task::spawn_local(async move {
        if let Ok(Some(file)) = client::files::find(&id).await
            && file.text == text
        {
            editor.document.file.try_set(Some(file));
            editor.document.disk.try_set(Disk::Same);
        }
    });
}

/// It is an edit like any other, so it can be undone.
pub fn adopt(editor: Editor, file: FileText) {
    editor.write(&file.text, None);
    editor.document.file.set(Some(file));
    editor.document.disk.set(Disk::Same);
}

pub fn banner(editor: Editor) -> AnyView {
    let banner = move || match editor.document.disk.get() {
        Disk::Same => None,
        Disk::Gone => Some(notice(
            Tone::Warning,
            "This file is no longer on disk: it was removed or renamed. Saving makes it again."
                .to_owned(),
        )),
        Disk::Changed(file) => {
            let on_press = move || editor.open(Overlay::Conflict(file.clone()));
            let banner = view! {
                <div class="notice with-actions" data-tone="warning">
                    {icon(icons::LuTriangleAlert)}
                    <p>"The file has changed on disk since these edits began."</p>
                    <Button label="Compare" look="small" on_press />
                </div>
            };
            Some(banner.into_any())
        }
    };
    banner.into_any()
}
