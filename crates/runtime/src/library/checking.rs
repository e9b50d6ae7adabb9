//! Checking files against each other. A file's problem blocks those that name it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use baton_api::{CORE_AGENT, EntryKind};
use baton_fx::shape::ValueShape;
use baton_lang::{Agent, CheckContext, FileFacts, Linked};

use super::{Entry, Library};

/// For each id or name, the places of the files that mention it.
struct Mentions<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Mentions<'a> {
    fn new(entries: &'a [Entry]) -> Self {
        let mut places = HashMap::<_, Vec<usize>>::new();
        for (place, entry) in entries.iter().enumerate() {
            let linked = entry
                .document
                .facts
                .links
                .iter()
                .filter_map(|link| match &link.to {
                    Linked::Agent(name) | Linked::Workflow(name) => Some(name.as_str()),
                    _ => None,
                });
            // Agents that share a name are each told of the other.
            let own_name = entry.document.agent().map(|_| entry.document.name.as_str());
            for name in linked.chain(entry.own_agent_files()).chain(own_name) {
                places.entry(name).or_default().push(place);
            }
        }
        Self(places)
    }

    fn of(&self, entry: &Entry) -> impl Iterator<Item = usize> {
        let names = [&entry.document.id, &entry.document.name];
        let places = names.map(|name| self.0.get(name.as_str()));
        places.into_iter().flatten().flatten().copied()
    }
}

/// An order in which a workflow comes before those that invoke it, so that they know its outputs.
/// Workflows that invoke each other come last.
fn ranks(entries: &[Entry], dependents: &[Vec<usize>]) -> Vec<usize> {
    let callers = |place: usize| {
        let is_workflow = |place: usize| entries[place].document.program().is_some();
        (dependents[place].iter().copied())
            .filter(move |caller| *caller != place && is_workflow(place) && is_workflow(*caller))
    };
    let mut waits_for = vec![0; entries.len()];
    (0..entries.len())
        .flat_map(callers)
        .for_each(|caller| waits_for[caller] += 1);
    let mut ready: Vec<usize> = (0..entries.len())
        .filter(|place| waits_for[*place] == 0)
        .collect();
    let (mut ranks, mut rank) = (vec![usize::MAX; entries.len()], 0);
    while let Some(place) = ready.get(rank).copied() {
        (ranks[place], rank) = (rank, rank + 1);
        for caller in callers(place) {
            waits_for[caller] -= 1;
            ready.extend((waits_for[caller] == 0).then_some(caller));
        }
    }
    ranks
}

impl Library {
    /// `changed` has the places of the entries that have not been checked.
    pub(super) fn replace_entries(&self, mut entries: Vec<Entry>, changed: Vec<usize>) -> Self {
        // What an entry gave before holds until it is checked again.
        let facts = |entry: &Entry| {
            let mut facts = entry.document.file_facts(&[]);
            let mut known = self.check_context.files.called(&facts.id);
            if let Some((_, old)) = known.find(|(_, old)| old.id == facts.id)
                && facts.kind == EntryKind::Workflow
            {
                facts.signature.gives = old.signature.gives.clone();
            }
            FileFacts {
                problem: entry.first_problem(),
                ..facts
            }
        };
        let core = FileFacts {
            id: CORE_AGENT.to_owned(),
            name: CORE_AGENT.to_owned(),
            kind: EntryKind::Prompt,
            problem: None,
            invokes: Vec::new(),
            signature: Agent::core().signature,
        };
        let mut check_context = CheckContext {
            files: entries.iter().map(facts).chain([core]).collect(),
            policy: self.check_context.policy.clone(),
            portable: self.check_context.portable,
        };
        let mentions = Mentions::new(&entries);
        let affected = self.affected(&entries, &check_context, &mentions, changed);
        for place in &affected {
            check_context.files.set_problem(*place, None);
            if entries[*place].document.program().is_some() {
                check_context.files.set_outputs(*place, ValueShape::UNKNOWN);
            }
        }
        let dependents: Vec<Vec<usize>> = entries
            .iter()
            .map(|entry| mentions.of(entry).collect())
            .collect();
        let ranks = ranks(&entries, &dependents);
        let ranked = |place: &usize| (ranks[*place], *place);
        let mut unchecked: BTreeSet<_> = affected.iter().map(ranked).collect();
        while let Some((_, place)) = unchecked.pop_first() {
            let entry = &mut entries[place];
            let shapes = entry.document.shapes(&check_context);
            entry.diagnostics = entry.document.check_with(&check_context, &shapes);
            if entry.is_runnable() && entry.document.program().is_some() {
                check_context
                    .files
                    .set_outputs(place, shapes.outputs().clone());
            }
            if check_context.files[place].problem.is_none() && !entry.is_runnable() {
                check_context
                    .files
                    .set_problem(place, entry.first_problem());
                unchecked.extend(dependents[place].iter().map(ranked));
            }
        }
        // A caller may have looked for one of those by a name that it could not be known to have.
        for entry in entries
            .iter_mut()
            .filter(|entry| !entry.is_runnable() && entry.names_other_files())
        {
            entry.diagnostics = entry.document.check(&check_context);
        }
        Self {
            entries,
            check_context,
            env: self.env.clone(),
        }
    }

    /// The changed entries, and those that depend on them or on one that is gone, at any remove.
    fn affected(
        &self,
        entries: &[Entry],
        check_context: &CheckContext,
        mentions: &Mentions,
        mut pending: Vec<usize>,
    ) -> BTreeSet<usize> {
        let is_gone = |old: &&Entry| {
            let mut now = check_context
                .files
                .called(&old.document.id)
                .filter_map(|(place, _)| entries.get(place));
            !now.any(|entry| Arc::ptr_eq(&entry.document, &old.document))
        };
        pending.extend(
            self.entries
                .iter()
                .filter(is_gone)
                .flat_map(|old| mentions.of(old)),
        );
        let mut affected = BTreeSet::new();
        while let Some(place) = pending.pop() {
            if affected.insert(place) {
                pending.extend(mentions.of(&entries[place]));
            }
        }
        affected
    }
}
