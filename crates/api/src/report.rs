//! The result of a run, as `baton run --json` prints it and `GET /api/runs/{id}` sends it.

use serde_json::Value;

use crate::{Diagnostic, Question, RunError, RunStatus};

wire! {
    pub struct Report {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub id: Option<String>,
        pub status: RunStatus,
        /// Each text sent to the user, in order; not the prompts of questions.
        pub messages: Vec<String>,
        /// Whether one of them is a reply that was cut off at its limit of tokens.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub truncated: bool,
        pub outputs: Value,
        /// Those that it has written or sent.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<crate::RunFile>,
        /// The passages that it has shown as its sources.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub sources: Vec<crate::Passage>,
        /// `{"Local": {...}}`
        pub variables: Value,
        /// Action ids, in the order that they started.
        pub steps: Vec<String>,
        /// The first of `questions`.
        pub question: Option<Question>,
        pub questions: Vec<Question>,
        /// When it goes on, if it is running and does nothing but wait in `Wait` steps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub waits_until: Option<i64>,
        pub error: Option<RunError>,
        pub diagnostics: Vec<Diagnostic>,
        /// Whether the offline stand-in answered in place of a model.
        pub offline: bool,
        /// The release that it runs, if its workflow has been published.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub release: Option<u32>,
        pub tokens: u64,
        /// Null while a price is unknown.
        pub cost: Option<crate::Cost>,
    }
}

impl Report {
    pub fn has_outputs(&self) -> bool {
        self.outputs
            .as_object()
            .is_some_and(|outputs| !outputs.is_empty())
    }

    /// The report of a run that never started.
    pub fn rejected(diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            id: None,
            status: RunStatus::Rejected,
            messages: Vec::new(),
            truncated: false,
            outputs: serde_json::json!({}),
            files: Vec::new(),
            sources: Vec::new(),
            variables: serde_json::json!({"Local": {}}),
            steps: Vec::new(),
            question: None,
            questions: Vec::new(),
            waits_until: None,
            error: None,
            diagnostics,
            offline: false,
            release: None,
            tokens: 0,
            cost: Some(crate::Cost::ZERO),
        }
    }
}
