//! Which steps a draft adds, changes, moves and removes.

use std::collections::BTreeSet;

use baton_edit::EditableDocument;
use baton_lang::ActionIx;
use baton_lang::yaml::{Data, Node};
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

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Step {
    /// Its id, if its author gave one, and its kind.
    name: [Option<String>; 2],
    fields: String,
    /// The fields that lead to its lane.
    lane: String,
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

fn steps(document: &EditableDocument) -> Vec<Step> {
    let step = |place| {
        let address = document
            .address(ActionIx(place))
            .map_or(&[][..], Vec::as_slice);
        let node = document.node(address);
        let names = address.iter().filter_map(|key| match key {
            baton_edit::Key::Name(name) => Some(name.as_str()),
            baton_edit::Key::At(_) => None,
        });
        Step {
            name: ["id", "kind"].map(|field| Some(node?.get(field)?.text()?.to_owned())),
            fields: node.map(own_fields).unwrap_or_default(),
            lane: names.collect(),
        }
    };
    (0..document.program.actions.len()).map(step).collect()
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
    let (old, new) = (steps(old), steps(new));
    let (mut marks, mut removed) = (vec![None; new.len()], Vec::new());
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if !matches!(operation, DiffOp::Equal { .. }) {
            removed.extend(operation.old_range());
            marks[operation.new_range()].fill(Some(Change::New));
        }
    }
    // A step that seems to come and one that seems to go may be the same.
    for change in [Change::Moved, Change::Changed] {
        let is_same = |old: &Step, new: &Step| match change {
            Change::Moved => old.fields == new.fields,
            _ => old.name == new.name,
        };
        for (mark, step) in marks.iter_mut().zip(&new) {
            let before = removed.iter().position(|&place| is_same(&old[place], step));
            if let Some(before) = before.filter(|_| *mark == Some(Change::New)) {
                removed.remove(before);
                *mark = Some(change);
            }
        }
    }
    Changes {
        steps: marks,
        removed,
        settings,
    }
}
