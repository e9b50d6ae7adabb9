//! What can be done to the selected step, and the keys that do it.

use baton_edit::{Draft, Edit, History, Refusal, Symbol};
use baton_frontend::ui::browser::{focus_soon, focused};
use baton_frontend::ui::toast;
use baton_lang::{ActionIx, LaneIx, Place};
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::ClipboardEvent;

use super::{Editor, Overlay, saving, trial};

pub const SHORTCUTS: [(&str, &str); 15] = [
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
    ("Ctrl+S", "Save"),
    ("Ctrl+Enter", "Test run"),
];

fn is_focus_in(selector: &str) -> bool {
    focused().is_some_and(|element| element.closest(selector).is_ok_and(|found| found.is_some()))
}

pub fn is_diagram_focused() -> bool {
    is_focus_in(".diagram") || focused() == document().body()
}

/// Whether a question may take the focus: not from somebody who is editing.
pub fn is_waiting_for_run() -> bool {
    !is_focus_in(".editor-form, .editor-source")
}

pub fn on_selected(editor: Editor, edit: fn(&Draft, ActionIx) -> Result<Edit, Refusal>) {
    if let Some(step) = editor.selected.get_untracked() {
        editor.rearrange(|draft| edit(draft, step));
    }
}

pub fn nudge(editor: Editor, is_down: bool) {
    let found = editor
        .selected
        .get_untracked()
        .and_then(|step| Some((step, editor.current().next_place(step, is_down)?)));
    if let Some((step, place)) = found {
        editor.rearrange(|draft| draft.move_step(step, place));
    }
}

pub fn rename(editor: Editor, symbol: Option<Symbol>) {
    match symbol {
        Some(symbol) => editor.open(Overlay::Rename(symbol)),
        None => toast("Put the caret on a variable or an id to rename it."),
    }
}

pub fn focus_form() {
    focus_soon(".form-fields :is(input, textarea, select, .cm-content)");
}

/// After the selected step, or else at the end.
fn next_place(editor: Editor) -> Place {
    let draft = editor.good.get_untracked();
    let end = Place {
        lane: LaneIx(0),
        index: draft
            .program
            .lanes
            .first()
            .map_or(0, |lane| lane.actions.len()),
    };
    editor
        .selected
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
        (true, "enter") => trial::ask(editor),
        (false, "escape") => editor.focus_diagram(),
        _ => return None,
    }
    Some(())
}

fn in_diagram(editor: Editor, event: &KeyboardEvent) -> Option<()> {
    let draft = editor.good.get();
    let action = editor
        .selected
        .get()
        .and_then(|step| draft.program.actions.get(step.0));
    let is_command = event.ctrl_key() || event.meta_key();
    match (
        is_command,
        is_diagram_focused()
            .then(|| event.key().to_lowercase())?
            .as_str(),
    ) {
        (true, "d") => on_selected(editor, Draft::duplicate),
        (false, "delete" | "backspace") => on_selected(editor, Draft::remove_step),
        (false, "a") if event.shift_key() => editor.open(Overlay::Palette(action?.place)),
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
                .good
                .get_untracked()
                .copy(editor.selected.get_untracked()?)?,
        )
        .ok()?;
    }
    if name == "cut" {
        on_selected(editor, Draft::remove_step);
    }
    event.prevent_default();
    Some(())
}
