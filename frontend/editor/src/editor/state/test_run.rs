//! The run that is shown below the diagram, and what the next one is given. A reload keeps both.

use std::collections::{HashMap, HashSet};

use baton_api::RunSource;
use baton_edit::EditableDocument;
use baton_frontend::browser::{recall_json_in_tab, remember_in_tab, remember_json_in_tab};
use baton_frontend::client;
use baton_frontend::model::states::RunStates;
use baton_frontend::state::{Remote, Run};
use baton_lang::{Document, is_secret_name};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::document::OpenDocument;
use super::moved_ids::MovedIds;
use crate::address;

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

fn sorted(ids: impl IntoIterator<Item = String>) -> Vec<String> {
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
    /// As they were at `until`, by the ids of the draft.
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
    /// The text that the run was started from.
    pub source: Remote<RunSource>,
    /// From that text to the draft.
    moved: Memo<MovedIds>,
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
        let id = RwSignal::new(address::parameter("run").or(id));
        let source = Remote::<RunSource>::new(move || Some(client::runs::source(&id.get()?)));
        let ran = Memo::new_with_compare(
            move |_| {
                id.read().as_ref()?;
                Some(EditableDocument::read("", &source.current()?.text).document)
            },
            |_, _| true,
        );
        let moved = Memo::new(move |_| match &*ran.read() {
            Some(ran) => MovedIds::between(ran, &document.last_parsed.read().document),
            None => MovedIds::default(),
        });
        let states = Memo::new(move |_| {
            // The run's signals go with the pane that shows it.
            let run = run.get().filter(|run| !run.view.is_disposed());
            let states = run.map(|run| run.stored(|view| RunStates::new(view, until.get())));
            let moved = moved.read();
            states.unwrap_or_default().renamed(|id| moved.in_new(id))
        });
        let state = Self {
            id,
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
            source,
            moved,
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

    /// The id that the run knows a step of the draft by, as that may have been edited since.
    pub fn id_in_run(self, id: &str) -> Option<String> {
        self.moved.read().in_old(id)
    }

    pub fn id_in_draft(self, id: &str) -> Option<String> {
        self.moved.read_untracked().in_new(id)
    }

    pub fn breakpoints_in_run(self) -> Vec<String> {
        let ids = self.breakpoints.read();
        sorted(ids.iter().filter_map(|id| self.id_in_run(id)))
    }

    /// Keeps each breakpoint, and the failure, on its step.
    pub(super) fn follow_edit(self, new: &Document) {
        let (breakpoints, failure) = (
            self.breakpoints.get_untracked(),
            self.failure.get_untracked(),
        );
        if breakpoints.is_empty() && failure.is_none() {
            return;
        }
        let moved = MovedIds::between(&self.document.last_parsed.read_untracked().document, new);
        let ids: HashSet<_> = (breakpoints.iter().filter_map(|id| moved.in_new(id))).collect();
        if ids != breakpoints {
            self.breakpoints.set(ids);
        }
        let followed = (failure.clone()).and_then(|(id, why)| Some((moved.in_new(&id)?, why)));
        if followed != failure {
            self.failure.set(followed);
        }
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
        self.is_behind.set(false);
        self.failure.set(None);
        self.until.set(None);
        self.id.set(id);
    }
}
