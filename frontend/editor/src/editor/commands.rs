//! What can be done to the selected step.

use baton_edit::{Edit, EditableDocument, Refusal, Symbol};
use baton_frontend::ui::toast;
use baton_lang::ActionIx;
use leptos::prelude::*;

use super::state::{Editor, Overlay};

pub fn on_selected(editor: Editor, edit: fn(&EditableDocument, ActionIx) -> Result<Edit, Refusal>) {
    if let Some(step) = editor.selection.step.get_untracked() {
        editor.rearrange(|draft| edit(draft, step));
    }
}

pub fn nudge(editor: Editor, is_down: bool) {
    let found = editor
        .selection
        .step
        .get_untracked()
        .and_then(|step| Some((step, editor.document.current().next_place(step, is_down)?)));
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
