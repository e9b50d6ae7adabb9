use baton_api::LibraryEntry;
use leptos::prelude::*;

use crate::state::AppState;

/// The state of the open list.
#[derive(Clone, Copy)]
pub(super) struct LibraryDialog {
    pub app: AppState,
    /// The workflow whose job form is open.
    pub job: RwSignal<Option<LibraryEntry>>,
    /// A toast would be behind the dialog.
    pub refusal: RwSignal<Option<String>>,
}
