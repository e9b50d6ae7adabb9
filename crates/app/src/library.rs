//! The list of agents and workflows.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use baton_api::{CORE_AGENT, EntryKind, Graph, Library, LibraryEntry, LiveRelease};
use baton_lang::{Agent, CheckContext};
use baton_runtime::Entry;
use baton_store::Store;

use crate::access::{Author, Member, is_author, is_open_to, names_of, workflow_for};
use crate::active_agent::ActiveAgent;
use crate::error::Result;
use crate::identity::Who;
use crate::services::RunServices;
use crate::sources::Sources;

pub struct Listing {
    pub(crate) store: Store,
    pub(crate) active_agent: Arc<ActiveAgent>,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
}

impl Listing {
    /// The agents and workflows, each with its problems.
    pub async fn list(&self, member: &Member) -> Result<Library> {
        let live = self.sources.live_library(self.sources.library()).await?;
        let (library, offline) = (&*live.folder, self.services.offline);
        let mut users = HashMap::<&str, BTreeSet<&str>>::new();
        for user in library.entries() {
            for id in library.named_by(user) {
                users.entry(id).or_default().insert(&user.document.id);
            }
        }
        let is_author = is_author(member);
        let listed = |(entry, own, release): (&Entry, &baton_runtime::Library, Option<u32>)| {
            let (document, program) = (&entry.document, entry.document.program());
            let uses_stand_in = || self.services.uses_stand_in(own, entry, false);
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
                triggers: program.map(|own| own.trigger_labels()).unwrap_or_default(),
                release: release.map(|number| LiveRelease {
                    number,
                    has_changes: is_author
                        && (library.entry(&document.id))
                            .is_some_and(|draft| differs(library.closure(draft), own)),
                }),
            }
        };
        let active_agent = self.active_agent.id_in(library).await?;
        let is_usable = |(entry, ..): &(&Entry, _, _)| {
            is_author
                || entry.document.id == active_agent
                || entry.is_runnable() && is_open_to(member, entry)
        };
        let mut entries: Vec<LibraryEntry> = live.entries().filter(is_usable).map(listed).collect();
        for entry in entries.iter_mut().filter(|_| !is_author) {
            (entry.diagnostics, entry.used_by, entry.triggers) = Default::default();
            // An empty default still tells the form that the input may be left out.
            let secrets = entry.inputs.iter_mut().filter(|input| input.secret);
            for default in secrets.filter_map(|input| input.default.as_mut()) {
                *default = "".into();
            }
        }
        entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
        if library.entry(CORE_AGENT).is_none() && (is_author || active_agent == CORE_AGENT) {
            entries.insert(0, core_agent(offline));
        }
        Ok(Library {
            entries,
            active_agent,
            model: self.services.default_model(),
            models: self.services.model_names(),
            read_only: (is_author.then(|| self.sources.writable().err()).flatten())
                .map(|why| why.to_string()),
        })
    }

    /// A workflow's steps, as it would run now.
    pub async fn graph(&self, member: &Member, id: &str) -> Result<Graph> {
        let library = self.sources.live(id).await?.library;
        let document = &workflow_for(member, &library, id)?.document;
        Ok(if is_author(member) {
            document.graph()
        } else {
            document.outline()
        })
    }

    /// What the checker needs to know beyond one file.
    pub async fn check_context(&self, _: &Author) -> Result<CheckContext> {
        let users = self.store.users().await?;
        let mut context = self.sources.library().check_context().clone();
        // With no accounts, the one who uses the server answers everything.
        if !users.is_empty() {
            let enabled = users.into_iter().filter(|user| !user.disabled);
            let names = enabled.flat_map(|user| names_of(&Who::Person(user.into()).into()));
            context.policy.assignees = Some(names.collect());
        }
        Ok(context)
    }
}

fn differs(draft: Vec<&Entry>, release: &baton_runtime::Library) -> bool {
    let is_pinned = |Entry { document, .. }: &&Entry| {
        (release.entry(&document.id))
            .is_some_and(|pinned| pinned.document.source == document.source)
    };
    draft.len() != release.entries().len() || !draft.iter().all(is_pinned)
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
        triggers: Vec::new(),
        release: None,
    }
}
