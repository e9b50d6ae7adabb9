//! The text of an agent that is being edited. The server makes each change, one after another.

use std::collections::VecDeque;

use baton_api::{AgentEdit, AgentFields, Diagnostic, FieldChange, FileText};
use leptos::prelude::*;

use super::Host;
use crate::browser::{recall_in_tab, remember_in_tab};
use crate::client::{self, Failure};
use crate::ui::tell_of_followers;
use crate::ui::toast;

#[derive(Clone)]
pub(super) enum Task {
    /// The YAML was typed in, so the form is drawn again.
    Read,
    Change(FieldChange),
    Save,
    /// Given the text, once the changes before it have been made.
    Use(Callback<String>),
}

/// A run of changes to one field.
#[derive(Clone)]
struct Typing {
    key: String,
    /// Each is made in this text, so that emptying the field on the way loses nothing around it.
    before: String,
    after: String,
}

#[derive(Clone, Copy)]
pub(super) struct Editing {
    pub host: Host,
    pub text: RwSignal<String>,
    /// What the form was last drawn from. Its own changes leave this alone, and so the caret too.
    pub fields: RwSignal<Option<AgentFields>>,
    pub is_readable: RwSignal<bool>,
    pub diagnostics: RwSignal<Vec<Diagnostic>>,
    pub refusal: RwSignal<Option<String>>,
    /// Why the form holds something that the text cannot.
    pub objection: RwSignal<Option<String>>,
    /// Absent for a new agent.
    pub id: StoredValue<Option<String>>,
    /// The revision that a save may replace.
    base: StoredValue<Option<String>>,
    name: StoredValue<String>,
    /// The text that the form shows.
    read: StoredValue<Option<String>>,
    typing: StoredValue<Option<Typing>>,
    /// The first is under way, or waits for the server to come back.
    tasks: StoredValue<VecDeque<Task>>,
    is_working: StoredValue<bool>,
}

fn draft_key(id: Option<&str>) -> String {
    format!("baton.agent:{}", id.unwrap_or_default())
}

pub(super) fn discard_draft(id: Option<&str>) {
    remember_in_tab(&draft_key(id), None);
}

impl Editing {
    /// Unsaved text outlasts a reload of the tab. `is_dirty` is told whether there is any.
    pub fn start(
        host: Host,
        file: Option<FileText>,
        otherwise: &str,
        is_dirty: RwSignal<bool>,
    ) -> Self {
        let (id, mut base, original) = match file {
            Some(file) => (Some(file.id), Some(file.revision), file.text),
            None => (None, None, otherwise.to_owned()),
        };
        let (key, mut text) = (draft_key(id.as_deref()), original.clone());
        if let Some((revision, kept)) = recall_in_tab(&key)
            .as_deref()
            .and_then(|kept| kept.split_once('\n'))
        {
            (base, text) = (base.map(|_| revision.to_owned()), kept.to_owned());
            toast("Your unsaved changes are back.");
        }
        let editing = Self {
            host,
            text: RwSignal::new(text),
            fields: RwSignal::new(None),
            is_readable: RwSignal::new(true),
            diagnostics: RwSignal::default(),
            refusal: RwSignal::new(None),
            objection: RwSignal::new(None),
            id: StoredValue::new(id),
            base: StoredValue::new(base),
            name: StoredValue::default(),
            read: StoredValue::default(),
            typing: StoredValue::default(),
            tasks: StoredValue::default(),
            is_working: StoredValue::new(false),
        };
        Effect::new(move || {
            let (text, base) = (editing.text.get(), editing.base.get_value());
            let kept = (text != original).then(|| format!("{}\n{text}", base.unwrap_or_default()));
            is_dirty.set(kept.is_some());
            remember_in_tab(&key, kept.as_deref());
        });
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
        if !std::mem::replace(&mut *self.is_working.write_value(), true) {
            leptos::task::spawn_local(async move {
                self.work().await;
                self.is_working.try_set_value(false);
            });
        }
    }

    /// Ends when there is no task, when one cannot reach the server, or when the form is gone.
    async fn work(self) -> Option<()> {
        loop {
            let task = self
                .tasks
                .try_with_value(|tasks| tasks.front().cloned())??;
            let is_save = matches!(task, Task::Save);
            let failure = self.perform(task).await.err();
            // A change is tried again with the next task, as the form shows it and the text lacks it.
            let is_put_off = !is_save && failure.as_ref().is_some_and(Failure::is_in_doubt);
            let mut tasks = self.tasks.try_write_value()?;
            if !is_put_off {
                tasks.pop_front();
            }
            if is_save || failure.is_some() {
                tasks.retain(|task| !matches!(task, Task::Save | Task::Use(_)));
            }
            self.refusal.set(failure.map(|failure| failure.message));
            if is_put_off {
                return None;
            }
        }
    }

    async fn perform(self, task: Task) -> client::Result<()> {
        let text = self.text.get_untracked();
        let change = match task {
            Task::Save => return self.save(text).await,
            Task::Use(callback) => {
                callback.try_run(text);
                return Ok(());
            }
            // Drawing the form again would undo what has been typed in it since.
            Task::Read if self.read.read_value().as_ref() == Some(&text) => return Ok(()),
            Task::Read => None,
            Task::Change(change) => Some(change),
        };
        let key = change.as_ref().map(|change| &change.key);
        let typing = self.typing.get_value();
        let typing = typing.filter(|typing| Some(&typing.key) == key && typing.after == text);
        let edit = AgentEdit {
            id: self.id.get_value().unwrap_or_default(),
            text: typing.map_or(text.clone(), |typing| typing.before),
            change,
        };
        let form = client::files::edit_agent(&edit).await?;
        // If the YAML has been typed in meanwhile, a later task reads that.
        if self.text.try_get_untracked() == Some(text) {
            self.read.set_value(Some(form.text.clone()));
            self.is_readable.set(form.fields.is_some());
            self.diagnostics.set(form.diagnostics);
            form.fields
                .iter()
                .for_each(|fields| self.name.set_value(fields.name.clone()));
            match edit.change {
                Some(FieldChange { key, .. }) => {
                    self.typing.set_value(Some(Typing {
                        key,
                        before: edit.text,
                        after: form.text.clone(),
                    }));
                    self.text.set(form.text)
                }
                None if form.fields.is_some() => self.fields.set(form.fields),
                None => {}
            }
        }
        Ok(())
    }

    async fn save(self, text: String) -> client::Result<()> {
        if let Some(reason) = self.objection.get_untracked() {
            return Err(format!("Not saved. {reason}").into());
        }
        let id = self.id.get_value();
        let saved = match &id {
            None => client::files::create(self.name.get_value(), text, Vec::new()).await?,
            Some(id) => self.replace(id, text).await?,
        };
        tell_of_followers(&saved);
        discard_draft(id.as_deref());
        self.host.on_saved.try_run(saved);
        self.host.on_close.try_run(());
        Ok(())
    }

    /// A conflict is told once, and the next save overwrites.
    async fn replace(self, id: &str, text: String) -> client::Result<FileText> {
        let mut failure = match client::files::save(id, text.clone(), self.base.get_value()).await {
            Err(failure) if failure.is_conflict() => failure,
            answer => return answer,
        };
        let found = client::files::find(id).await?;
        if let Some(found) = found.clone().filter(|found| found.text == text) {
            return Ok(found);
        }
        self.base.try_set_value(found.map(|found| found.revision));
        failure.message = format!(
            "Not saved, as {}. Save again to write your text in its place.",
            failure.message
        );
        Err(failure)
    }
}
