//! Finding steps that have no `id` again in an edited file. Their ids count positions, so an
//! insertion passes each on to another step.

use std::collections::HashMap;

use baton_fx::Name;
use baton_lang::{ActionIx, Document, LaneIx, Program};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Plan;

/// Past this, changed neighbours are not compared, as each is with every other.
const MOST_PAIRS: usize = 2500;
const LEAST_LIKENESS: f64 = 0.5;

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
        let Some((old, new)) = Version::of(old).zip(Version::of(new)) else {
            continue;
        };
        for (action, found) in old.program.actions.iter().zip(pair(old, new)) {
            let to = found.map(|found| new.program[found].id.clone());
            if action.id_span.is_none() && to.as_ref() != Some(&action.id) {
                let (workflow, from) = (workflow.clone(), action.id.clone());
                renames.push(Rename { workflow, from, to });
            }
        }
    }
    renames
}

#[derive(Clone, Copy)]
struct Version<'a> {
    program: &'a Program,
    source: &'a str,
}

impl<'a> Version<'a> {
    fn of(document: &'a Document) -> Option<Self> {
        let (program, source) = (document.program()?, &document.source);
        Some(Self { program, source })
    }

    fn words(self, action: ActionIx) -> String {
        let span = self.program[action].span;
        let text = self.source.get(span.start..span.end).unwrap_or("");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// What makes each of a lane's steps the same step.
    fn identities(self, lane: LaneIx) -> Vec<String> {
        let identity = |action: &ActionIx| match self.program[*action].id_span {
            Some(_) => self.program[*action].id.to_string(),
            None => self.words(*action),
        };
        self.program[lane].actions.iter().map(identity).collect()
    }
}

/// For each old step, the new one that it has become.
fn pair(old: Version, new: Version) -> Vec<Option<ActionIx>> {
    let mut pairs = vec![None; old.program.actions.len()];
    if !old.program.lanes.is_empty() && !new.program.lanes.is_empty() {
        pair_lanes((old, Program::TOP), (new, Program::TOP), &mut pairs);
    }
    // A container comes before its children.
    for (index, action) in old.program.each_action() {
        if action.id_span.is_some() {
            let place = new.program.targets.get(&action.id);
            pairs[index.0] = place.and_then(|place| new.program.action_at(*place));
        }
        let Some(found) = pairs[index.0] else {
            continue;
        };
        let lanes = &new.program[found].lanes;
        for (position, lane) in action.lanes.iter().enumerate() {
            let is_alike = |other: &&LaneIx| {
                let (a, b) = (&old.program[*lane], &new.program[**other]);
                a.role == b.role && a.label == b.label
            };
            let in_place = lanes.get(position);
            let other = (in_place.filter(is_alike))
                .or_else(|| lanes.iter().find(is_alike))
                .or(in_place.filter(|_| lanes.len() == action.lanes.len()));
            if let Some(other) = other {
                pair_lanes((old, *lane), (new, *other), &mut pairs);
            }
        }
    }
    pairs
}

fn pair_lanes(
    (old, old_lane): (Version, LaneIx),
    (new, new_lane): (Version, LaneIx),
    pairs: &mut [Option<ActionIx>],
) {
    let (before, after) = (old.identities(old_lane), new.identities(new_lane));
    for change in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let olds = &old.program[old_lane].actions[change.old_range()];
        let news = &new.program[new_lane].actions[change.new_range()];
        if change.tag() == DiffTag::Equal {
            (olds.iter().zip(news)).for_each(|(a, b)| pairs[a.0] = Some(*b));
        } else if olds.len() * news.len() <= MOST_PAIRS {
            for a in olds {
                let back = |b: &ActionIx| closest((new, *b), (old, olds)) == Some(*a);
                pairs[a.0] = closest((old, *a), (new, news)).filter(back);
            }
        }
    }
}

/// The only one of the same kind, or else the one that is clearly the most alike.
fn closest(
    (own, action): (Version, ActionIx),
    (other, among): (Version, &[ActionIx]),
) -> Option<ActionIx> {
    let kind =
        |version: Version, action: ActionIx| version.program[action].kind.map(|kind| kind.name);
    let words = own.words(action);
    let mut scores: Vec<_> = (among.iter())
        .filter(|one| kind(other, **one) == kind(own, action))
        .map(|one| (strsim::sorensen_dice(&words, &other.words(*one)), *one))
        .collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    match scores[..] {
        [(_, only)] => Some(only),
        [(best, found), (second, _), ..] if best > second.max(LEAST_LIKENESS) => Some(found),
        _ => None,
    }
}
