//! The ids that steps without an `id` have in the edited files of a rerun.

use std::collections::HashMap;

use baton_fx::Name;
use baton_lang::moved_ids;
use serde::{Deserialize, Serialize};

use crate::Plan;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    /// An invoked workflow's file id.
    pub workflow: Option<Name>,
    pub from: Name,
    /// Absent if no step can be told to be this one.
    pub to: Option<Name>,
}

pub(crate) struct Renames<'a>(HashMap<(Option<&'a str>, &'a str), Option<&'a Name>>);

impl<'a> Renames<'a> {
    pub fn new(renames: &'a [Rename]) -> Self {
        let entry = |one: &'a Rename| ((one.workflow.as_deref(), &*one.from), one.to.as_ref());
        Self(renames.iter().map(entry).collect())
    }

    pub fn apply(&self, workflow: Option<&str>, id: &Name) -> Option<Name> {
        let renamed = self.0.get(&(workflow, &**id));
        renamed.map_or(Some(id.clone()), |to| to.cloned())
    }
}

pub(crate) fn between(old: &Plan, new: &Plan) -> Vec<Rename> {
    let roots = old.documents().first().zip(new.documents().first());
    let roots = roots.map(|(old, new)| (None, &**old, &**new));
    let invoked = old.documents().iter().filter_map(|old| {
        Some((
            Some(Name::from(old.id.as_str())),
            &**old,
            new.workflow(&old.id)?,
        ))
    });
    let changed =
        (roots.into_iter().chain(invoked)).filter(|(_, old, new)| old.source != new.source);
    let mut renames = Vec::new();
    for (workflow, old, new) in changed {
        for (from, to) in moved_ids(old, new) {
            let workflow = workflow.clone();
            renames.push(Rename { workflow, from, to });
        }
    }
    renames
}
