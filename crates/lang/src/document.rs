//! One file, as far as it could be read.

use std::sync::Arc;

use baton_api::{Diagnostic, EntryKind, Graph};
use baton_fx::{Formula, Value};

use crate::problems::Problems;
use crate::read::Reader;
use crate::yaml::{self, Node, YamlError};
use crate::{
    Agent, CheckContext, Facts, FileFacts, Linked, Names, Program, Shapes, Signature, check,
    foundry, graph,
};

#[derive(Debug, Clone)]
pub struct Document {
    /// The file's path in the agents folder, without its extension.
    pub id: String,
    pub source: Arc<str>,
    pub name: String,
    pub description: String,
    pub content: Content,
    pub facts: Facts,
    /// Whether the text is YAML at all.
    pub parsed: bool,
    /// Whether it is an export of Foundry's, whose parts are not where forms would look for them.
    pub is_export: bool,
    pub(crate) problems: Problems,
}

#[derive(Debug, Clone)]
pub enum Content {
    Workflow(Arc<Program>),
    Agent(Arc<Agent>),
}

/// Works out a formula in an agent's file, where only `Env` is in scope. It is handed in so that a
/// checker in the browser need not carry the evaluator.
pub type Evaluate<'a> = &'a dyn Fn(&Formula) -> Result<Value, String>;

impl Document {
    pub fn read(id: &str, source: &str, evaluate: Evaluate<'_>) -> Self {
        Self::of_yaml(id, source, &yaml::parse(source), evaluate)
    }

    /// As [`read`](Self::read), for a caller that has parsed `source` already.
    pub fn of_yaml(
        id: &str,
        source: &str,
        parsed: &Result<Node, YamlError>,
        evaluate: Evaluate<'_>,
    ) -> Self {
        let root = match parsed {
            Ok(root) => root,
            Err(error) => return Self::unreadable(id, source, error.span, error.message.clone()),
        };
        let mut problems = Problems::default();
        let definition = foundry::definition(root);
        let unwrapped = definition.map(|found| foundry::unwrap(root, found, source, &mut problems));
        let is_export = unwrapped.is_some();
        let Some(root) = unwrapped.as_ref().map_or(Some(root), Option::as_ref) else {
            return Self {
                is_export,
                ..Self::with_only(id, source, problems)
            };
        };
        let new_reader = |names| {
            let mut reader = Reader::new(id, source, names, evaluate);
            reader.problems = problems.clone();
            reader
        };
        let mut reader = new_reader(Names::default());
        let mut content = reader.document(root);
        // Whether `{name}` is a hole depends on writes that may come later in the file.
        if let Some(names) = reader.names_that_change_templates(&content) {
            reader = new_reader(names);
            content = reader.document(root);
        }
        let label = |key| {
            root.get(key)
                .and_then(Node::text)
                .filter(|text| !text.is_empty())
        };
        let (name, description) = match &content {
            Content::Agent(agent) => (agent.name.as_str(), agent.description.as_str()),
            Content::Workflow(_) => (
                label("name").or(label("displayName")).unwrap_or(stem(id)),
                label("description").unwrap_or(""),
            ),
        };
        Self {
            id: id.to_owned(),
            source: source.into(),
            name: name.to_owned(),
            description: description.trim().to_owned(),
            content,
            facts: reader.facts,
            parsed: true,
            is_export,
            problems: reader.problems,
        }
    }

    /// A file that cannot be read, with the reason as its one problem.
    pub fn unreadable(id: &str, source: &str, span: baton_api::Span, reason: String) -> Self {
        let mut problems = Problems::default();
        problems.error(span, reason).about(baton_api::Topic::Yaml);
        Self::with_only(id, source, problems)
    }

    /// Its kind and name are made out from its lines, so that a file which names it finds it.
    fn with_only(id: &str, source: &str, problems: Problems) -> Self {
        let lines = || source.split(['\u{feff}', '\r', '\n']);
        let top_level = |key| {
            let value = lines().find_map(|line| line.strip_prefix(key))?;
            Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
                .filter(|text| !text.is_empty())
        };
        let is_agent = match top_level("kind:") {
            Some(kind) => ["Prompt", "Agent"]
                .iter()
                .any(|word| word.eq_ignore_ascii_case(kind)),
            None => lines().any(|line| {
                ["instructions:", "  instructions:"]
                    .iter()
                    .any(|key| line.starts_with(key))
            }),
        };
        let content = match is_agent {
            true => Content::Agent(Arc::new(Agent {
                id: id.to_owned(),
                ..Agent::default()
            })),
            false => Content::Workflow(Arc::default()),
        };
        Self {
            id: id.to_owned(),
            source: source.into(),
            name: top_level("name:").unwrap_or(stem(id)).to_owned(),
            description: String::new(),
            content,
            facts: Facts::default(),
            parsed: false,
            is_export: false,
            problems,
        }
    }

    /// Adds a blocking problem that only the server can find.
    pub fn reject(&mut self, span: baton_api::Span, reason: String) {
        self.problems.action = None;
        self.problems.error(span, reason);
    }

    /// Every problem, in the order of the file.
    pub fn check(&self, check_context: &CheckContext) -> Vec<Diagnostic> {
        self.check_with(check_context, &self.shapes(check_context))
    }

    /// What each variable may hold at each step.
    pub fn shapes(&self, check_context: &CheckContext) -> Shapes {
        Shapes::of(self, check_context)
    }

    /// As [`check`](Self::check), for a caller that has the shapes already.
    pub fn check_with(&self, check_context: &CheckContext, shapes: &Shapes) -> Vec<Diagnostic> {
        let mut problems = self.problems.clone();
        check::all(self, check_context, shapes, &mut problems);
        problems.into_diagnostics(&self.source, |action| {
            Some(self.program()?[action].id.to_string())
        })
    }

    pub fn kind(&self) -> EntryKind {
        match self.content {
            Content::Workflow(_) => EntryKind::Workflow,
            Content::Agent(_) => EntryKind::Prompt,
        }
    }

    pub fn program(&self) -> Option<&Arc<Program>> {
        match &self.content {
            Content::Workflow(program) => Some(program),
            Content::Agent(_) => None,
        }
    }

    pub fn agent(&self) -> Option<&Arc<Agent>> {
        match &self.content {
            Content::Agent(agent) => Some(agent),
            Content::Workflow(_) => None,
        }
    }

    pub fn graph(&self) -> Graph {
        self.program()
            .map(|program| graph::of(program))
            .unwrap_or_default()
    }

    /// What other files' checks need to know of this one, given its own diagnostics.
    pub fn file_facts(&self, diagnostics: &[Diagnostic]) -> FileFacts {
        let invoked = |link: &crate::Link| match &link.to {
            Linked::Workflow(name) => Some(name.clone()),
            _ => None,
        };
        FileFacts {
            id: self.id.clone(),
            name: self.name.clone(),
            kind: self.kind(),
            problem: diagnostics
                .iter()
                .find(|found| found.is_blocking())
                .map(|found| found.message.clone()),
            invokes: self.facts.links.iter().filter_map(invoked).collect(),
            signature: match &self.content {
                Content::Agent(agent) => agent.signature.clone(),
                Content::Workflow(program) => Signature::of_workflow(program, &self.facts),
            },
        }
    }
}

pub(crate) fn stem(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}
