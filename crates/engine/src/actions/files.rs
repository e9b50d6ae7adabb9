//! Steps that read and write files. The bytes never pass through the engine, or its log.

use baton_fx::{File, Value};
use baton_lang::{Expr, FileRead, FileWrite, Op};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::brief;
use crate::{Change, FileToRead, Hit, Key, Request, Run, Transition};

impl EventBuilder<'_> {
    pub(super) fn read_file(&mut self, read: &FileRead) -> Attempt<Transition> {
        let file = match self.eval(&read.file)? {
            Value::Table(files) if files.len() <= 1 => {
                files.rows().first().cloned().unwrap_or_default()
            }
            other => other,
        };
        if matches!(file, Value::Blank) {
            return Err("there is no file to read".to_owned().into());
        }
        let not_a_file = || format!("`file` must be one file, not {}", brief(&file));
        let request = FileToRead {
            file: File::from_value(&file).ok_or_else(not_a_file)?,
            is_table: read.is_table,
            sheet: self.optional_text(&read.sheet)?,
            columns: read.columns.clone(),
        };
        self.request(Request::ReadFile(request), None);
        Ok(Transition::Stay)
    }

    pub(super) fn write_file(&mut self, write: &FileWrite) -> Attempt<Transition> {
        let name = self.text(&write.name)?;
        if name.trim().is_empty() {
            return Err("the file's `name` is empty".to_owned().into());
        }
        self.request(Request::WriteFile(self.discreet(&name).into_owned()), None);
        Ok(Transition::Stay)
    }

    pub(super) fn take_written(&mut self, write: &FileWrite, file: &File) -> Attempt<Transition> {
        let is_sent = self.flag(&write.auto_send)?;
        self.store(&write.variable, || file.to_value())?;
        self.list_file(file.clone(), is_sent);
        Ok(Transition::DONE)
    }

    /// A message that is nothing but files, or passages that a search has found, is sent as those.
    pub(super) fn send(&mut self, message: &Expr) -> Attempt<()> {
        let message = match message {
            Expr::Template(pieces) if pieces.len() == 1 => self.eval(&pieces[0])?,
            whole => self.eval(whole)?,
        };
        // A search that has found nothing has no sources to show.
        let is_search = |action: &baton_lang::Action| matches!(action.op, Op::Search(_));
        if matches!(&message, Value::Table(table) if table.is_empty())
            && self.thread.program.actions.iter().any(is_search)
        {
            return Ok(());
        }
        let items = match &message {
            Value::Table(table) if !table.is_empty() => table.rows(),
            one => std::slice::from_ref(one),
        };
        if let Some(hits) = items.iter().map(Hit::from_row).collect() {
            self.show_sources(hits);
            return Ok(());
        }
        match items
            .iter()
            .map(File::from_value)
            .collect::<Option<Vec<_>>>()
        {
            Some(files) => files
                .into_iter()
                .for_each(|file| self.list_file(file, true)),
            None => self.say(&message.render()),
        }
        Ok(())
    }

    fn list_file(&mut self, file: File, is_sent: bool) {
        let is_sent = is_sent && !self.thread.lineage.muted;
        self.event.changes.push(Change::File { file, is_sent });
    }
}

/// People read a file as they read a message, so it keeps no secret answer either.
fn without_secrets(run: &Run, value: &Value) -> Value {
    match value {
        _ if run.secret_answers().is_empty() => value.clone(),
        Value::Record(record) => Value::Record(
            (record.iter())
                .map(|(name, field)| (name.clone(), without_secrets(run, field)))
                .collect(),
        ),
        Value::Table(table) => {
            let rows = table.rows().iter();
            Value::Table(rows.map(|row| without_secrets(run, row)).collect())
        }
        other => run.secret_answers().value(other, false),
    }
}

impl Run {
    /// What an open request to write a file is to write. Like a prompt, it is worked out from the state.
    pub fn file_content(&self, key: Key, now: i64) -> Result<Value, String> {
        let unexpected = || super::agent::UNEXPECTED.to_owned();
        let (id, thread, _) = self.find(key).ok_or_else(unexpected)?;
        let frame = thread.frames.last().ok_or_else(unexpected)?;
        let Op::WriteFile(write) = &thread.program[frame.action].op else {
            return Err(unexpected());
        };
        let mut builder = EventBuilder::new(self, id, thread, now);
        match builder.eval(&write.content) {
            Ok(content) => Ok(without_secrets(self, &content)),
            Err(fault) => Err(builder.discreet_error(&fault.message)),
        }
    }

    /// The files that it has written or sent, each once, and whether it was sent.
    pub fn files(&self) -> Vec<(File, bool)> {
        let mut files = indexmap::IndexMap::new();
        for (file, is_sent) in self.output().files {
            files.entry(file.id.clone()).or_insert((file, false)).1 |= is_sent;
        }
        files.into_values().collect()
    }
}
