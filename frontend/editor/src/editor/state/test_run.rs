//! The run that is shown below the diagram, and what the next one is given. A reload keeps both.

use std::collections::{HashMap, HashSet};

use baton_frontend::browser::{recall_in_tab, remember_in_tab};
use baton_frontend::model::states::RunStates;
use baton_frontend::state::Run;
use baton_lang::is_secret_name;
use leptos::prelude::*;

use super::super::address;
use super::document::OpenDocument;

/// `id`, `started`, `breakpoints` and `inputs`, as the tab keeps them.
type Kept = (
    Option<String>,
    Vec<String>,
    HashSet<String>,
    HashMap<String, String>,
);

fn storage_key(document: &str) -> String {
    format!("{document}\ttest run")
}

#[derive(Clone, Copy)]
pub struct TestRunState {
    pub id: RwSignal<Option<String>>,
    /// Absent until the run of that id has loaded.
    pub run: RwSignal<Option<Run>>,
    /// The earlier step of it that is looked at. Absent for the present.
    pub until: RwSignal<Option<u32>>,
    /// As they were at `until`.
    pub states: Memo<RunStates>,
    /// The ids of the runs that were started from here, the latest last.
    pub started: RwSignal<Vec<String>>,
    /// What was typed for the last test run, by the name of the input; its message has no name.
    pub inputs: RwSignal<HashMap<String, String>>,
    /// The id of a step that failed in a run, and why.
    pub failure: RwSignal<Option<(String, String)>>,
    /// The ids of the steps that a test run stops before.
    pub breakpoints: RwSignal<HashSet<String>>,
}

impl TestRunState {
    pub(super) fn open(document: OpenDocument) -> Self {
        let kept = recall_in_tab(&storage_key(&document.key.get_untracked()));
        let kept = kept.and_then(|json| serde_json::from_str::<Kept>(&json).ok());
        let (id, started, breakpoints, inputs) = kept.unwrap_or_default();
        let (run, until) = (RwSignal::new(None::<Run>), RwSignal::new(None));
        let states = Memo::new(move |_| {
            // The run's signals go with the pane that shows it.
            let run = run.get().filter(|run| !run.view.is_disposed());
            let states = run.map(|run| run.stored(|view| RunStates::new(view, until.get())));
            states.unwrap_or_default()
        });
        let state = Self {
            id: RwSignal::new(address::parameter("run").or(id)),
            run,
            until,
            states,
            started: RwSignal::new(started),
            inputs: RwSignal::new(inputs),
            failure: RwSignal::new(None),
            breakpoints: RwSignal::new(breakpoints),
        };
        Effect::new(move |last_key: Option<String>| {
            last_key.inspect(|key| state.forget(key));
            let (key, mut inputs) = (document.key.get(), state.inputs.get());
            // A message may fill a secret input.
            let draft = document.current();
            let has_secret = draft
                .program
                .inputs
                .iter()
                .any(|input| is_secret_name(&input.name));
            inputs.retain(|name, _| !(is_secret_name(name) || name.is_empty() && has_secret));
            let kept: Kept = (
                state.id.get(),
                state.started.get(),
                state.breakpoints.get(),
                inputs,
            );
            remember_in_tab(
                &storage_key(&key),
                serde_json::to_string(&kept).ok().as_deref(),
            );
            key
        });
        state
    }

    pub fn breakpoint_list(self) -> Vec<String> {
        let mut ids: Vec<_> = self.breakpoints.get().into_iter().collect();
        ids.sort();
        ids
    }

    pub fn forget(self, document: &str) {
        remember_in_tab(&storage_key(document), None);
    }

    /// Shows a run that was started from here.
    pub fn show(self, id: String) {
        self.started.write().push(id.clone());
        self.replace(Some(id));
    }

    pub fn close(self) {
        self.replace(None);
    }

    fn replace(self, id: Option<String>) {
        // The address may name the earlier run that led here.
        if address::parameter("step")
            .or(address::parameter("run"))
            .is_some()
        {
            address::replace(&window().location().pathname().unwrap_or_default());
        }
        self.run.set(None);
        self.failure.set(None);
        self.until.set(None);
        self.id.set(id);
    }
}
