//! Which steps a draft adds, changes, moves and removes.

use std::collections::BTreeSet;

use baton_edit::EditableDocument;
use baton_lang::yaml::{Data, Node};
use baton_lang::{Action, ActionIx, Program, paired_steps};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The fields that hold steps, which count by themselves.
const LANES: [&str; 5] = ["actions", "then", "else", "elseActions", "onError"];

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    New,
    Changed,
    Moved,
}

pub struct Changes {
    /// For each step of the draft, in the order of the file.
    pub steps: Vec<Option<Change>>,
    /// The places of the old steps that are gone.
    pub removed: Vec<usize>,
    /// The top-level fields that differ, such as `agents`, which no diagram shows.
    pub settings: Vec<String>,
}

fn own_fields(node: &Node) -> String {
    match &node.data {
        Data::Scalar { text, .. } => format!("{text:?}"),
        Data::List(items) => format!("{:?}", Vec::from_iter(items.iter().map(own_fields))),
        Data::Map(entries) => {
            let own = entries.iter().filter(|entry| !LANES.contains(&&*entry.key));
            let own = own.map(|entry| format!("{}: {}, ", entry.key, own_fields(&entry.value)));
            format!("{{{}}}", String::from_iter(own))
        }
    }
}

fn fields(document: &EditableDocument, step: ActionIx) -> Option<String> {
    document.node(document.address(step)?).map(own_fields)
}

/// The step that holds this one, and which of its lanes does.
fn holder(program: &Program, step: ActionIx) -> Option<(ActionIx, usize)> {
    let lane = program[step].place.lane;
    let owner = program[lane].owner?;
    Some((
        owner,
        program[owner].lanes.iter().position(|own| *own == lane)?,
    ))
}

fn settings(document: &EditableDocument) -> BTreeSet<(String, String)> {
    let entries = document.node(&[]).and_then(Node::map).unwrap_or_default();
    let own = entries
        .iter()
        .filter(|entry| !["kind", "actions"].contains(&&*entry.key));
    own.map(|entry| (entry.key.to_string(), own_fields(&entry.value)))
        .collect()
}

pub fn between(old: &EditableDocument, new: &EditableDocument) -> Changes {
    let differing = &settings(old) ^ &settings(new);
    let mut settings = Vec::from_iter(differing.into_iter().map(|(name, _)| name));
    settings.dedup();
    let pairs = paired_steps(&old.document, &new.document);
    let mut earlier = vec![None; new.program.actions.len()];
    let mut removed = Vec::new();
    for (before, after) in pairs.iter().enumerate() {
        match after.map(|after| &mut earlier[after.0]) {
            Some(free @ None) => *free = Some(ActionIx(before)),
            _ => removed.push(before),
        }
    }
    let mark = |(step, _): (ActionIx, &Action)| {
        let Some(before) = earlier[step.0] else {
            return Some(Change::New);
        };
        let held = holder(&old.program, before).map(|(owner, lane)| (pairs[owner.0], lane));
        let holds = holder(&new.program, step).map(|(owner, lane)| (Some(owner), lane));
        match fields(old, before) == fields(new, step) {
            false => Some(Change::Changed),
            true => (held != holds).then_some(Change::Moved),
        }
    };
    let mut steps: Vec<_> = new.program.each_action().map(mark).collect();
    // Of those that are otherwise as they were, the fewest that explain the new order have moved.
    let kept = (0..steps.len()).filter(|step| steps[*step].is_none());
    let kept: Vec<_> = kept.collect();
    let mut old_order = kept.clone();
    old_order.sort_by_key(|step| earlier[*step]);
    for operation in capture_diff_slices(Algorithm::Myers, &old_order, &kept) {
        if !matches!(operation, DiffOp::Equal { .. }) {
            (kept[operation.new_range()].iter())
                .for_each(|step| steps[*step] = Some(Change::Moved));
        }
    }
    Changes {
        steps,
        removed,
        settings,
    }
}
