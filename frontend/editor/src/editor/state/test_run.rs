//! The run that is shown below the diagram, and what the next one is given.

use std::collections::{HashMap, HashSet};

use baton_frontend::state::Run;
use leptos::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct TestRunState {
    pub id: RwSignal<Option<String>>,
    /// Absent until the run of that id has loaded.
    pub run: RwSignal<Option<Run>>,
    /// What the last test run was given, by the name of the input; its message has no name.
    pub inputs: StoredValue<HashMap<String, String>>,
    /// The id of a step that failed in a run, and why.
    pub failure: RwSignal<Option<(String, String)>>,
    /// The ids of the steps that a test run stops before.
    pub breakpoints: RwSignal<HashSet<String>>,
}

impl TestRunState {
    pub fn show(self, id: String) {
        self.failure.set(None);
        self.id.set(Some(id));
    }
}
