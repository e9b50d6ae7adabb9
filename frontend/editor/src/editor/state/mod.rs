//! A document, a selection and a test run, and the edits that touch more than one of them.

mod document;
mod moved_ids;
mod selection;
mod test_run;

use std::sync::Arc;

use baton_api::{FileText, Library, LibraryEntry, ToolList, UNSAVED_WORKFLOW};
use baton_edit::{Edit, EditableDocument, History, Refusal, Symbol, Target};
use baton_frontend::browser::{now, recall, remember};
use baton_frontend::client;
use baton_frontend::state::{Remote, Stream, Viewer};
use baton_frontend::ui::form::watched;
use baton_frontend::ui::toast;
use baton_lang::Place;
use leptos::prelude::*;

use super::drafts::Drafts;
use super::focus::is_diagram_focused;
use document::{OpenDocument, Snapshot};
use selection::Selection;
use test_run::TestRunState;

pub use document::{BLANK, Disk};

const HIDES_YAML: &str = "baton.editor.hides_yaml";

#[derive(Clone)]
pub enum Overlay {
    Start,
    Palette(Place),
    Finder,
    Rename(Symbol),
    /// The text as a save would write it.
    Tidied(String),
    /// The file as it now is on disk.
    Conflict(FileText),
    Describe,
    Versions,
    Publish,
    Releases,
    FromCode,
    TestRun,
    Shortcuts,
    /// The agent's file id, unless it is new, and the field that is to name it.
    Agent(Option<String>, Target),
}

#[derive(Clone, Copy)]
pub struct Editor {
    pub document: OpenDocument,
    pub drafts: Drafts,
    pub selection: Selection,
    pub test_run: TestRunState,
    pub overlay: RwSignal<Option<Overlay>>,
    pub stream: Stream,
    pub viewer: Viewer,
    pub library: Remote<Library>,
    pub tools: Remote<ToolList>,
    /// Listing tools connects to every MCP server, so it waits for a form that needs them.
    pub wants_tools: RwSignal<bool>,
    pub hides_yaml: RwSignal<bool>,
}

impl Editor {
    pub fn new(file: Option<FileText>) -> Self {
        let ((stream, viewer), wants_tools) = (crate::frame::for_authors(), RwSignal::new(false));
        let document = OpenDocument::new(file, stream);
        Self {
            document,
            drafts: Drafts::open(viewer.account),
            selection: Selection::new(document),
            test_run: TestRunState::open(document),
            overlay: RwSignal::new(None),
            stream,
            viewer,
            library: Remote::new(move || {
                stream.track_library();
                Some(client::files::library())
            }),
            tools: Remote::new(move || wants_tools.get().then(client::settings::tools)),
            wants_tools,
            hides_yaml: watched(recall(HIDES_YAML).is_some(), |hides| {
                remember(HIDES_YAML, hides.then_some("yes"))
            }),
        }
    }

    pub fn read_only(self) -> Option<String> {
        self.library.value.read().as_ref()?.read_only.clone()
    }

    /// The saved file's id.
    pub fn id(self) -> Option<String> {
        Some(self.document.file.read().as_ref()?.id.clone())
    }

    /// The workflow as it runs: its live release, or else its saved file.
    pub fn live(self) -> Option<LibraryEntry> {
        let (id, library) = (self.id()?, self.library.value.read());
        library
            .as_ref()?
            .entries
            .iter()
            .find(|entry| entry.id == id)
            .cloned()
    }

    pub fn open(self, overlay: Overlay) {
        self.overlay.set(Some(overlay));
    }

    pub fn dismiss(self) {
        self.overlay.set(None);
    }

    /// `id` is the one that the run knows the step by.
    pub fn show_failure(self, id: &str, message: String) {
        let failure = self.test_run.id_in_draft(id).map(|id| (id, message));
        self.test_run.failure.set(failure);
        self.select_from_run(Some(id));
    }

    pub fn select_from_run(self, id: Option<&str>) {
        let id = id.and_then(|id| self.test_run.id_in_draft(id));
        self.selection
            .select(id.and_then(|id| self.document.step_of(&id)));
    }

    /// The id that the run knows the selected step by. One that it lacks has an id that none has.
    pub fn selected_in_run(self) -> Option<String> {
        let id = self.selection.camera.selected.get()?;
        Some(self.test_run.id_in_run(&id).unwrap_or_default())
    }

    fn snapshot(self) -> Snapshot {
        Snapshot {
            text: self.document.current().document.source.clone(),
            selected: self.selection.step.get_untracked(),
        }
    }

    fn read(self, text: &str) -> EditableDocument {
        let id = self.document.file.with_untracked(|file| {
            file.as_ref()
                .map_or(UNSAVED_WORKFLOW.to_owned(), |file| file.id.clone())
        });
        EditableDocument::read(&id, text)
    }

    fn load(self, draft: EditableDocument) {
        let draft = Arc::new(draft);
        if draft.document.parsed {
            self.test_run.follow_edit(&draft.document);
            self.selection
                .camera
                .keep_up_with(|| self.document.last_parsed.set(draft.clone()));
        }
        self.document.draft.set(draft);
    }

    pub fn saved_as(self, file: FileText) {
        baton_frontend::ui::tell_of_followers(&file);
        let draft = self.document.current();
        let has_new_id = draft.document.id != file.id;
        self.document.file.set(Some(file));
        self.document.disk.set(Disk::Same);
        if has_new_id {
            self.load(self.read(draft.text()));
        }
    }

    /// `control` names the box that was typed in.
    pub fn type_in(self, target: &Target, typed: &str, control: &str) -> Result<(), Refusal> {
        let draft = self.document.current();
        let after = self
            .document
            .typing
            .write_value()
            .set_field(&draft, target, typed)?;
        self.replace(after, Some(control));
        Ok(())
    }

    /// `typing` names the box that was typed in, so that a burst is undone at once.
    pub fn write(self, text: &str, typing: Option<&str>) {
        self.replace(self.read(text), typing);
    }

    fn replace(self, draft: EditableDocument, typing: Option<&str>) {
        if draft.text() != self.document.current().text() {
            let before = self.snapshot();
            self.document
                .history
                .update(|history| history.record(before, typing, now()));
            self.load(draft);
        }
    }

    /// Makes an edit, or says why not.
    pub fn change(self, edit: impl FnOnce(&EditableDocument) -> Result<String, Refusal>) {
        match edit(&self.document.current()) {
            Ok(text) => self.write(&text, None),
            Err(refusal) => toast(refusal),
        }
    }

    /// Makes an edit of the steps, and goes to the one that it is about.
    pub fn rearrange(self, edit: impl FnOnce(&EditableDocument) -> Result<Edit, Refusal>) {
        let draft = self.document.current();
        if !draft.document.parsed {
            return toast("The text is not valid YAML. Mend it in the YAML pane first.");
        }
        match edit(&draft) {
            Ok(Edit { text, step }) => {
                self.write(&text, None);
                self.selection
                    .select(step.and_then(|address| self.document.current().step(&address)));
                self.selection.focus_diagram();
            }
            Err(refusal) => toast(refusal),
        }
    }

    pub fn travel(self, way: fn(&mut History<Snapshot>, Snapshot) -> Option<Snapshot>) {
        let present = self.snapshot();
        if let Some(Snapshot { text, selected }) = self
            .document
            .history
            .try_update(|history| way(history, present))
            .flatten()
        {
            let is_in_diagram = is_diagram_focused();
            self.load(self.read(&text));
            self.selection.select(selected);
            if is_in_diagram {
                self.selection.focus_diagram();
            }
        }
    }
}
