//! The one text, and all that is worked out from it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use baton_api::{Diagnostic, FileText, Graph, Library, ToolList};
use baton_edit::{Draft, Edit, History, Refusal, Symbol};
use baton_frontend::client::{Remote, Run, Stream};
use baton_frontend::diagram::Camera;
use baton_frontend::ui::browser::{focus_soon, now};
use baton_frontend::ui::toast;
use baton_lang::{ActionIx, Place, Surroundings};
use leptos::prelude::*;

pub const BLANK: &str = "kind: Workflow\nname: New workflow\nactions: []\n";

#[derive(Clone)]
pub enum Overlay {
    Start,
    Palette(Place),
    Finder,
    Rename(Symbol),
    /// The text as a save would write it.
    Tidied(String),
    /// The file as it now is on disk, unless it was deleted.
    Conflict(Option<FileText>),
    Versions,
    Trial,
    Shortcuts,
}

pub struct Snapshot {
    text: Arc<str>,
    selected: Option<ActionIx>,
}

#[derive(Clone, Copy)]
pub struct Editor {
    /// As last read from disk or written there. Absent until it is created.
    pub file: RwSignal<Option<FileText>>,
    pub draft: RwSignal<Arc<Draft>>,
    /// The latest draft that was YAML. The diagram and the form show this one.
    pub good: RwSignal<Arc<Draft>>,
    /// The graph, and each step's id in it.
    pub outline: Memo<(Graph, Vec<String>)>,
    pub problems: Memo<Vec<Diagnostic>>,
    /// By the id of their step.
    pub step_problems: Memo<HashMap<String, Vec<Diagnostic>>>,
    /// Without one, the form is the workflow's own.
    pub selected: RwSignal<Option<ActionIx>>,
    pub camera: Camera,
    pub history: RwSignal<History<Snapshot>>,
    pub overlay: RwSignal<Option<Overlay>>,
    pub stream: Stream,
    pub library: Remote<Library>,
    pub tools: Remote<ToolList>,
    /// Listing tools connects to every MCP server, so it waits for a form that needs them.
    pub wants_tools: RwSignal<bool>,
    pub run_id: RwSignal<Option<String>>,
    pub run: RwSignal<Option<Run>>,
    /// What the last test run was given, by the name of the input; its message has no name.
    pub trial_inputs: StoredValue<HashMap<String, String>>,
    /// The id of a step that failed in a run, and why.
    pub failure: RwSignal<Option<(String, String)>>,
    /// The ids of the steps that a test run stops before.
    pub breakpoints: RwSignal<HashSet<String>>,
    pub is_saving: RwSignal<bool>,
}

impl Editor {
    pub fn new(file: Option<FileText>) -> Self {
        let first = Arc::new(file.as_ref().map_or_else(
            || Draft::read("untitled", BLANK),
            |file| Draft::read(&file.id, &file.text),
        ));
        let (draft, good) = (RwSignal::new(first.clone()), RwSignal::new(first));
        let stream = Stream::open();
        let watched = move |address: &'static str| {
            move || {
                stream.track_library();
                Some(address.to_owned())
            }
        };
        let surroundings = Remote::<Surroundings>::new(watched("/api/surroundings"));
        // Without the surroundings, every agent would seem to be missing.
        let problems = Memo::new(move |_| {
            surroundings
                .value
                .read()
                .as_ref()
                .map(|known| draft.read().document.check(known))
                .unwrap_or_default()
        });
        let step_problems = Memo::new(move |_| {
            let mut by_step = HashMap::<_, Vec<Diagnostic>>::new();
            for problem in problems.read().iter() {
                by_step
                    .entry(problem.action.clone().unwrap_or_default())
                    .or_default()
                    .push(problem.clone());
            }
            by_step
        });
        let outline = Memo::new(move |_| good.read().graph());
        let wants_tools = RwSignal::new(false);
        let editor = Self {
            file: RwSignal::new(file),
            draft,
            good,
            outline,
            problems,
            step_problems,
            selected: RwSignal::new(None),
            camera: Camera::new(Signal::derive(move || outline.read().0.clone())),
            history: RwSignal::default(),
            overlay: RwSignal::new(None),
            stream,
            library: Remote::new(watched("/api/library")),
            tools: Remote::new(move || wants_tools.get().then(|| "/api/tools".to_owned())),
            wants_tools,
            run_id: RwSignal::new(None),
            run: RwSignal::new(None),
            trial_inputs: StoredValue::default(),
            failure: RwSignal::new(None),
            breakpoints: RwSignal::default(),
            is_saving: RwSignal::new(false),
        };
        let key = Memo::new(move |_| outline.read().1.get(editor.selected.get()?.0).cloned());
        Effect::new(move || editor.camera.selected.set(key.get()));
        editor
    }

    pub fn current(self) -> Arc<Draft> {
        self.draft.get_untracked()
    }

    pub fn is_dirty(self) -> bool {
        self.file.read().as_ref().map_or(BLANK, |file| &file.text) != self.draft.read().text()
    }

    pub fn read_only(self) -> Option<String> {
        self.library.value.read().as_ref()?.read_only.clone()
    }

    pub fn show_run(self, id: String) {
        self.failure.set(None);
        self.run_id.set(Some(id));
    }

    pub fn open(self, overlay: Overlay) {
        self.overlay.set(Some(overlay));
    }

    pub fn dismiss(self) {
        self.overlay.set(None);
    }

    pub fn step_of(self, key: &str) -> Option<ActionIx> {
        self.outline
            .read_untracked()
            .1
            .iter()
            .position(|id| id == key)
            .map(ActionIx)
    }

    /// Selects a step, unfolds what hides it, and brings it into view.
    pub fn select(self, step: Option<ActionIx>) {
        if self.selected.get_untracked() != step {
            self.selected.set(step);
        }
        let (good, ids) = (
            self.good.get_untracked(),
            self.outline.with_untracked(|(_, ids)| ids.clone()),
        );
        let Some((action, key)) =
            step.and_then(|step| good.program.actions.get(step.0).zip(ids.get(step.0)))
        else {
            return;
        };
        let owners = good
            .program
            .enclosing(action.place.lane)
            .filter_map(|lane| ids.get(good.program[lane].owner?.0));
        for id in owners {
            if self.camera.collapsed.read_untracked().contains(id) {
                self.camera.set_collapsed(id, false);
            }
        }
        self.camera.reveal(key);
    }

    pub fn focus_diagram(self) {
        let has_card = self.selected.get_untracked().is_some();
        focus_soon(if has_card {
            ".node-card[aria-pressed='true']"
        } else {
            ".diagram-scene [tabindex='0']"
        });
    }

    pub fn show_failure(self, id: &str, message: String) {
        self.failure.set(Some((id.to_owned(), message)));
        self.select(self.step_of(id));
    }

    fn snapshot(self) -> Snapshot {
        Snapshot {
            text: self.current().document.source.clone(),
            selected: self.selected.get_untracked(),
        }
    }

    fn load(self, text: &str) {
        let id = self.file.with_untracked(|file| {
            file.as_ref()
                .map_or("untitled".to_owned(), |file| file.id.clone())
        });
        let draft = Arc::new(Draft::read(&id, text));
        if draft.document.parsed {
            self.camera.keep_up_with(|| self.good.set(draft.clone()));
        }
        self.draft.set(draft);
    }

    /// `typing` names the box that was typed in, so that a burst is undone at once.
    pub fn write(self, text: &str, typing: Option<&str>) {
        if text != self.current().text() {
            let before = self.snapshot();
            self.history
                .update(|history| history.record(before, typing, now()));
            self.load(text);
        }
    }

    /// Makes an edit, or says why not.
    pub fn change(self, edit: impl FnOnce(&Draft) -> Result<String, Refusal>) {
        match edit(&self.current()) {
            Ok(text) => self.write(&text, None),
            Err(refusal) => toast(refusal),
        }
    }

    /// Makes an edit of the steps, and goes to the one that it is about.
    pub fn rearrange(self, edit: impl FnOnce(&Draft) -> Result<Edit, Refusal>) {
        let draft = self.current();
        if !draft.document.parsed {
            return toast("The text is not valid YAML. Mend it in the YAML pane first.");
        }
        match edit(&draft) {
            Ok(Edit { text, step }) => {
                self.write(&text, None);
                self.select(step.and_then(|address| self.current().step(&address)));
                self.focus_diagram();
            }
            Err(refusal) => toast(refusal),
        }
    }

    pub fn travel(self, way: fn(&mut History<Snapshot>, Snapshot) -> Option<Snapshot>) {
        let present = self.snapshot();
        if let Some(Snapshot { text, selected }) = self
            .history
            .try_update(|history| way(history, present))
            .flatten()
        {
            let is_in_diagram = super::commands::is_diagram_focused();
            self.load(&text);
            self.select(selected);
            if is_in_diagram {
                self.focus_diagram();
            }
        }
    }
}
