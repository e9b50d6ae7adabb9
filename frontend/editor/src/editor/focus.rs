//! Which pane has the keyboard.

use baton_frontend::browser::{focus_soon, focused};
use leptos::prelude::*;

pub fn is_focus_in(selector: &str) -> bool {
    focused().is_some_and(|element| element.closest(selector).is_ok_and(|found| found.is_some()))
}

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
