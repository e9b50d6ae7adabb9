//! A set of files, read and checked against each other, from which runs are launched.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use baton_api::{CORE_AGENT, Diagnostic, EntryKind, Severity, Span};
use baton_engine::{Plan, Run, Setup, resolve_inputs, take_out_secrets};
use baton_fx::{Message, Record, Value};
use baton_lang::{Document, FileFacts, Link, Linked, OwnAgent, Policy, Surroundings};

use crate::bundle::env_record;
use crate::{Bundle, Env, SourceFile, read_document, reply_schema};

#[derive(Debug, Clone)]
pub struct Library {
    entries: Vec<Entry>,
    surroundings: Surroundings,
    env: Env,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub document: Arc<Document>,
    pub path: Option<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What a run starts from.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub message: String,
    pub inputs: serde_json::Map<String, serde_json::Value>,
    /// A chat's earlier turns.
    pub history: Vec<Message>,
    pub global: Record,
    /// Whether to record the detail that steps' logs show.
    pub detail: bool,
    pub rehearsal: Option<baton_engine::Rehearsal>,
    /// An IANA name such as `Australia/Sydney`. The workflow's own `timeZone` wins, and with neither it is UTC.
    pub time_zone: Option<String>,
}

impl Entry {
    fn read(file: SourceFile, env: &Env) -> Self {
        let mut document = match file.text {
            Ok(text) => read_document(&file.id, &text, env),
            Err(reason) => Document::unreadable(&file.id, "", Span::default(), reason),
        };
        let fault = |link: &Link| match &link.to {
            Linked::Schema(schema) => Some((link.span, reply_schema::compile(schema).err()?)),
            Linked::TimeZone(name) => Some((link.span, zone(name).err()?)),
            _ => None,
        };
        let faults: Vec<_> = document.facts.links.iter().filter_map(fault).collect();
        for (span, reason) in faults {
            document.reject(span, reason);
        }
        Self {
            document: Arc::new(document),
            path: file.path,
            diagnostics: Vec::new(),
        }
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

fn zone(name: &str) -> Result<jiff::tz::TimeZone, String> {
    baton_fx::time_zone(name)
        .ok_or_else(|| format!("`{name}` is not a time zone; give a name such as `Europe/Oslo`"))
}

/// A reason not to start that has no place in the file.
pub fn refusal(message: impl Into<String>) -> Diagnostic {
    let (severity, span) = (Severity::Error, Span::default());
    Diagnostic {
        severity,
        message: message.into(),
        line: 1,
        column: 1,
        span,
        action: None,
        hint: None,
        fix: None,
    }
}

impl Library {
    pub fn new(files: Vec<SourceFile>, policy: Policy, env: Env) -> Self {
        let surroundings = Surroundings {
            files: Vec::new(),
            policy,
            portable: false,
        };
        let mut library = Self {
            entries: Vec::new(),
            surroundings,
            env,
        };
        for file in files {
            let is_taken = library.entry(&file.id).is_some();
            let entry = match file
                .path
                .as_ref()
                .and_then(|path| path.extension())
                .filter(|_| is_taken)
            {
                None => Entry::read(file, &library.env),
                Some(extension) => {
                    let reason =
                        format!("another file has the id `{}`; rename one of them", file.id);
                    let id = format!("{}.{}", file.id, extension.to_string_lossy());
                    Entry::read(
                        SourceFile {
                            id,
                            text: Err(reason),
                            ..file
                        },
                        &library.env,
                    )
                }
            };
            library.entries.push(entry);
        }
        library.checked()
    }

    /// The library with this file added, in place of any that has its id.
    pub fn with_file(&self, file: SourceFile) -> Self {
        let mut library = self.clone();
        library.entries.retain(|entry| entry.document.id != file.id);
        library.entries.push(Entry::read(file, &self.env));
        library.checked()
    }

    /// Reads and checks a file as if it were in the library, without adding it.
    pub fn check_apart(&self, file: SourceFile) -> Entry {
        let entry = Entry::read(file, &self.env);
        Entry {
            diagnostics: entry.document.check(&self.surroundings),
            ..entry
        }
    }

    /// The library with each use of an extension to Microsoft's format as a problem.
    pub fn portable(mut self) -> Self {
        self.surroundings.portable = true;
        self.checked()
    }

    /// A file's problem blocks those that name it, so they are checked until no more are blocked.
    fn checked(mut self) -> Self {
        let core = FileFacts {
            id: CORE_AGENT.to_owned(),
            name: CORE_AGENT.to_owned(),
            kind: EntryKind::Prompt,
            problem: None,
            invokes: Vec::new(),
        };
        self.surroundings.files = self
            .entries
            .iter()
            .map(|entry| entry.document.file_facts(&[]))
            .chain([core])
            .collect();
        let (mut is_first, mut is_settled) = (true, false);
        while !is_settled {
            is_settled = true;
            for (place, entry) in self
                .entries
                .iter_mut()
                .enumerate()
                .filter(|(_, entry)| is_first || entry.names_other_files())
            {
                entry.diagnostics = entry.document.check(&self.surroundings);
                if self.surroundings.files[place].problem.is_none() && !entry.is_runnable() {
                    self.surroundings.files[place].problem = entry.first_problem();
                    is_settled = false;
                }
            }
            is_first = false;
        }
        self
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.document.id == id)
    }

    pub fn surroundings(&self) -> &Surroundings {
        &self.surroundings
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The file, and then every file that a run of it may use.
    pub fn closure<'a>(&'a self, root: &'a Entry) -> Vec<&'a Entry> {
        let (mut closure, mut seen) = (vec![root], BTreeSet::from([root.document.id.as_str()]));
        let mut place = 0;
        while let Some(document) = closure.get(place).map(|entry| &entry.document) {
            place += 1;
            let own = document
                .program()
                .into_iter()
                .flat_map(|program| program.agents.values());
            let mut ids: Vec<&str> = own
                .filter_map(|agent| {
                    if let OwnAgent::File(id) = agent {
                        Some(id.as_str())
                    } else {
                        None
                    }
                })
                .collect();
            for link in &document.facts.links {
                let files = match &link.to {
                    Linked::Agent(name) => self.surroundings.find(name, EntryKind::Prompt),
                    Linked::Workflow(name) => self.surroundings.find(name, EntryKind::Workflow),
                    Linked::AnyAgent => self
                        .surroundings
                        .files
                        .iter()
                        .filter(|file| file.kind == EntryKind::Prompt)
                        .collect(),
                    _ => Vec::new(),
                };
                ids.extend(files.into_iter().map(|file| file.id.as_str()));
            }
            closure.extend(
                ids.into_iter()
                    .filter(|id| seen.insert(id))
                    .filter_map(|id| self.entry(id))
                    .filter(|entry| entry.is_runnable()),
            );
        }
        closure
    }

    /// Whether a run of the file may call an agent.
    pub fn needs_model(&self, root: &Entry) -> bool {
        let links = self
            .closure(root)
            .into_iter()
            .flat_map(|entry| &entry.document.facts.links);
        links
            .into_iter()
            .any(|link| matches!(link.to, Linked::Agent(_) | Linked::AnyAgent))
    }

    /// A run that has not taken its first step, with the sources to rebuild it from; or the
    /// file's problems and every other reason why it cannot start.
    pub fn launch(&self, entry: &Entry, launch: Launch) -> Result<(Run, Bundle), Vec<Diagnostic>> {
        let refuse = |reasons: Vec<String>| {
            entry
                .diagnostics
                .iter()
                .cloned()
                .chain(reasons.into_iter().map(refusal))
                .collect::<Vec<_>>()
        };
        if !entry.is_runnable() {
            return Err(refuse(Vec::new()));
        }
        let (plan, bundle) = self.plan(entry).ok_or_else(|| {
            refuse(vec![format!(
                "`{}` is an agent, not a workflow",
                entry.document.id
            )])
        })?;
        let named = launch
            .inputs
            .iter()
            .map(|(name, json)| (name.as_str().into(), Value::from_json(json)))
            .collect();
        let time_zone = plan.root().time_zone.clone().or(launch.time_zone);
        let zone =
            zone(time_zone.as_deref().unwrap_or("UTC")).map_err(|reason| refuse(vec![reason]))?;
        let declared = &plan.root().inputs;
        let mut inputs = resolve_inputs(declared, &launch.message, named, &zone).map_err(refuse)?;
        let setup = Setup {
            message: take_out_secrets(&launch.message, declared, &mut inputs).into(),
            inputs,
            time_zone,
            history: launch.history,
            global: launch.global,
            env: env_record(&bundle.env),
            max_steps: self.surroundings.policy.max_steps,
            seed: fastrand::u64(..),
            detail: launch.detail,
            rehearsal: launch.rehearsal,
        };
        Ok((Run::new(Arc::new(plan), Arc::new(setup)), bundle))
    }

    pub fn plan(&self, entry: &Entry) -> Option<(Plan, Bundle)> {
        let documents: Vec<_> = self
            .closure(entry)
            .iter()
            .map(|entry| entry.document.clone())
            .collect();
        let files = documents
            .iter()
            .map(|document| (document.id.clone(), document.source.clone()))
            .collect();
        Some((
            Plan::new(documents)?,
            Bundle {
                files,
                env: self.env.clone(),
                earlier: Vec::new(),
            },
        ))
    }
}
