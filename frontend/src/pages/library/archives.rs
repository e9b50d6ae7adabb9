//! Exporting a workflow, and importing one with a look at what would change.

use baton_api::{EntryKind, Fate, Import, ImportAction, ImportedFile};
use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::{File, HtmlElement, HtmlInputElement};

use super::state::LibraryDialog;
use crate::client::{self, Failure};
use crate::ui::form::FormDialog;
use crate::ui::{Button, Submission, Tone, badge, icon, icons, notice, toast};

pub(super) fn export(dialog: LibraryDialog, id: String) {
    dialog.submission.send(async move {
        client::sharing::check_export(&id).await?;
        if let Ok(link) = document().create_element("a") {
            let name = id.rsplit('/').next().unwrap_or(&id);
            _ = link.set_attribute("href", &client::sharing::archive_address(&id));
            _ = link.set_attribute("download", &format!("{name}.zip"));
            wasm_bindgen::JsCast::unchecked_into::<HtmlElement>(link).click();
        }
        Ok(())
    });
}

/// An item of the Create menu.
pub(super) fn import_item(dialog: LibraryDialog) -> AnyView {
    let picker = dialog.picker;
    let pick = move |_| _ = picker.get_untracked().map(|input| input.click());
    view! {
        <button type="button" popovertarget="create-menu" on:click=pick>
            {icon(icons::LuUpload)}
            "Import an archive"
        </button>
    }
    .into_any()
}

pub(super) fn importer(dialog: LibraryDialog) -> AnyView {
    let chosen = RwSignal::new_local(None::<(File, Import)>);
    let preview = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else {
            return;
        };
        // So that the same file can be picked again.
        input.set_value("");
        dialog.submission.send(async move {
            let found = client::sharing::import(file.clone(), ImportAction::Preview, None).await?;
            chosen.try_set(Some((file, found)));
            Ok(())
        });
    };
    view! {
        <input type="file" accept=".zip" hidden node_ref=dialog.picker on:change=preview />
        {move || chosen.get().map(|(_, found)| confirmation(dialog, chosen, found))}
    }
    .into_any()
}

fn confirmation(
    dialog: LibraryDialog,
    chosen: RwSignal<Option<(File, Import)>, LocalStorage>,
    Import {
        workflow, files, ..
    }: Import,
) -> AnyView {
    let submission = Submission::default();
    let send = move |action| {
        let Some((file, seen)) = chosen.get_untracked() else {
            return;
        };
        submission.send(async move {
            let done = client::sharing::import(file.clone(), action, Some(&seen.revision)).await;
            if done.as_ref().is_err_and(Failure::is_conflict) {
                let found =
                    client::sharing::import(file.clone(), ImportAction::Preview, None).await?;
                if found != seen {
                    toast(
                        "Nothing was imported, as your files have changed meanwhile. Look again.",
                    );
                    chosen.try_set(Some((file, found)));
                    return Ok(());
                }
            }
            let done = done?;
            let root = done.files.iter().find(|file| file.id == done.workflow);
            let name = root.map_or("", |file| &file.name);
            toast(
                match done.files.iter().all(|file| file.fate == Fate::Same) {
                    true => format!("You have all of “{name}” already."),
                    false => format!("Imported “{name}”."),
                },
            );
            chosen.try_set(None);
            dialog.app.library.files.reload();
            Ok(())
        });
    };
    let clashes = files.iter().any(|file| file.fate.is_clash());
    let triggers = files.iter().any(|file| file.has_triggers).then(|| {
        let text = "Its schedules and webhooks arrive switched off. Switch them on in the editor, under Triggers.";
        notice(Tone::Neutral, text.to_owned())
    });
    let is_name_taken = |file: &ImportedFile| matches!(file.fate, Fate::NameTaken { .. });
    let can_replace = clashes && !files.iter().any(is_name_taken);
    let (label, action) = match clashes {
        true => ("Keep both", ImportAction::KeepBoth),
        false => ("Import", ImportAction::Import),
    };
    let root = files.iter().find(|file| file.id == workflow);
    let title = format!("Import “{}”", root.map_or("", |file| &file.name));
    let advice = "Some of these clash with files of yours. Keep both gives the imported ones names of their own, and leaves yours as they are.";
    let replacing = " After Replace mine, your workflows and agents can be brought back from Versions, but your tests cannot.";
    let advice = [advice, if can_replace { replacing } else { "" }].concat();
    let replace = move || {
        let replace = move || send(ImportAction::Replace);
        can_replace.then(|| view! { <Button label="Replace mine" on_press=replace /> })
    };
    let (submit, close) = (move || send(action), move || chosen.set(None));
    view! {
        <FormDialog title action=label on_submit=submit on_close=close is_busy=submission.is_busy tools=replace>
            <ul class="imported-files">{files.into_iter().map(row).collect_view()}</ul>
            {clashes.then(|| notice(Tone::Warning, advice))}
            {triggers}
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}

fn row(
    ImportedFile {
        name, kind, fate, ..
    }: ImportedFile,
) -> AnyView {
    let (glyph, kind) = match kind {
        Some(EntryKind::Workflow) => (icons::LuWorkflow, "Workflow"),
        Some(EntryKind::Prompt) => (icons::LuBot, "Agent"),
        None => (icons::LuFlaskConical, "Test"),
    };
    let (tone, verdict) = match fate {
        Fate::New => (Tone::Success, "New"),
        Fate::Same => (Tone::Neutral, "Already here"),
        Fate::Differs => (Tone::Warning, "Differs from yours"),
        Fate::NameTaken { .. } => (Tone::Warning, "Name is taken"),
    };
    view! {
        <li>
            {icon(glyph)} <strong>{name}</strong> <span class="muted">{kind}</span>
            {badge(tone, verdict)}
        </li>
    }
    .into_any()
}
