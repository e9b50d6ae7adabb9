//! The ways to attach a file to a message: a button, dropping it on the page, and pasting it.

use leptos::ev::ClipboardEvent;
use leptos::prelude::*;
use web_sys::File;

use crate::browser::{recall_json_in_tab, remember_in_tab, remember_json_in_tab};
use crate::state::Attachments;
use crate::ui::files::{self, file_chooser, files_in};
use crate::ui::{IconButton, icons};

fn key_of(chat: Option<&str>) -> String {
    format!("baton.attachments:{}", chat.unwrap_or_default())
}

/// Like the message's text, those that have been uploaded outlast a reload.
pub fn open(chat: Option<&str>) -> Attachments {
    let key = key_of(chat);
    let attachments = Attachments::new(recall_json_in_tab(&key));
    Effect::new(move || remember_json_in_tab(&key, &attachments.stored()));
    attachments
}

/// For when they have been sent from a page that may be gone.
pub fn forget(chat: Option<&str>) {
    remember_in_tab(&key_of(chat), None);
}

fn add(attachments: Attachments, files: Vec<File>) {
    files.iter().for_each(|file| attachments.add(file));
}

pub fn button(attachments: Attachments) -> AnyView {
    let (chooser, open) = file_chooser(true, Callback::new(move |files| add(attachments, files)));
    view! {
        {chooser}
        <IconButton label="Attach files" icon=icons::LuPaperclip look="attach" on_press=open />
    }
    .into_any()
}

/// Cells that are copied from a spreadsheet come as a picture too, but are meant as text.
pub fn paste(attachments: Attachments, event: &ClipboardEvent) {
    let Some(data) = event.clipboard_data() else {
        return;
    };
    let (files, text) = (
        files_in(data.files()),
        data.get_data("text/plain").unwrap_or_default(),
    );
    // A file manager gives the file's name or path as text.
    let names_them = files.iter().any(|file| text.contains(&file.name()));
    if !files.is_empty() && (text.is_empty() || names_them) {
        event.prevent_default();
        add(attachments, files);
    }
}

/// Gives whether files are held over the page.
pub fn take_drops(attachments: Attachments) -> RwSignal<bool> {
    files::take_drops(Callback::new(move |files| add(attachments, files)))
}
