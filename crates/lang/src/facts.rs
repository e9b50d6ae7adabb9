//! What reading a file finds out for the checker and the editor: who reads, writes and names what.

use std::ops::Range;

use baton_api::Span;
use baton_fx::Name;

use crate::yaml::Node;
use crate::{ActionIx, Path};

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    pub links: Vec<Link>,
    pub formulas: Vec<FormulaText>,
    pub(crate) texts: Vec<PlainText>,
    pub(crate) braced: Vec<Braced>,
    pub(crate) arguments: Vec<NamedValue>,
    pub(crate) cases: Vec<Case>,
}

/// A dotted name in a formula, as written.
#[derive(Debug, Clone)]
pub struct Read {
    pub action: Option<ActionIx>,
    pub names: Vec<Name>,
    pub span: Span,
    /// Whether it may be a column of a row.
    pub in_row_scope: bool,
}

#[derive(Debug, Clone)]
pub struct Write {
    pub action: ActionIx,
    pub path: Path,
    pub span: Span,
    pub kind: WriteKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteKind {
    Set,
    /// Set by the action on its own account, as a loop sets its item.
    Implicit,
    AppendRow,
    /// Any other edit of a table, which depends on the rows that it has.
    EditRows,
    /// Empties a whole namespace.
    Clear,
}

/// A mention of something outside the action.
#[derive(Debug, Clone)]
pub struct Link {
    pub action: Option<ActionIx>,
    pub span: Span,
    pub to: Linked,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Linked {
    Action(Name),
    Agent(String),
    /// An agent whose name a formula gives.
    AnyAgent,
    Workflow(String),
    Function(String),
    McpServer {
        label: String,
        url: String,
        tool: Option<String>,
    },
    Url(String),
    Connection(String),
    Knowledge(String),
    /// The address of a step that names a connection.
    ConnectionUrl {
        connection: String,
        url: String,
    },
    HttpMethod(String),
    Model(Vec<String>),
    MaxTurns(u64),
    /// Absent if it is no whole number.
    MaxSteps(Option<u64>),
    MaxCost,
    /// An agent's output schema, which only the server can compile.
    Schema(serde_json::Value),
    /// The name of a time zone, which only the server can look up.
    TimeZone(String),
    /// A kind or a key that only Baton reads.
    Extension(&'static str),
}

/// A formula that compiles, and the scalar that holds it.
#[derive(Debug, Clone)]
pub struct FormulaText {
    pub action: Option<ActionIx>,
    pub node: Node,
    /// Bytes of the scalar's text.
    pub range: Range<usize>,
}

impl FormulaText {
    pub fn text(&self) -> &str {
        &self.node.text().unwrap_or("")[self.range.clone()]
    }

    /// These bytes of the formula, as bytes of the scalar's text.
    pub fn in_scalar(&self, range: &Range<usize>) -> Range<usize> {
        range.start + self.range.start..range.end + self.range.start
    }
}

/// Text that is used as it stands, though something in it looks like a formula.
#[derive(Debug, Clone)]
pub(crate) struct PlainText {
    pub action: ActionIx,
    pub node: Node,
    pub is_template: bool,
}

/// A dotted name in a template's braces that is no variable, and so stays text.
#[derive(Debug, Clone)]
pub(crate) struct Braced {
    pub action: ActionIx,
    pub names: Vec<Name>,
    pub node: Node,
    /// With the braces.
    pub span: Span,
}

/// An argument of a tool, or an input of an invoked workflow.
#[derive(Debug, Clone)]
pub(crate) struct NamedValue {
    pub action: ActionIx,
    pub name: Name,
    pub name_span: Span,
    pub span: Span,
}

/// The value that one of a step's tests compares with.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub action: ActionIx,
    /// The test's position.
    pub index: usize,
    pub span: Span,
}
