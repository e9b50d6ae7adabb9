//! The canonical actions: all that the engine knows of the format.

use baton_fx::Name;

use crate::{Arguments, ColumnType, Expr, Path};

#[derive(Debug, Clone, Default)]
pub enum Op {
    /// Also stands in for an action that could not be read.
    #[default]
    Nothing,
    /// Each assignment sees the earlier ones.
    Set(Vec<(Path, Expr)>),
    /// Empties a namespace.
    Clear(Path),
    Parse {
        variable: Path,
        value: Expr,
        into: ValueType,
    },
    EditTable(Box<TableEdit>),
    /// Enters the lane of the first test that holds, or else the lane after the last test's.
    Choose {
        subject: Option<Expr>,
        tests: Vec<Test>,
    },
    Foreach(Box<Foreach>),
    Parallel {
        parallelism: usize,
    },
    Wait(WaitTime),
    Break,
    Continue,
    Goto(Name),
    End {
        /// Whether it also ends the other parallel branches, and the workflows that invoked this one.
        whole_run: bool,
    },
    Send(Expr),
    /// A kind that the checker need know nothing special of, by its name in the catalogue.
    Plain(&'static str, Arguments),
    Agent(Box<AgentCall>),
    Ask(Box<Ask>),
    Tool(Box<ToolUse>),
    Http(Box<HttpCall>),
    Invoke(Box<WorkflowCall>),
    ReadFile(Box<FileRead>),
    WriteFile(Box<FileWrite>),
    Search(Box<KnowledgeSearch>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ValueType {
    /// No conversion.
    Same,
    Text,
    Number,
    Boolean,
    Date,
    DateTime,
    Time,
    AnyJson,
    /// With fields, only those are kept.
    Record(Option<Vec<(Name, ValueType)>>),
    Table(Option<Vec<(Name, ValueType)>>),
}

#[derive(Debug, Clone)]
pub struct TableEdit {
    pub table: Path,
    pub operation: TableOperation,
    pub item: Option<Expr>,
    pub key: Option<Name>,
    pub index: Option<Expr>,
    pub result: Option<Path>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableOperation {
    Add,
    Remove,
    Update,
    AddOrUpdate,
    Clear,
    TakeFirst,
    TakeLast,
}

#[derive(Debug, Clone)]
pub enum Test {
    Condition(Expr),
    /// Equal to the action's subject.
    Matches(Expr),
    /// The minimal dialect's comparison of a `Local` or an input with text.
    TextEquals {
        name: Name,
        text: Name,
    },
}

#[derive(Debug, Clone)]
pub struct Foreach {
    pub source: Expr,
    pub item: Path,
    pub index: Option<Path>,
    /// How many passes run at once, in parallel mode.
    pub parallelism: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum WaitTime {
    For(Expr),
    Until(Expr),
}

#[derive(Debug, Clone)]
pub struct AgentCall {
    pub agent: Expr,
    pub conversation: Expr,
    pub messages: Option<Expr>,
    pub arguments: Option<Expr>,
    pub external_loop: Option<ExternalLoop>,
    pub auto_send: Expr,
    pub store_messages: Option<Path>,
    pub store_object: Option<Path>,
    pub store_text: Option<Path>,
}

#[derive(Debug, Clone)]
pub struct ExternalLoop {
    pub when: Expr,
    pub max_answers: u64,
}

#[derive(Debug, Clone)]
pub struct Ask {
    pub prompt: Expr,
    pub variable: Path,
    /// Each choice's value and label.
    pub choices: Vec<(Expr, Expr)>,
    pub allow_free_text: bool,
    pub default: Option<Expr>,
    pub entity: Option<Entity>,
    /// How many times to ask for an answer that the entity accepts.
    pub attempts: u64,
    pub on_invalid: Option<Expr>,
    pub on_absent: Option<Expr>,
    pub on_default: Option<Expr>,
    pub skip: Skip,
    pub joins_conversation: Expr,
    /// Passed to the client as they are.
    pub details: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    Text,
    Number,
    Boolean,
    Date,
    DateTime,
    /// An offset is ignored.
    DateTimeAsWritten,
    Duration,
    Email,
    Url,
    /// The first number in the answer, as text.
    Quantity,
    File,
}

/// When a question whose variable already has a value is not asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Never,
    FirstVisit,
    Always,
}

#[derive(Debug, Clone)]
pub struct ToolUse {
    /// Absent for a function.
    pub server: Option<McpAddress>,
    pub name: Expr,
    pub arguments: Expr,
    pub require_approval: Expr,
    pub conversation: Expr,
    pub auto_send: Expr,
    pub store_result: Option<Path>,
    pub store_messages: Option<Path>,
}

#[derive(Debug, Clone)]
pub struct McpAddress {
    pub label: Expr,
    pub url: Expr,
}

#[derive(Debug, Clone)]
pub struct HttpCall {
    pub connection: Option<String>,
    pub url: Expr,
    pub method: Expr,
    pub headers: Expr,
    pub query: Expr,
    pub body: HttpBody,
    pub timeout_ms: Expr,
    pub conversation: Expr,
    pub store_response: Option<Path>,
    pub store_headers: Option<Path>,
}

#[derive(Debug, Clone)]
pub enum HttpBody {
    None,
    Json(Expr),
    Raw { content: Expr, content_type: Expr },
}

#[derive(Debug, Clone)]
pub struct WorkflowCall {
    /// A file id or a name.
    pub workflow: String,
    pub inputs: Expr,
    pub auto_send: Expr,
    pub store_result: Option<Path>,
}

#[derive(Debug, Clone)]
pub struct FileRead {
    pub file: Expr,
    pub variable: Path,
    pub is_table: bool,
    pub sheet: Expr,
    pub columns: Vec<(Name, ColumnType)>,
}

#[derive(Debug, Clone)]
pub struct KnowledgeSearch {
    pub knowledge: String,
    pub query: Expr,
    pub limit: usize,
    pub variable: Path,
}

#[derive(Debug, Clone)]
pub struct FileWrite {
    pub name: Expr,
    pub content: Expr,
    pub variable: Option<Path>,
    pub auto_send: Expr,
}

impl Op {
    /// How many of its branches or passes run at once.
    pub fn parallelism(&self) -> usize {
        match self {
            Self::Parallel { parallelism } => *parallelism,
            Self::Foreach(each) => each.parallelism.unwrap_or(1),
            _ => 1,
        }
    }
}
