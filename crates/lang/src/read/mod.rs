//! From the YAML tree to a program. Every spelling is resolved here, and nowhere later.

mod actions;
mod arguments;
mod calls;
mod control;
mod fields;
mod files;
mod knowledge;
mod minimal;
mod people;
mod templates;
mod triggers;
mod values;
mod variables;
mod wait;
mod workflow;

use std::sync::Arc;

use baton_api::Span;
use baton_fx::Name;

use crate::problems::Problems;
use crate::yaml::Node;
use crate::{Content, Evaluate, Facts, Link, Linked, Names, Program};

pub(crate) use fields::Fields;

pub(crate) struct Reader<'a> {
    pub id: &'a str,
    pub source: &'a str,
    pub evaluate: Evaluate<'a>,
    pub problems: Problems,
    pub facts: Facts,
    program: Program,
    /// The names that the file writes, if an earlier reading found them.
    known: Names,
    /// Names in braces that were left as text because nothing was known to write them.
    doubtful: Vec<Name>,
    too_many_actions: bool,
}

impl<'a> Reader<'a> {
    pub fn new(id: &'a str, source: &'a str, known: Names, evaluate: Evaluate<'a>) -> Self {
        Self {
            id,
            source,
            evaluate,
            problems: Problems::default(),
            facts: Facts::default(),
            program: Program::default(),
            known,
            doubtful: Vec::new(),
            too_many_actions: false,
        }
    }

    pub fn document(&mut self, root: &Node) -> Content {
        let has = |key| root.entry(key).is_some();
        let kind = root.get("kind");
        let is = |name: &str| {
            kind.and_then(Node::text)
                .is_some_and(|kind| kind.eq_ignore_ascii_case(name))
        };
        let is_workflow = is("Workflow") || has("actions") || has("trigger");
        if is("Prompt") || is("Agent") || !is_workflow && has("instructions") {
            self.check_document_kind(root);
            return Content::Agent(Arc::new(self.agent(self.id, root)));
        }
        let start = Span {
            start: root.span.start,
            end: root.span.start,
        };
        if root.map().is_none() {
            let what = if root.is_null() {
                "is empty"
            } else {
                "is not a mapping of keys to values"
            };
            self.problems.error(
                start,
                format!("the file {what}; a workflow needs `actions`"),
            );
        } else if is_workflow {
            self.workflow(root);
        } else if kind.is_none() {
            self.problems.error(start, "this file has no `kind`, and neither a workflow's `actions` nor an agent's `instructions`");
        }
        self.check_document_kind(root);
        Content::Workflow(Arc::new(std::mem::take(&mut self.program)))
    }

    fn check_document_kind(&mut self, root: &Node) {
        if let Some(kind) = root.get("kind") {
            self.word_among(kind, "kind", &["Workflow", "Prompt", "Agent"]);
        }
    }

    pub fn names_that_change_templates(&self, content: &Content) -> Option<Names> {
        let Content::Workflow(program) = content else {
            return None;
        };
        self.doubtful
            .iter()
            .any(|name| program.names.has(name))
            .then(|| program.names.clone())
    }

    pub fn link(&mut self, span: Span, to: Linked) {
        self.facts.links.push(Link {
            action: self.problems.action,
            span,
            to,
        });
    }
}
