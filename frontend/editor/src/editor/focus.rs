//! Which pane has the keyboard.

use baton_frontend::browser::{focus_soon, focused, is_focus_in};
use leptos::prelude::*;

pub fn is_diagram_focused() -> bool {
    is_focus_in(".diagram") || focused() == document().body()
}

/// Whether a question may take the focus: not from somebody who is editing.
pub fn is_waiting_for_run() -> bool {
    !is_focus_in(".editor-form, .editor-source")
}

pub fn focus_form() {
    focus_soon(".form-fields :is(input, textarea, select, .cm-content)");
}
