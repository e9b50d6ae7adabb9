//! The ways from the list into the editor, and copying, deleting and restoring files.

use baton_api::{EntryKind, FileText, FileVersion, LibraryEntry, NewFile, SaveFile};
use leptos::prelude::*;

use super::Shelf;
use crate::client::Remote;
use crate::client::http::{self, Method, file_address};
use crate::model::route::{editor_address, query};
use crate::ui::browser::local_time;
use crate::ui::{Button, Confirmation, IconButton, confirm, icon, icons};

/// Why files cannot be written, if they cannot.
pub(super) fn read_only(shelf: Shelf) -> Option<String> {
    shelf.app.library.value.read().as_ref()?.read_only.clone()
}

fn change(shelf: Shelf, work: impl Future<Output = http::Result<String>> + 'static) {
    leptos::task::spawn_local(async move {
        shelf
            .refusal
            .set(work.await.err().map(|failure| failure.message));
        shelf.app.library.reload();
    });
}

pub(super) fn create_menu(shelf: Shelf) -> AnyView {
    view! {
        <button
            type="button"
            class="button primary"
            popovertarget="create-menu"
            disabled=move || read_only(shelf).is_some()
        >
            {icon(icons::LuPlus)}
            "Create"
        </button>
        <div id="create-menu" class="create-menu" popover="auto">
            <a href="/edit">{icon(icons::LuWorkflow)} "New Workflow"</a>
            <button
                type="button"
                popovertarget="create-menu"
                on:click=move |_| shelf.app.agent_form.set(Some(None))
            >
                {icon(icons::LuBot)}
                "New Agent"
            </button>
        </div>
    }
    .into_any()
}

pub(super) fn file_actions(shelf: Shelf, entry: &LibraryEntry) -> AnyView {
    let (id, name) = (StoredValue::new(entry.id.clone()), entry.name.clone());
    let disabled = Signal::derive(move || read_only(shelf).is_some());
    let is_agent = entry.kind == EntryKind::Prompt;
    let delete = move || {
        let address = file_address(&id.read_value());
        confirm(Confirmation {
            title: if is_agent {
                "Delete this agent?"
            } else {
                "Delete this workflow?"
            },
            text: format!(
                "“{name}” leaves the agents folder. It can be restored from the end of this list."
            ),
            action: "Delete",
            on_confirm: std::sync::Arc::new(move || {
                let address = address.clone();
                change(
                    shelf,
                    async move { http::call(Method::DELETE, &address).await },
                );
            }),
        });
    };
    let duplicate = move || {
        let address = format!("/edit{}", query(&[("copy", Some(&id.read_value()))]));
        let _ = window().location().assign(&address);
    };
    let edit = match is_agent {
        true => view! {
            <IconButton
                label="Edit"
                icon=icons::LuPencil
                look="small"
                disabled
                on_press=move || shelf.app.agent_form.set(Some(Some(id.get_value())))
            />
        }
        .into_any(),
        false => view! {
            <a
                class="icon-button small"
                href=editor_address(&entry.id)
                title="Edit"
                aria-label="Edit"
            >
                {icon(icons::LuPencil)}
            </a>
            <IconButton
                label="Duplicate"
                icon=icons::LuCopy
                look="small"
                disabled
                on_press=duplicate
            />
        }
        .into_any(),
    };
    view! {
        {edit}
        <IconButton label="Delete" icon=icons::LuTrash2 look="small" disabled on_press=delete />
    }
    .into_any()
}

/// Under its old id, unless another file has taken that.
async fn restore(number: i64) -> http::Result<String> {
    let FileText { id, text, .. } = http::get(&format!("/api/versions/{number}")).await?;
    let request = SaveFile {
        text: text.clone(),
        base: None,
    };
    match http::send(Method::PUT, &file_address(&id), &request).await {
        Err(failure) if failure.status == Some(409) => {
            http::send(Method::POST, "/api/files", &NewFile { name: id, text }).await
        }
        outcome => outcome,
    }
}

pub(super) fn deleted_files(shelf: Shelf) -> AnyView {
    let deleted = Remote::<Vec<FileVersion>>::new(move || {
        shelf.app.library.value.track();
        Some("/api/versions".to_owned())
    });
    let files = Memo::new(move |_| deleted.value.get().unwrap_or_default());
    let row = move |FileVersion {
                        number, file, at, ..
                    }| {
        view! {
            <li>
                <strong>{file}</strong>
                <span class="muted">{local_time(at)}</span>
                <Button
                    label="Restore"
                    look="small"
                    on_press=move || change(shelf, restore(number))
                />
            </li>
        }
    };
    view! {
        <details class="deleted-files" hidden=move || files.read().is_empty()>
            <summary>"Deleted files"</summary>
            <ul>{move || files.get().into_iter().map(row).collect_view()}</ul>
        </details>
    }
    .into_any()
}
