//! The run that is shown below the diagram, and what the next one is given. A reload keeps both.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use baton_edit::EditableDocument;
use baton_frontend::browser::{recall_json_in_tab, remember_in_tab, remember_json_in_tab};
use baton_frontend::model::states::RunStates;
use baton_frontend::state::Run;
use baton_lang::{Document, is_secret_name, moved_ids};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::super::address;
use super::document::OpenDocument;

/// The part of [`TestRunState`] that the tab keeps.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    id: Option<String>,
    started: Vec<String>,
    breakpoints: HashSet<String>,
    is_behind: bool,
    inputs: HashMap<String, String>,
    offline: Option<bool>,
    stepping: bool,
    pinned: String,
}

/// The ids that these steps of `old` have in `new`, less those that cannot be found there.
fn follow(ids: &HashSet<String>, old: &Document, new: &Document) -> HashSet<String> {
    if ids.is_empty() || old.source == new.source {
        return ids.clone();
    }
    let moved: HashMap<_, _> = moved_ids(old, new).into_iter().collect();
    let in_new = |id: &String| match moved.get(id.as_str()) {
        Some(to) => to.as_ref().map(|to| to.to_string()),
        None => Some(id.clone()),
    };
    ids.iter().filter_map(in_new).collect()
}

fn sorted(ids: HashSet<String>) -> Vec<String> {
    let mut ids: Vec<_> = ids.into_iter().collect();
    ids.sort();
    ids
}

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
    /// Whether the run may have missed a change of them.
    pub is_behind: RwSignal<bool>,
    /// Whether the stand-in answers. Absent until that is chosen.
    pub offline: RwSignal<Option<bool>>,
    pub stepping: RwSignal<bool>,
    /// The id of the run whose replies are reused, or nothing.
    pub pinned: RwSignal<String>,
    /// The text that the run was started from, if this page did that.
    started_from: StoredValue<Option<Arc<EditableDocument>>>,
    document: OpenDocument,
}

impl TestRunState {
    pub(super) fn open(document: OpenDocument) -> Self {
        let Kept {
            id,
            started,
            breakpoints,
            is_behind,
            inputs,
            offline,
            stepping,
            pinned,
        } = recall_json_in_tab(&storage_key(&document.key.get_untracked()));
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
            is_behind: RwSignal::new(is_behind),
            offline: RwSignal::new(offline),
            stepping: RwSignal::new(stepping),
            pinned: RwSignal::new(pinned),
            started_from: StoredValue::new(None),
            document,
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
            let kept = Kept {
                id: state.id.get(),
                started: state.started.get(),
                breakpoints: state.breakpoints.get(),
                is_behind: state.is_behind.get(),
                inputs,
                offline: state.offline.get(),
                stepping: state.stepping.get(),
                pinned: state.pinned.get(),
            };
            remember_json_in_tab(&storage_key(&key), &kept);
            key
        });
        state
    }

    pub fn breakpoint_list(self) -> Vec<String> {
        sorted(self.breakpoints.get())
    }

    /// By the ids that the run knows, as the text may have been edited since it began.
    pub fn breakpoints_in_run(self) -> Vec<String> {
        let draft = self.document.last_parsed.get_untracked();
        let ran = self.started_from.get_value().unwrap_or(draft.clone());
        sorted(follow(
            &self.breakpoints.read(),
            &draft.document,
            &ran.document,
        ))
    }

    /// Keeps each breakpoint on its step, whose id may be one that counts positions.
    pub(super) fn follow_edit(self, new: &Document) {
        let old = self.document.last_parsed.get_untracked();
        let ids = follow(&self.breakpoints.read_untracked(), &old.document, new);
        if ids != *self.breakpoints.read_untracked() {
            self.breakpoints.set(ids);
        }
    }

    pub fn forget(self, document: &str) {
        remember_in_tab(&storage_key(document), None);
    }

    /// Shows a run that was started from here.
    pub fn show(self, id: String) {
        self.started.write().push(id.clone());
        self.started_from
            .set_value(Some(self.document.last_parsed.get_untracked()));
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
        self.is_behind.set(false);
        self.failure.set(None);
        self.until.set(None);
        self.id.set(id);
    }
}
