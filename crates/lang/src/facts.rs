//! What reading a file finds out for the checker and the editor: who reads, writes and names what.

use baton_api::Span;
use baton_fx::Name;

use crate::{ActionIx, Path};

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    pub links: Vec<Link>,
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
    Model(Vec<String>),
    MaxTurns(u64),
    /// An agent's output schema, which only the server can compile.
    Schema(serde_json::Value),
    /// The name of a time zone, which only the server can look up.
    TimeZone(String),
    /// A kind or a key that only Baton reads.
    Extension(&'static str),
}
