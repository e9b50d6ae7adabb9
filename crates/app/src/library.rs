//! The list of agents and workflows.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use baton_api::{CORE_AGENT, EntryKind, Graph, Library, LibraryEntry};
use baton_lang::{Agent, CheckContext};
use baton_runtime::Entry;

use crate::active_agent::ActiveAgent;
use crate::error::Result;
use crate::services::RunServices;
use crate::sources::{Sources, workflow};

pub struct Listing {
    pub(crate) active_agent: Arc<ActiveAgent>,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
}

impl Listing {
    /// The agents and workflows, each with its problems.
    pub async fn list(&self) -> Result<Library> {
        let (library, offline) = (self.sources.library(), self.services.offline);
        let mut users = HashMap::<&str, BTreeSet<&str>>::new();
        for user in library.entries() {
            for id in library.named_by(user) {
                users.entry(id).or_default().insert(&user.document.id);
            }
        }
        let listed = |entry: &Entry| {
            let (document, program) = (&entry.document, entry.document.program());
            let uses_stand_in = || self.services.uses_stand_in(&library, entry, false);
            LibraryEntry {
                id: document.id.clone(),
                kind: document.kind(),
                name: document.name.clone(),
                description: document.description.clone(),
                diagnostics: entry.diagnostics.clone(),
                inputs: program
                    .map(|program| program.inputs.clone())
                    .unwrap_or_default(),
                actions: program.map_or(0, |program| program.actions.len()),
                offline: program.map_or(offline, |_| uses_stand_in().unwrap_or(false)),
                used_by: (users.get(&*document.id).into_iter().flatten())
                    .map(ToString::to_string)
                    .collect(),
            }
        };
        let mut entries: Vec<LibraryEntry> = library.entries().iter().map(listed).collect();
        entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
        if library.entry(CORE_AGENT).is_none() {
            entries.insert(0, core_agent(offline));
        }
        Ok(Library {
            entries,
            active_agent: self.active_agent.id_in(&library).await?,
            model: self.services.default_model(),
            read_only: self.sources.writable().err().map(|why| why.to_string()),
        })
    }

    /// A workflow's steps, as its file is now.
    pub fn graph(&self, id: &str) -> Result<Graph> {
        Ok(workflow(&self.sources.library_for(id), id)?
            .document
            .graph())
    }

    /// What the checker needs to know beyond one file.
    pub fn check_context(&self) -> CheckContext {
        self.sources.library().check_context().clone()
    }
}

fn core_agent(offline: bool) -> LibraryEntry {
    let agent = Agent::core();
    LibraryEntry {
        id: agent.id,
        kind: EntryKind::Prompt,
        name: agent.name,
        description: agent.description,
        diagnostics: Vec::new(),
        inputs: Vec::new(),
        actions: 0,
        offline,
        used_by: Vec::new(),
    }
}
