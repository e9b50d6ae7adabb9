//! Making and changing the agent of a step, without leaving the editor.

use baton_api::{CORE_AGENT, EntryKind, FileText};
use baton_edit::{EditableDocument, Target};
use baton_frontend::agent_form::{self, Host};
use baton_frontend::state::LibraryState;
use baton_frontend::ui::{Button, icons};
use baton_ide::Ide;
use leptos::prelude::*;

use super::disk;
use super::state::{Editor, Overlay};

/// They go below the field that names the agent.
pub fn buttons(editor: Editor, target: StoredValue<Target>) -> AnyView {
    let named = Memo::new(move |_| {
        let draft = editor.document.last_parsed.read();
        let name = draft.field_text(&target.read_value());
        // One that the workflow itself defines goes before a file of that name.
        if draft.program.agents.contains_key(name.as_str()) {
            return None;
        }
        let context = editor.document.check_context.value.read();
        let [file] = context.as_ref()?.files.find(&name, EntryKind::Prompt)[..] else {
            return None;
        };
        Some(file.id.clone()).filter(|id| id != CORE_AGENT)
    });
    let open = move |id| editor.open(Overlay::Agent(id, target.get_value()));
    view! {
        <div class="row-adders" hidden=move || editor.read_only().is_some()>
            <Button
                label="Edit or try this agent"
                icon=icons::LuPencil
                look="small"
                on_press=move || open(named.get_untracked())
                attr:hidden=move || named.read().is_none()
            />
            <Button label="New agent" icon=icons::LuPlus look="small" on_press=move || open(None) />
        </div>
    }
    .into_any()
}

pub fn dialog(editor: Editor, id: Option<String>, target: Target) -> AnyView {
    // News of the save may come before its answer, so these are taken now.
    let check_context = editor
        .document
        .check_context
        .value
        .get_untracked()
        .unwrap_or_default();
    let on_saved = move |saved: FileText| {
        let agent = EditableDocument::read(&saved.id, &saved.text).document;
        let check_context = &check_context;
        editor.change(|draft| {
            let step = match &target {
                Target::Field { base, .. } => draft.step(base),
                _ => None,
            };
            let step = step.ok_or("That step is no longer in the file.")?;
            Ide {
                draft,
                check_context,
            }
            .adopt_agent(step, &agent)
        });
        // The server has made a new name follow in the saved workflow too.
        if let Some(file) = editor
            .document
            .file
            .get_untracked()
            .filter(|_| !saved.followed_by.is_empty())
        {
            let draft = &EditableDocument::read(&file.id, &file.text);
            if let Ok(followed) = (Ide {
                draft,
                check_context,
            })
            .follow_agent(&agent)
            {
                disk::expect(editor, file.id, followed);
            }
        }
        editor.library.reload();
        editor.document.check_context.reload();
    };
    let host = Host {
        library: LibraryState::new(editor.stream),
        stream: editor.stream,
        on_saved: Callback::new(on_saved),
        on_close: Callback::new(move |()| editor.dismiss()),
    };
    agent_form::dialog(host, id)
}
