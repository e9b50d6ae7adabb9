//! A workflow, or a change of one, described in words.

use crate::Diagnostic;

wire! {
    /// `POST /api/drafts`. Nothing is saved, and nothing is run.
    pub struct DraftRequest {
        /// What the person wants.
        pub description: String,
        /// The workflow to change. Without one, it is new.
        #[serde(default)]
        pub text: Option<String>,
        /// Its file id, if it has one.
        #[serde(default)]
        pub id: Option<String>,
    }

    pub struct Draft {
        /// The whole workflow, as it would be after the change.
        pub text: String,
        /// What the checker says of that.
        pub diagnostics: Vec<Diagnostic>,
        /// How many times the model was asked.
        pub rounds: u32,
    }
}
