//! The keyboard and the clipboard.

use baton_edit::{EditableDocument, History, Symbol};
use baton_frontend::browser::is_focus_in;
use baton_lang::{LaneIx, Place};
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::ClipboardEvent;

use super::commands::{nudge, on_selected, rename};
use super::focus::{focus_form, is_diagram_focused};
use super::state::{Editor, Overlay};
use super::{saving, test_run};

pub const SHORTCUTS: [(&str, &str); 18] = [
    ("↑  ↓", "Select the step above or below"),
    ("←  →", "Collapse or expand"),
    ("Enter", "Go to the step's form"),
    ("Esc", "Go back to the diagram"),
    ("A  Shift+A", "Add a step after or before"),
    ("I", "Add a step inside"),
    ("Alt+↑  Alt+↓", "Move the step, into and out of lanes"),
    ("Ctrl+C  Ctrl+X  Ctrl+V", "Copy, cut and paste as YAML"),
    ("Ctrl+D  Delete", "Duplicate or delete"),
    ("F2", "Rename a variable or an id everywhere"),
    ("Ctrl+Z  Ctrl+Shift+Z", "Undo and redo"),
    ("Ctrl+K", "Find a step"),
    ("Ctrl+Space", "Suggest"),
    ("Ctrl+I", "Say what the name at the caret is"),
    ("F12  Shift+F12", "Go to where it is set, or list its uses"),
    ("Ctrl+.", "Fix the problem at the caret"),
    ("Ctrl+S", "Save"),
    ("Ctrl+Enter", "Test run"),
];

/// After the selected step, or else at the end.
fn next_place(editor: Editor) -> Place {
    let draft = editor.document.last_parsed.get_untracked();
    let end = Place {
        lane: LaneIx(0),
        index: draft
            .program
            .lanes
            .first()
            .map_or(0, |lane| lane.actions.len()),
    };
    editor
        .selection
        .step
        .get_untracked()
        .and_then(|step| draft.place_after(step))
        .unwrap_or(end)
}

pub fn listen(editor: Editor) {
    window_event_listener(ev::keydown, move |event| {
        let is_free = !event.default_prevented() && !event.is_composing() && !is_focus_in("dialog");
        if is_free
            && untrack(|| anywhere(editor, &event).or_else(|| in_diagram(editor, &event))).is_some()
        {
            event.prevent_default();
        }
    });
    for name in ["copy", "cut", "paste"] {
        window_event_listener_untyped(name, move |event| {
            _ = clipboard(editor, name, event.unchecked_ref())
        });
    }
}

fn anywhere(editor: Editor, event: &KeyboardEvent) -> Option<()> {
    let is_command = (event.ctrl_key() || event.meta_key()) && !event.alt_key();
    // An answer to a question is not part of the file, and has the browser's own undo.
    let is_answering = is_focus_in(".inspector");
    match (is_command, event.key().to_lowercase().as_str()) {
        (true, "z") if !is_answering && !event.shift_key() => editor.travel(History::undo),
        (true, "z" | "y") if !is_answering => editor.travel(History::redo),
        (true, "s") => saving::save(editor),
        (true, "k") => editor.open(Overlay::Finder),
        (true, "enter") => test_run::ask(editor),
        (false, "escape") => editor.selection.focus_diagram(),
        _ => return None,
    }
    Some(())
}

fn in_diagram(editor: Editor, event: &KeyboardEvent) -> Option<()> {
    let draft = editor.document.last_parsed.get();
    let action = editor
        .selection
        .step
        .get()
        .and_then(|step| draft.program.actions.get(step.0));
    let is_command = event.ctrl_key() || event.meta_key();
    match (
        is_command,
        is_diagram_focused()
            .then(|| event.key().to_lowercase())?
            .as_str(),
    ) {
        (true, "d") => on_selected(editor, EditableDocument::duplicate),
        (false, "delete" | "backspace") => on_selected(editor, EditableDocument::remove_step),
        (false, "a") if event.shift_key() => {
            let place = draft.place_before(editor.selection.step.get()?)?;
            editor.open(Overlay::Palette(place))
        }
        (false, "a") => editor.open(Overlay::Palette(next_place(editor))),
        (false, "i") => editor.open(Overlay::Palette(Place {
            lane: *action?.lanes.first()?,
            index: 0,
        })),
        (false, "arrowup") if event.alt_key() => nudge(editor, false),
        (false, "arrowdown") if event.alt_key() => nudge(editor, true),
        (false, "enter") if is_focus_in(".node-card[aria-pressed='true']") => focus_form(),
        (false, "f2") => rename(editor, Some(Symbol::Id(action?.id.to_string()))),
        (false, "?") => editor.open(Overlay::Shortcuts),
        _ => return None,
    }
    Some(())
}

fn clipboard(editor: Editor, name: &str, event: &ClipboardEvent) -> Option<()> {
    let data = event.clipboard_data().filter(|_| is_focus_in(".diagram"))?;
    if name == "paste" {
        let text = data.get_data("text/plain").ok()?;
        editor.rearrange(|draft| draft.paste(&text, next_place(editor)));
    } else {
        data.set_data(
            "text/plain",
            &editor
                .document
                .last_parsed
                .get_untracked()
                .copy(editor.selection.step.get_untracked()?)?,
        )
        .ok()?;
    }
    if name == "cut" {
        on_selected(editor, EditableDocument::cut);
    }
    event.prevent_default();
    Some(())
}
