//! The ways from the list into the editor, and copying, deleting and restoring files.

use baton_api::{EntryKind, FileText, FileVersion, LibraryEntry, NewCopy};
use leptos::prelude::*;

use super::archives;
use super::state::LibraryDialog;
use crate::browser::{focus_soon, local_time};
use crate::client;
use crate::model::route::{editor_address, query};
use crate::state::Remote;
use crate::ui::{Button, Confirmation, IconButton, confirm, icon, icons};

const MOST_USERS_NAMED: usize = 5;

pub(super) fn create_menu(dialog: LibraryDialog) -> AnyView {
    view! {
        <button
            type="button"
            class="button primary"
            popovertarget="create-menu"
            disabled=move || dialog.app.library.read_only().is_some()
        >
            {icon(icons::LuPlus)}
            "Create"
        </button>
        <div id="create-menu" class="menu create-menu" popover="auto">
            <a href="/edit">{icon(icons::LuWorkflow)} "New Workflow"</a>
            <button
                type="button"
                popovertarget="create-menu"
                on:click=move |_| dialog.app.navigation.agent_form.set(Some(None))
            >
                {icon(icons::LuBot)}
                "New Agent"
            </button>
            {archives::import_item(dialog)}
        </div>
    }
    .into_any()
}

/// The names of the workflows that use a file, if any does.
pub(super) fn users(dialog: LibraryDialog, entry: &LibraryEntry) -> Option<String> {
    let name =
        |id: &String| untrack(|| dialog.app.library.entry(id)).map_or(id.clone(), |user| user.name);
    let mut names: Vec<_> = entry
        .used_by
        .iter()
        .take(MOST_USERS_NAMED)
        .map(name)
        .collect();
    let others = entry.used_by.len() - names.len();
    names.extend((others > 0).then(|| format!("and {others} more")));
    (!names.is_empty()).then(|| names.join(", "))
}

fn name_of_copy(dialog: LibraryDialog, id: &str) -> Option<String> {
    let entries = dialog.app.library.files.value.get_untracked()?.entries;
    let name = &entries.iter().find(|entry| entry.id == id)?.name;
    let numbered = (2..).map(|number| format!("{name} copy {number}"));
    let mut names = [format!("{name} copy")].into_iter().chain(numbered);
    names.find(|name| entries.iter().all(|entry| entry.name != *name))
}

/// The row that was acted on goes, so the list takes the focus from it.
fn change_list(
    dialog: LibraryDialog,
    work: impl IntoFuture<Output = client::Result<()>> + 'static,
) {
    dialog.change(async move {
        work.await?;
        focus_soon(".library-list");
        Ok(())
    });
}

pub(super) fn file_actions(dialog: LibraryDialog, entry: &LibraryEntry) -> AnyView {
    let (id, name) = (StoredValue::new(entry.id.clone()), entry.name.clone());
    let disabled = Signal::derive(move || dialog.app.library.read_only().is_some());
    let is_agent = entry.kind == EntryKind::Prompt;
    let users = users(dialog, entry)
        .map(|names| format!(" It is used by {names}, which will not run without it."));
    let users = users.unwrap_or_default();
    let delete = move || {
        let id = id.get_value();
        confirm(Confirmation {
            title: if is_agent {
                "Delete this agent?"
            } else {
                "Delete this workflow?"
            },
            text: format!(
                "“{name}” leaves the agents folder. It can be restored from the end of this list.{users}"
            ),
            action: "Delete",
            on_confirm: std::sync::Arc::new(move || {
                change_list(dialog, client::files::delete(&id))
            }),
        });
    };
    let copy_agent = move || {
        let request = client::sharing::copy(&NewCopy {
            id: id.get_value(),
            example: false,
            name: String::new(),
        });
        dialog.submission.send(async move {
            let copy = request.await?;
            dialog.app.library.files.reload();
            dialog.app.navigation.agent_form.set(Some(Some(copy.id)));
            Ok(())
        });
    };
    let duplicate = move || {
        let (id, name) = (id.get_value(), name_of_copy(dialog, &id.read_value()));
        let address = format!(
            "/edit{}",
            query(&[("copy", Some(&id)), ("name", name.as_deref())])
        );
        let _ = window().location().assign(&address);
    };
    let edit = match is_agent {
        true => view! {
            <IconButton
                label="Edit"
                icon=icons::LuPencil
                look="small"
                disabled
                on_press=move || dialog.app.navigation.agent_form.set(Some(Some(id.get_value())))
            />
            <IconButton label="Duplicate" icon=icons::LuCopy look="small" disabled on_press=copy_agent />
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
            <IconButton
                label="Export"
                icon=icons::LuDownload
                look="small"
                on_press=move || archives::export(dialog, id.get_value())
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
async fn restore(number: i64) -> client::Result<()> {
    let FileText { id, text, .. } = client::files::version(number).await?;
    match client::files::save(&id, text.clone(), None).await {
        Err(failure) if failure.is_conflict() => {
            // Another tab, or a request whose answer was lost, may have restored it.
            if client::files::get(&id).await?.text != text {
                client::files::create(id, text, Vec::new()).await?;
            }
            Ok(())
        }
        outcome => outcome.map(drop),
    }
}

pub(super) fn deleted_files(dialog: LibraryDialog) -> AnyView {
    let deleted = Remote::<Vec<FileVersion>>::new(move || {
        dialog.app.library.files.value.track();
        Some(client::files::versions(None))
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
                    on_press=move || change_list(dialog, restore(number))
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
