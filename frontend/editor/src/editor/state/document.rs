//! The one text, and all that is worked out from it.

use std::collections::HashMap;
use std::sync::Arc;

use baton_api::{Diagnostic, EntryKind, FileText, Graph, Severity, UNSAVED_WORKFLOW};
use baton_edit::{EditableDocument, History, Typing};
use baton_frontend::client;
use baton_frontend::state::{Remote, Stream};
use baton_frontend::ui::Submission;
use baton_ide::Ide;
use baton_ide::forms::is_unfinished;
use baton_lang::{ActionIx, CheckContext, in_plain_words};
use leptos::prelude::*;

use super::super::drafts;

pub const BLANK: &str = "kind: Workflow\nname: New workflow\nactions: []\n";

/// What undoing goes back to.
pub struct Snapshot {
    pub(super) text: Arc<str>,
    pub(super) selected: Option<ActionIx>,
}

/// How the file on disk stands to the one that the text started from.
#[derive(Clone, PartialEq)]
pub enum Disk {
    Same,
    Changed(FileText),
    Gone,
}

#[derive(Clone, Copy)]
pub struct OpenDocument {
    /// As last read from disk or written there. Absent until it is created.
    pub file: RwSignal<Option<FileText>>,
    pub disk: RwSignal<Disk>,
    /// Names what the browser keeps of it.
    pub key: Memo<String>,
    pub draft: RwSignal<Arc<EditableDocument>>,
    /// The latest draft that was YAML. The diagram and the form show this one.
    pub last_parsed: RwSignal<Arc<EditableDocument>>,
    /// The graph, and each step's id in it.
    pub outline: Memo<(Graph, Vec<String>)>,
    pub check_context: Remote<CheckContext>,
    pub problems: Memo<Vec<Diagnostic>>,
    /// By the id of their step.
    pub step_problems: Memo<HashMap<String, Vec<Diagnostic>>>,
    pub history: RwSignal<History<Snapshot>>,
    pub typing: StoredValue<Typing>,
    pub saving: Submission,
    /// Whether Save was pressed while a save was under way.
    pub saves_again: StoredValue<bool>,
}

impl OpenDocument {
    pub(super) fn new(file: Option<FileText>, stream: Stream) -> Self {
        let first = Arc::new(file.as_ref().map_or_else(
            || EditableDocument::read(UNSAVED_WORKFLOW, BLANK),
            |file| EditableDocument::read(&file.id, &file.text),
        ));
        let (draft, last_parsed) = (RwSignal::new(first.clone()), RwSignal::new(first));
        let check_context = Remote::<CheckContext>::new(move || {
            stream.track_library();
            Some(client::files::check_context())
        });
        // No stream tells of new accounts, which an admin makes in another tab.
        window_event_listener(leptos::ev::focus, move |_| check_context.reload());
        // Without the context, every agent would seem to be missing.
        let problems = Memo::new(move |_| {
            check_context
                .value
                .read()
                .as_ref()
                .map(|check_context| {
                    Ide {
                        draft: &draft.read(),
                        check_context,
                    }
                    .diagnostics_for_forms()
                })
                .unwrap_or_default()
        });
        let step_problems = Memo::new(move |_| {
            let mut by_step = HashMap::<_, Vec<Diagnostic>>::new();
            for problem in problems.read().iter() {
                let mut problem = problem.clone();
                // A step that is still being filled in is not marked as wrong.
                if is_unfinished(&problem) {
                    problem.severity = Severity::Note;
                    problem.message = in_plain_words(&problem, &draft.read_untracked().program);
                }
                by_step
                    .entry(problem.action.clone().unwrap_or_default())
                    .or_default()
                    .push(problem);
            }
            by_step
        });
        let outline = Memo::new(move |_| last_parsed.read().graph());
        let file = RwSignal::new(file);
        Self {
            file,
            disk: RwSignal::new(Disk::Same),
            key: Memo::new(move |_| drafts::key_of(file.read().as_ref().map(|file| &*file.id))),
            draft,
            last_parsed,
            outline,
            check_context,
            problems,
            step_problems,
            history: RwSignal::default(),
            typing: StoredValue::default(),
            saving: Submission::default(),
            saves_again: StoredValue::new(false),
        }
    }

    pub fn current(self) -> Arc<EditableDocument> {
        self.draft.get_untracked()
    }

    /// Asks about a draft, among the files that are known by now.
    pub fn ask<T>(self, draft: &EditableDocument, ask: impl FnOnce(Ide) -> T) -> T {
        let (known, empty) = (
            self.check_context.value.read_untracked(),
            CheckContext::default(),
        );
        let check_context = known.as_ref().unwrap_or(&empty);
        ask(Ide {
            draft,
            check_context,
        })
    }

    pub fn revision(self) -> Option<String> {
        self.file.read().as_ref().map(|file| file.revision.clone())
    }

    /// Whether the text is nowhere but here.
    pub fn is_unsaved(self) -> bool {
        self.is_edited() || *self.disk.read() == Disk::Gone && self.draft.read().text() != BLANK
    }

    pub fn is_edited(self) -> bool {
        self.file.read().as_ref().map_or(BLANK, |file| &file.text) != self.draft.read().text()
    }

    /// Whether the forms can show the text, so that the YAML is not needed.
    pub fn fits_forms(self) -> bool {
        let document = &self.draft.read().document;
        document.parsed && !document.is_export && document.kind() == EntryKind::Workflow
    }

    pub fn step_of(self, key: &str) -> Option<ActionIx> {
        self.outline
            .read_untracked()
            .1
            .iter()
            .position(|id| id == key)
            .map(ActionIx)
    }
}
