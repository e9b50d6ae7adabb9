//! The bar across the top.

use baton_api::{EntryKind, RunTests};
use baton_edit::History;
use baton_frontend::model::route::evaluations_address;
use baton_frontend::run::tests_button;
use baton_frontend::ui::{Button, Confirmation, IconButton, confirm, icon, icons};
use leptos::prelude::*;

use super::focus::focus_form;
use super::state::{Disk, Editor, Overlay};
use super::{publishing, releases, saving, test_run};

pub fn bar(editor: Editor) -> AnyView {
    let name = Memo::new(move |_| editor.document.last_parsed.read().document.name.clone());
    Effect::new(move || document().set_title(&format!("{} · Baton", name.get())));
    let is_new = Memo::new(move |_| editor.document.file.read().is_none());
    let status = Memo::new(move |_| match *editor.document.disk.read() {
        _ if is_new.get() => "Not created yet",
        _ if editor.document.is_edited() => "Unsaved changes",
        Disk::Gone => "Not on disk",
        Disk::Changed(_) => "Changed on disk",
        Disk::Same => "Saved",
    });
    let show_workflow = move || {
        editor.selection.show_workflow();
        focus_form();
    };
    let is_no_workflow = Memo::new(move |_| {
        editor
            .live()
            .is_none_or(|live| live.kind != EntryKind::Workflow)
    });
    let evaluate = move || {
        let go = move || {
            _ = untrack(|| editor.id())
                .map(|id| window().location().assign(&evaluations_address(&id)))
        };
        match untrack(|| editor.document.is_edited()) {
            false => go(),
            true => confirm(Confirmation {
                title: "Evaluate without your changes?",
                text: "An evaluation runs the saved file. Your unsaved changes stay here for when you come back.".to_owned(),
                action: "Evaluate the saved file",
                on_confirm: std::sync::Arc::new(go),
            }),
        }
    };
    let draft_to_test = Callback::new(move |()| {
        let draft = editor.document.current();
        RunTests {
            workflow: draft.document.id.clone(),
            text: Some(draft.text().to_owned()),
        }
    });
    view! {
        <header class="editor-bar">
            <span class="tile workflow">{icon(icons::LuWorkflow)}</span>
            <h1>{name}</h1>
            <IconButton label="Workflow settings" icon=icons::LuSettings2 on_press=show_workflow />
            <IconButton label="Triggers" icon=icons::LuZap on_press=move || editor.selection.show_triggers() />
            {releases::standing(editor)}
            <span class="editor-status" role="status" class:dirty=move || status.get() != "Saved">
                {status}
            </span>
            <IconButton
                label="Undo"
                icon=icons::LuUndo2
                look="repeatable"
                disabled=Signal::derive(move || !editor.document.history.read().can_undo())
                on_press=move || editor.travel(History::undo)
            />
            <IconButton
                label="Redo"
                icon=icons::LuRedo2
                look="repeatable"
                disabled=Signal::derive(move || !editor.document.history.read().can_redo())
                on_press=move || editor.travel(History::redo)
            />
            <IconButton
                label="Find a step"
                icon=icons::LuSearch
                on_press=move || editor.open(Overlay::Finder)
            />
            <IconButton
                label="Versions"
                icon=icons::LuHistory
                disabled=is_new
                on_press=move || editor.open(Overlay::Versions)
            />
            <IconButton
                label="Show the YAML"
                icon=icons::LuCode
                disabled=Signal::derive(move || !editor.document.fits_forms())
                pressed=Signal::derive(move || !editor.hides_yaml.get())
                on_press=move || editor.hides_yaml.update(|hides| *hides = !*hides)
            />
            <IconButton
                label="Keyboard shortcuts"
                icon=icons::LuKeyboard
                on_press=move || editor.open(Overlay::Shortcuts)
            />
            <Button
                label="Describe"
                icon=icons::LuSparkles
                look="describe-button"
                on_press=move || editor.open(Overlay::Describe)
            />
            {tests_button(draft_to_test)}
            <IconButton label="Evaluate" icon=icons::LuGauge disabled=is_no_workflow on_press=evaluate />
            <IconButton
                label="Use from code"
                icon=icons::LuPlug
                disabled=is_no_workflow
                on_press=move || editor.open(Overlay::FromCode)
            />
            <Button label="Test run" icon=icons::LuPlay on_press=move || test_run::ask(editor) />
            <button
                type="button"
                class="button primary"
                disabled=move || editor.read_only().is_some()
                on:click=move |_| saving::save(editor)
            >
                {move || if is_new.get() { "Create" } else { "Save" }}
            </button>
            {publishing::button(editor, is_no_workflow.into())}
            <Button label="Close" look="quiet" on_press=move || saving::close(editor) />
        </header>
    }
    .into_any()
}
