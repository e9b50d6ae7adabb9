//! The text of an agent that is being edited. The server makes each change, one after another.

use std::collections::VecDeque;

use baton_api::{AgentEdit, AgentFields, Diagnostic, FieldChange, FileText};
use leptos::prelude::*;

use crate::client;
use crate::state::AppState;

#[derive(Clone)]
pub(super) enum Task {
    /// The YAML was typed in, so the form is drawn again.
    Read,
    Change(FieldChange),
    Save,
}

#[derive(Clone, Copy)]
pub(super) struct Editing {
    pub app: AppState,
    pub text: RwSignal<String>,
    /// What the form was last drawn from. Its own changes leave this alone, and so the caret too.
    pub fields: RwSignal<Option<AgentFields>>,
    pub is_readable: RwSignal<bool>,
    pub diagnostics: RwSignal<Vec<Diagnostic>>,
    pub refusal: RwSignal<Option<String>>,
    file: StoredValue<Option<FileText>>,
    name: StoredValue<String>,
    /// The text that the form shows.
    read: StoredValue<Option<String>>,
    /// The first is under way.
    tasks: StoredValue<VecDeque<Task>>,
}

impl Editing {
    pub fn start(app: AppState, file: Option<FileText>, otherwise: &str) -> Self {
        let editing = Self {
            app,
            text: RwSignal::new(
                file.as_ref()
                    .map_or(otherwise, |file| &file.text)
                    .to_owned(),
            ),
            fields: RwSignal::new(None),
            is_readable: RwSignal::new(true),
            diagnostics: RwSignal::default(),
            refusal: RwSignal::new(None),
            file: StoredValue::new(file),
            name: StoredValue::default(),
            read: StoredValue::default(),
            tasks: StoredValue::default(),
        };
        editing.push(Task::Read);
        editing
    }

    pub fn change(self, key: &str, text: String) {
        self.push(Task::Change(FieldChange {
            key: key.to_owned(),
            text,
        }));
    }

    pub fn push(self, task: Task) {
        self.tasks.write_value().push_back(task);
        if self.tasks.read_value().len() > 1 {
            return;
        }
        leptos::task::spawn_local(async move {
            while let Some(task) = self
                .tasks
                .try_with_value(|tasks| tasks.front().cloned())
                .flatten()
            {
                self.refusal.set(
                    self.perform(task)
                        .await
                        .err()
                        .map(|failure| failure.message),
                );
                self.tasks.try_update_value(VecDeque::pop_front);
            }
        });
    }

    async fn perform(self, task: Task) -> client::Result<()> {
        let (text, file) = (self.text.get_untracked(), self.file.get_value());
        let change = match task {
            Task::Save => return self.save(text, file).await,
            // Drawing the form again would undo what has been typed in it since.
            Task::Read if self.read.read_value().as_ref() == Some(&text) => return Ok(()),
            Task::Read => None,
            Task::Change(change) => Some(change),
        };
        let edit = AgentEdit {
            id: file.map(|file| file.id).unwrap_or_default(),
            text,
            change,
        };
        let form = client::files::edit_agent(&edit).await?;
        // If the YAML has been typed in meanwhile, a later task reads that.
        if self.text.try_get_untracked() == Some(edit.text) {
            self.read.set_value(Some(form.text.clone()));
            self.is_readable.set(form.fields.is_some());
            self.diagnostics.set(form.diagnostics);
            form.fields
                .iter()
                .for_each(|fields| self.name.set_value(fields.name.clone()));
            match edit.change {
                Some(_) => self.text.set(form.text),
                None if form.fields.is_some() => self.fields.set(form.fields),
                None => {}
            }
        }
        Ok(())
    }

    async fn save(self, text: String, file: Option<FileText>) -> client::Result<()> {
        match file {
            None => client::files::create(self.name.get_value(), text),
            Some(file) => client::files::save(&file.id, text, Some(file.revision)),
        }
        .await?;
        self.app.library.files.reload();
        self.app.navigation.agent_form.set(None);
        Ok(())
    }
}
