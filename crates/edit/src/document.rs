//! One state of the text, read, with the address of every step and lane.

use std::sync::Arc;

use baton_api::{Graph, LaneRole};
use baton_lang::catalogue::{self, Field};
use baton_lang::yaml::{self, Node, YamlError};
use baton_lang::{ActionIx, Document, LaneIx, Program};

use crate::lines::Lines;
use crate::patch::{Patched, patch};
use crate::tree::{item, node_at};
use crate::{Address, Key, Refusal, Tree, child};

pub struct EditableDocument {
    pub document: Document,
    pub program: Arc<Program>,
    pub(crate) root: Option<Node>,
    steps: Vec<Address>,
    lanes: Vec<Address>,
}

/// A changed text, and the step that the change is about.
#[derive(Debug, Clone)]
pub struct Edit {
    pub text: String,
    pub step: Option<Address>,
}

impl EditableDocument {
    pub fn read(id: &str, text: &str) -> Self {
        Self::of_yaml(id, text, yaml::parse(text))
    }

    pub(crate) fn of_yaml(id: &str, text: &str, parsed: Result<Node, YamlError>) -> Self {
        let document = Document::of_yaml(id, text, &parsed, &|formula| Ok(formula.source().into()));
        let program = document.program().cloned().unwrap_or_default();
        let mut draft = Self {
            steps: vec![Vec::new(); program.actions.len()],
            lanes: vec![Vec::new(); program.lanes.len().max(1)],
            root: parsed.ok(),
            document,
            program,
        };
        draft.survey(
            Program::TOP,
            draft.spelled(&[], catalogue::WORKFLOW, "actions"),
        );
        draft
    }

    /// The address of a field, by the spelling that the file uses for it.
    fn spelled(&self, base: &[Key], fields: &'static [Field], key: &'static str) -> Address {
        let is_written = |spelling: &&str| self.node(&child(base, spelling)).is_some();
        let field = fields.iter().find(|field| field.key == key);
        let found = field.and_then(|field| Some(field.find(self.node(base)?, &[])?.0));
        child(
            base,
            found
                .or_else(|| field?.spellings().find(is_written))
                .unwrap_or(key),
        )
    }

    fn survey(&mut self, lane: LaneIx, address: Address) {
        let program = self.program.clone();
        for (index, step) in program
            .lanes
            .get(lane.0)
            .iter()
            .flat_map(|lane| &lane.actions)
            .enumerate()
        {
            let (base, action) = (item(&address, index), &program[*step]);
            let fields = action.kind.map_or(&[][..], |kind| kind.fields);
            for (position, inner) in action.lanes.iter().enumerate() {
                let row = |list| child(&item(&child(&base, list), position), "actions");
                let is_if = program[action.lanes[0]].role == LaneRole::Then;
                let inner_address = match program[*inner].role {
                    LaneRole::Then => self.spelled(&base, fields, "then"),
                    LaneRole::Else if is_if => child(&base, "else"),
                    LaneRole::Else => self.spelled(&base, fields, "elseActions"),
                    LaneRole::Body => child(&base, "actions"),
                    LaneRole::OnError => child(&base, "onError"),
                    LaneRole::Branch => row("branches"),
                    LaneRole::Case if self.node(&child(&base, "conditions")).is_some() => {
                        row("conditions")
                    }
                    LaneRole::Case => row("cases"),
                };
                self.survey(*inner, inner_address);
            }
            self.steps[step.0] = base;
        }
        self.lanes[lane.0] = address;
    }

    pub fn text(&self) -> &str {
        &self.document.source
    }

    pub fn node(&self, address: &[Key]) -> Option<&Node> {
        node_at(self.root.as_ref()?, address)
    }

    pub fn address(&self, step: ActionIx) -> Option<&Address> {
        self.steps.get(step.0)
    }

    pub fn lane_address(&self, lane: LaneIx) -> Option<&Address> {
        self.lanes.get(lane.0)
    }

    pub fn step(&self, address: &[Key]) -> Option<ActionIx> {
        self.steps
            .iter()
            .position(|own| own == address)
            .map(ActionIx)
    }

    /// The innermost step on the line that holds this byte.
    pub fn step_on_line(&self, offset: usize) -> Option<ActionIx> {
        let lines = Lines(self.text());
        let offset = self.text().floor_char_boundary(offset);
        let (start, end) = (lines.line_start(offset), lines.line_end(offset));
        let holds =
            |action: &baton_lang::Action| action.span.start <= end && start < action.span.end;
        self.program.actions.iter().rposition(holds).map(ActionIx)
    }

    /// The graph, and the id of each step in it. A repeated id is made unique.
    pub fn graph(&self) -> (Graph, Vec<String>) {
        fn number(
            nodes: &mut [baton_api::Node],
            ids: &mut Vec<String>,
            seen: &mut std::collections::HashSet<String>,
        ) {
            for node in nodes {
                while !seen.insert(node.id.clone()) {
                    node.id = format!("{} ({})", node.id, ids.len());
                }
                ids.push(node.id.clone());
                node.lanes
                    .iter_mut()
                    .for_each(|lane| number(&mut lane.nodes, ids, seen));
            }
        }
        let (mut graph, mut ids) = (self.document.graph(), Vec::new());
        number(&mut graph.nodes, &mut ids, &mut Default::default());
        (graph, ids)
    }

    /// The text after `change`, which gives `None` if the file lacks the shape that it needs.
    pub(crate) fn change(
        &self,
        change: impl FnOnce(&mut Tree) -> Option<()>,
    ) -> Result<String, Refusal> {
        Ok(self.patched(change)?.text)
    }

    pub(crate) fn patched(
        &self,
        change: impl FnOnce(&mut Tree) -> Option<()>,
    ) -> Result<Patched, Refusal> {
        if self.document.is_export {
            return Err(
                "This file is an export of Foundry's, so it is changed as YAML only.".to_owned(),
            );
        }
        let root = self
            .root
            .as_ref()
            .ok_or("The text is not valid YAML. Mend it in the YAML pane first.")?;
        let mut tree = Tree::of(root);
        change(&mut tree)
            .ok_or("This part of the file has an unexpected shape. Change it in the YAML pane.")?;
        patch(self.text(), root, &tree)
    }

    /// The list item at this address, ready to be put elsewhere with its comments.
    pub(crate) fn lifted(&self, address: &[Key]) -> Option<Tree> {
        let written = Lines(self.text()).written(self.root.as_ref()?, address);
        Some(Tree {
            written,
            ..Tree::of(self.node(address)?)
        })
    }
}
