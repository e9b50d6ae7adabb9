use baton_api::LibraryEntry;
use leptos::prelude::*;

use crate::client;
use crate::state::AppState;
use crate::ui::Submission;

/// The state of the open list.
#[derive(Clone, Copy)]
pub(super) struct LibraryDialog {
    pub app: AppState,
    /// A member only starts workflows.
    pub is_author: bool,
    /// The workflow whose job form is open.
    pub job: RwSignal<Option<LibraryEntry>>,
    pub submission: Submission,
    /// The hidden input by which an archive is chosen.
    pub picker: NodeRef<leptos::html::Input>,
}

impl LibraryDialog {
    /// Makes a change that the list shows.
    pub fn change(self, work: impl IntoFuture<Output = client::Result<()>> + 'static) {
        self.submission.send_in_turn(async move {
            let outcome = work.await;
            self.app.library.files.reload();
            outcome
        });
    }
}
