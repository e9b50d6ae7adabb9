//! Choosing files, and downloading them.

use baton_api::RunFile;
use leptos::ev::{self, DragEvent};
use leptos::html;
use leptos::prelude::*;
use web_sys::{File, FileList};

use super::button::{Button, IconButton};
use super::icon::{icon, icons};
use crate::browser::{focus_soon, unique_id};
use crate::client::uploads::download_address;
use crate::model::format::file_size;
use crate::model::inputs::file_text;
use crate::state::{Attachment, Attachments, Progress};

pub fn files_in(list: Option<FileList>) -> Vec<File> {
    let each = |list: FileList| (0..list.length()).filter_map(move |place| list.get(place));
    list.into_iter().flat_map(each).collect()
}

/// Whether files are being dragged, and not text.
fn drags_files(event: &DragEvent) -> bool {
    (event.data_transfer()).is_some_and(|data| data.types().includes(&"Files".into(), 0))
}

/// Takes the files that are dropped anywhere on the page. Gives whether some are held over it.
pub fn take_drops(on_files: Callback<Vec<File>>) -> RwSignal<bool> {
    let is_over = RwSignal::new(false);
    // A picker on the page takes its own. Left alone, the browser would open the file in our place.
    let is_ours = |event: &DragEvent| {
        let is_free = drags_files(event) && !event.default_prevented();
        if is_free {
            event.prevent_default();
        }
        is_free
            && document()
                .query_selector("dialog[open]")
                .ok()
                .flatten()
                .is_none()
    };
    let listeners = [
        window_event_listener(ev::dragover, move |event| is_over.set(is_ours(&event))),
        window_event_listener(ev::dragleave, move |_| is_over.set(false)),
        window_event_listener(ev::drop, move |event| {
            is_over.set(false);
            if is_ours(&event) {
                on_files.run(files_in(
                    event.data_transfer().and_then(|data| data.files()),
                ));
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    is_over
}

/// With a question's key, it is for that question's assignees.
pub fn download(run: &str, question: Option<&str>, file: &RunFile) -> AnyView {
    let (address, name) = (download_address(run, question, &file.id), file.name.clone());
    view! {
        <a class="file" href=address download=name.clone() title=name.clone()>
            {icon(icons::LuDownload)}
            <span class="file-name">{name.clone()}</span>
            <span class="muted">{file_size(file.size)}</span>
        </a>
    }
    .into_any()
}

/// The browser's own control, hidden, and what opens it.
pub fn file_chooser(takes_many: bool, on_files: Callback<Vec<File>>) -> (AnyView, Callback<()>) {
    let input = NodeRef::<html::Input>::new();
    let on_change = move |_| {
        if let Some(input) = input.get_untracked() {
            on_files.run(files_in(input.files()));
            // Or choosing the same file again would be no change.
            input.set_value("");
        }
    };
    let open = move |()| input.get_untracked().iter().for_each(|input| input.click());
    let control = view! { <input type="file" hidden multiple=takes_many node_ref=input on:change=on_change /> };
    (control.into_any(), Callback::new(open))
}

/// When one is removed, the focus goes to what `next` selects.
pub fn attachment_list(attachments: Attachments, next: String) -> AnyView {
    let chip = move |Attachment { key, name, .. }| {
        let (own, next) = (key.clone(), next.clone());
        let progress = Memo::new(move |_| {
            let list = attachments.list.read();
            Some(list.iter().find(|one| one.key == own)?.progress.clone())
        });
        let part = move || match progress.get() {
            Some(Progress::Sending(part)) => Some(part.to_string()),
            _ => None,
        };
        let failure = move || match progress.get() {
            Some(Progress::Failed(cause)) => cause,
            _ => String::new(),
        };
        let remove = move || {
            attachments.remove(&|one| one.key == key);
            focus_soon(next.clone());
        };
        view! {
            <div class="file">
                {icon(icons::LuFile)}
                <span class="file-name" title=name.clone()>{name.clone()}</span>
                <progress aria-label="Uploading" value=part hidden=move || part().is_none()></progress>
                <IconButton label=format!("Remove {name}") icon=icons::LuX look="small" on_press=remove />
                <span class="file-problem" role="alert">{failure}</span>
            </div>
        }
    };
    view! {
        <div class="files">
            <For each=move || attachments.list.get() key=|one| one.key.clone() children=chip />
        </div>
    }
    .into_any()
}

/// A form's control for one file. `text` is as [`file_text`] makes it.
pub fn file_picker(label: &str, text: RwSignal<String>) -> AnyView {
    let kept = text.get_untracked();
    let kept = kept.split_once('/').filter(|(id, _)| !id.is_empty());
    let attachments = Attachments::new(Vec::from_iter(
        kept.map(|(id, name)| (id.into(), name.into())),
    ));
    Effect::new(move |_| {
        let chosen = attachments
            .list
            .read()
            .first()
            .map(|one| match &one.progress {
                Progress::Stored(id) => file_text(id, &one.name),
                _ => file_text("", &one.name),
            });
        let chosen = chosen.unwrap_or_default();
        if *text.read_untracked() != chosen {
            text.set(chosen);
        }
    });
    let take = Callback::new(move |files: Vec<File>| {
        if let Some(file) = files.first() {
            attachments.remove(&|_| true);
            attachments.add(file);
        }
    });
    let ((chooser, open), id) = (file_chooser(false, take), unique_id());
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        take.run(files_in(
            event.data_transfer().and_then(|data| data.files()),
        ));
    };
    view! {
        <div
            class="file-picker"
            role="group"
            aria-label=label.to_owned()
            tabindex="-1"
            on:dragover=|event: DragEvent| event.prevent_default()
            on:drop=on_drop
        >
            {chooser}
            <Button label="Choose a file" icon=icons::LuPaperclip on_press=open attr:id=id.clone() />
            <span class="muted" hidden=move || !attachments.list.read().is_empty()>"or drop it here"</span>
            {attachment_list(attachments, format!("#{id}"))}
        </div>
    }
    .into_any()
}
