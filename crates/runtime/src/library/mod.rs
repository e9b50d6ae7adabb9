//! A set of files, read and checked against each other, from which runs are launched.

mod checking;
mod launch;
mod schedules;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use baton_api::{Diagnostic, EntryKind, Span};
use baton_lang::{CheckContext, Document, Link, Linked, OwnAgent, Policy};

use crate::time_zone::zone;
use crate::{Env, ReadError, SourceFile, read_document, reply_schema};
pub use launch::{Launch, refusal};

#[derive(Debug, Clone)]
pub struct Library {
    entries: Vec<Entry>,
    check_context: CheckContext,
    env: Env,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub document: Arc<Document>,
    pub path: Option<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Entry {
    fn read(file: SourceFile, env: &Env) -> Self {
        let mut document = match file.text {
            Ok(text) => read_document(&file.id, &text, env),
            Err(reason) => Document::unreadable(&file.id, "", Span::default(), reason.to_string()),
        };
        let fault = |link: &Link| match &link.to {
            Linked::Schema(schema) => {
                Some((link.span, reply_schema::compile(schema).err()?.to_string()))
            }
            Linked::TimeZone(name) => Some((link.span, zone(name).err()?.to_string())),
            _ => None,
        };
        let mut faults: Vec<_> = document.facts.links.iter().filter_map(fault).collect();
        faults.extend(
            document
                .program()
                .into_iter()
                .flat_map(|own| schedules::faults(own)),
        );
        for (span, reason) in faults {
            document.reject(span, reason);
        }
        Self {
            document: Arc::new(document),
            path: file.path,
            diagnostics: Vec::new(),
        }
    }

    fn is_from(&self, file: &SourceFile) -> bool {
        // A file that cannot be read has no text to compare.
        let is_same = |text: &String| !text.is_empty() && *self.document.source == **text;
        self.path == file.path && file.text.as_ref().is_ok_and(is_same)
    }

    /// The ids of the files that its own `agents` map names.
    fn own_agent_files(&self) -> impl Iterator<Item = &str> {
        let programs = self.document.program().into_iter();
        programs
            .flat_map(|program| program.agents.values())
            .filter_map(|agent| match agent {
                OwnAgent::File(id) => Some(id.as_str()),
                OwnAgent::Inline(_) => None,
            })
    }

    fn pinned(&self) -> (String, String) {
        (self.document.id.clone(), self.document.source.to_string())
    }

    pub fn is_runnable(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_blocking)
    }

    /// With its file and line, as it is shown at a step in another file.
    fn first_problem(&self) -> Option<String> {
        let found = self.diagnostics.iter().find(|found| found.is_blocking())?;
        let extension = self.path.as_ref().and_then(|path| path.extension());
        let extension = extension.map_or("yaml".into(), |extension| extension.to_string_lossy());
        let (id, line) = (&self.document.id, found.line);
        Some(format!("{id}.{extension}, line {line}: {}", found.message))
    }

    /// Whether a formula gives the name of one of its agents.
    pub fn may_use_any_agent(&self) -> bool {
        let mut links = self.document.facts.links.iter();
        links.any(|link| link.to == Linked::AnyAgent)
    }

    /// Whether checking or running it needs any other file.
    pub fn names_other_files(&self) -> bool {
        self.document.facts.links.iter().any(|link| {
            matches!(
                link.to,
                Linked::Agent(_) | Linked::AnyAgent | Linked::Workflow(_)
            )
        })
    }
}

impl Library {
    pub fn new(files: Vec<SourceFile>, policy: Policy, env: Env) -> Self {
        let empty = Self {
            entries: Vec::new(),
            check_context: CheckContext {
                policy,
                ..CheckContext::default()
            },
            env,
        };
        empty.with_files(&files)
    }

    /// The library of these files in place of its own. Only those that differ are read, and only
    /// they and what depends on them are checked.
    pub fn with_files<'a>(&self, files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        let (mut ids, mut entries, mut changed) = (HashSet::new(), Vec::new(), Vec::new());
        for file in files {
            let is_taken = !ids.insert(&file.id);
            let extension = file.path.as_ref().and_then(|path| path.extension());
            let twin = extension.filter(|_| is_taken).map(|extension| SourceFile {
                id: format!("{}.{}", file.id, extension.to_string_lossy()),
                text: Err(ReadError::IdTaken(file.id.clone())),
                path: file.path.clone(),
            });
            let file = twin.as_ref().unwrap_or(file);
            let known = self.entry(&file.id).filter(|entry| entry.is_from(file));
            changed.extend(known.is_none().then_some(entries.len()));
            entries.push(
                known
                    .cloned()
                    .unwrap_or_else(|| Entry::read(file.clone(), &self.env)),
            );
        }
        self.replace_entries(entries, changed)
    }

    /// Reads and checks a file as if it were in the library, without adding it.
    pub fn check_unsaved(&self, file: SourceFile) -> Entry {
        let entry = Entry::read(file, &self.env);
        Entry {
            diagnostics: entry.document.check(&self.check_context),
            ..entry
        }
    }

    /// The library as it would be with this file saved.
    pub fn with_unsaved(&self, entry: Entry) -> Self {
        let others = self.entries.iter();
        let others = others.filter(|other| other.document.id != entry.document.id);
        let mut entries: Vec<_> = others.cloned().collect();
        let changed = vec![entries.len()];
        entries.push(entry);
        self.replace_entries(entries, changed)
    }

    /// The library with each use of an extension to Microsoft's format as a problem.
    pub fn portable(mut self) -> Self {
        self.check_context.portable = true;
        self.replace_entries(self.entries.clone(), (0..self.entries.len()).collect())
    }

    /// Checks every file against the knowledge bases of these names.
    pub fn set_knowledge(&mut self, names: Vec<String>) {
        let known = &mut self.check_context.policy.knowledge;
        if known.as_ref() != Some(&names) {
            *known = Some(names);
            *self = self.replace_entries(self.entries.clone(), (0..self.entries.len()).collect());
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        let (place, _) = self
            .check_context
            .files
            .called(id)
            .find(|(_, file)| file.id == id)?;
        self.entries.get(place)
    }

    pub fn check_context(&self) -> &CheckContext {
        &self.check_context
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The id and text of each file that a run of this one may use, its own first.
    pub fn pin(&self, root: &Entry) -> Vec<(String, String)> {
        self.closure(root).into_iter().map(Entry::pinned).collect()
    }

    /// For a check under another policy, in which such a file may have no problem, or must be named for it.
    pub fn pin_even_with_problems(&self, root: &Entry) -> Vec<(String, String)> {
        self.reach(root, |_| true)
            .into_iter()
            .map(Entry::pinned)
            .collect()
    }

    /// The ids of the files that a file names, whether or not they can run.
    pub fn named_by<'a>(&'a self, entry: &'a Entry) -> Vec<&'a str> {
        let files = &self.check_context.files;
        let named = |link: &Link| match &link.to {
            Linked::Agent(name) => files.find(name, EntryKind::Prompt),
            Linked::Workflow(name) => files.find(name, EntryKind::Workflow),
            _ => Vec::new(),
        };
        let named = entry.document.facts.links.iter().flat_map(named);
        let ids = named.map(|file| file.id.as_str());
        entry.own_agent_files().chain(ids).collect()
    }

    /// The file, and then every file that a run of it may use.
    pub fn closure<'a>(&'a self, root: &'a Entry) -> Vec<&'a Entry> {
        self.reach(root, Entry::is_runnable)
    }

    /// The file, and then every file that it leads to by way of those that `counts`.
    pub fn reach<'a>(&'a self, root: &'a Entry, counts: fn(&Entry) -> bool) -> Vec<&'a Entry> {
        let (mut closure, mut seen) = (vec![root], BTreeSet::from([root.document.id.as_str()]));
        let mut place = 0;
        while let Some(entry) = closure.get(place).copied() {
            place += 1;
            let mut ids = self.named_by(entry);
            if entry.may_use_any_agent() {
                let files = self.check_context.files.iter();
                let agents = files.filter(|file| file.kind == EntryKind::Prompt);
                ids.extend(agents.map(|file| file.id.as_str()));
            }
            closure.extend(
                ids.into_iter()
                    .filter(|id| seen.insert(id))
                    .filter_map(|id| self.entry(id))
                    .filter(|entry| counts(entry)),
            );
        }
        closure
    }
}
