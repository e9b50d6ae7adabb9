//! Finding steps that have no `id` again in an edited file. Their ids count positions, so an
//! insertion passes each on to another step.

use std::collections::{HashMap, HashSet};

use baton_fx::Name;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::{Action, ActionIx, Document, LaneIx, Program};

/// Past this, changed neighbours are not compared, as each is with every other.
const MOST_PAIRS: usize = 2500;
const LEAST_LIKENESS: f64 = 0.5;

/// Each generated id of `old` that means another step in `new`, with the id that its step has
/// there, if it can be told.
pub fn moved_ids(old: &Document, new: &Document) -> Vec<(Name, Option<Name>)> {
    let Some((old, new)) = Version::of(old).zip(Version::of(new)) else {
        return Vec::new();
    };
    let moved = |(action, found): (&Action, Option<ActionIx>)| {
        let to = found.map(|found| new.program[found].id.clone());
        let has_moved = action.id_span.is_none() && to.as_ref() != Some(&action.id);
        has_moved.then(|| (action.id.clone(), to))
    };
    let pairs = old.program.actions.iter().zip(pair(old, new));
    pairs.filter_map(moved).collect()
}

/// For each step of `old`, the one that it has become in `new`, if that can be told.
pub fn paired_steps(old: &Document, new: &Document) -> Vec<Option<ActionIx>> {
    match (Version::of(old), Version::of(new)) {
        (Some(old), Some(new)) => pair(old, new),
        (old, _) => vec![None; old.map_or(0, |old| old.program.actions.len())],
    }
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
    pair_strays(old, new, &mut pairs);
    pairs
}

/// A step that has gone to another place is known by its words, if no other step that is left has them.
fn pair_strays(old: Version, new: Version, pairs: &mut [Option<ActionIx>]) {
    let taken: HashSet<ActionIx> = pairs.iter().flatten().copied().collect();
    let mut alike = HashMap::<String, [Vec<ActionIx>; 2]>::new();
    for (step, _) in (old.program.each_action()).filter(|(step, _)| pairs[step.0].is_none()) {
        alike.entry(old.words(step)).or_default()[0].push(step);
    }
    for (step, _) in (new.program.each_action()).filter(|(step, _)| !taken.contains(step)) {
        alike.entry(new.words(step)).or_default()[1].push(step);
    }
    for [olds, news] in alike.values() {
        if let ([before], [after]) = (&olds[..], &news[..]) {
            pairs[before.0] = Some(*after);
        }
    }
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
