//! Namespaces, and the paths that actions write to.

use std::fmt;
use std::sync::Arc;

use baton_fx::Name;
use serde::{Deserialize, Serialize};

use crate::limits;

/// The canonical names of the built-in namespaces.
pub mod namespace {
    pub const LOCAL: &str = "Local";
    pub const GLOBAL: &str = "Global";
    pub const INPUTS: &str = "Workflow.Inputs";
    pub const OUTPUTS: &str = "Workflow.Outputs";
    pub const SYSTEM: &str = "System";
    pub const AGENT: &str = "Agent";
    pub const CONVERSATION: &str = "Conversation";
    pub const ENV: &str = "Env";
    /// Holds only `Inputs` and `Outputs`.
    pub const WORKFLOW: &str = "Workflow";

    /// Each way that a built-in namespace's path may start.
    pub const ROOTS: [&str; 10] = [
        LOCAL,
        "Topic",
        GLOBAL,
        WORKFLOW,
        "workflow",
        "inputs",
        SYSTEM,
        AGENT,
        CONVERSATION,
        ENV,
    ];

    /// The built-in namespace that a path starts with, and how many segments spell it.
    pub fn of(path: &[impl AsRef<str>]) -> Option<(&'static str, usize)> {
        Some(match path.first()?.as_ref() {
            LOCAL | "Topic" => (LOCAL, 1),
            GLOBAL => (GLOBAL, 1),
            "inputs" => (INPUTS, 1),
            SYSTEM => (SYSTEM, 1),
            AGENT => (AGENT, 1),
            CONVERSATION => (CONVERSATION, 1),
            ENV => (ENV, 1),
            WORKFLOW | "workflow" => match path.get(1).map(AsRef::as_ref) {
                Some("Inputs" | "inputs") => (INPUTS, 2),
                Some("Outputs" | "outputs") => (OUTPUTS, 2),
                _ => (WORKFLOW, 1),
            },
            _ => return None,
        })
    }
}

/// A namespace by its canonical name, and then the names inside it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path(Arc<[Name]>);

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("`={0}` is a formula, but a variable's name is needed here: write `{0}`")]
    Formula(String),
    #[error("the variable path `{0}` has an empty name in it")]
    EmptyName(String),
    #[error("a variable path has a limit of {} names", limits::PATH_SEGMENTS)]
    TooLong,
    #[error("`{0}` is a namespace, not a variable: add a name, as in `Local.total`")]
    Namespace(String),
    #[error("`{0}` does not exist: `Workflow` holds only `Inputs` and `Outputs`")]
    NotInWorkflow(String),
    #[error("`{0}` cannot be written, as `{1}` is read-only")]
    ReadOnly(String, &'static str),
}

impl Path {
    pub fn new(namespace: &str, names: &[impl AsRef<str>]) -> Self {
        let names = names.iter().map(|name| name.as_ref().into());
        Self([namespace.into()].into_iter().chain(names).collect())
    }

    pub fn local(name: &str) -> Self {
        Self::new(namespace::LOCAL, &[name])
    }

    /// A namespace itself.
    pub fn whole(namespace: &str) -> Self {
        Self([namespace.into()].into())
    }

    /// Reads a path that an author wants to write to, or says why it cannot be written.
    pub fn parse(written: &str) -> Result<Self, PathError> {
        let text = written.trim();
        let text = text.strip_prefix("init:").unwrap_or(text);
        if let Some(rest) = text.strip_prefix('=') {
            return Err(PathError::Formula(rest.to_owned()));
        }
        let names: Vec<&str> = text
            .split('.')
            .map(|name| name.trim().trim_matches('\''))
            .collect();
        if names.contains(&"") {
            return Err(PathError::EmptyName(text.to_owned()));
        }
        if names.len() > limits::PATH_SEGMENTS {
            return Err(PathError::TooLong);
        }
        match namespace::of(&names) {
            Some((_, used)) if used == names.len() => Err(PathError::Namespace(text.to_owned())),
            Some((space @ (namespace::LOCAL | namespace::GLOBAL | namespace::OUTPUTS), used)) => {
                Ok(Self::new(space, &names[used..]))
            }
            Some((namespace::WORKFLOW, _)) => Err(PathError::NotInWorkflow(text.to_owned())),
            Some((space, _)) => Err(PathError::ReadOnly(text.to_owned(), space)),
            None if names.len() == 1 => Ok(Self::local(names[0])),
            None => Ok(Self::new(names[0], &names[1..])),
        }
    }

    pub fn segments(&self) -> &[Name] {
        &self.0
    }

    pub fn namespace(&self) -> &str {
        self.0.first().map_or("", |name| name)
    }

    /// Whether one of the two paths is, or lies inside, the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.0.iter().zip(other.0.iter()).all(|(a, b)| a == b)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}
