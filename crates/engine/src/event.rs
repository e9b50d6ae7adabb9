//! What happened in a run. Events are stored, so their encoding only ever grows.

use std::sync::Arc;

use baton_fx::{File, Message, Name, Record, Table, Value};
use baton_lang::Path;
use serde::{Deserialize, Serialize};

use crate::{Delta, Hit, Key, Outcome, Pending, Rename};

/// The version of the encoding of events and of [`Setup`](crate::Setup).
pub const FORMAT_VERSION: u32 = 2;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One indivisible move of one thread. Its parts take effect in the order of the fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub thread: u32,
    /// The execution of an action that this is part of, counted from 0 over the whole run.
    pub step: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settled: Option<Box<(Key, Outcome)>>,
    /// What a model's call took that failed all the same, as when its reply did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wasted: Option<Box<baton_api::Usage>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// Requests that no longer matter, because the step failed or was left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<Key>,
    /// Steps of other threads that are cancelled for the same reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub abandoned: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub then: Transition,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened: Vec<Pending>,
    /// At a rerun, the steps whose generated ids differ in the next plan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Rename>,
}

impl Event {
    /// Who gave the answer that it takes, on a server that knows.
    pub fn answerer(&self) -> Option<&Answerer> {
        self.notes.iter().find_map(|note| match note {
            Note::AnsweredBy(answerer) => Some(answerer),
            _ => None,
        })
    }

    /// The model's reply that it sends to the user.
    pub fn sent_reply(&self) -> Option<&crate::Reply> {
        let says = || (self.changes.iter()).any(|change| matches!(change, Change::Say(_)));
        match self.settled.as_deref()? {
            (_, Outcome::Reply(reply)) if says() => Some(reply),
            _ => None,
        }
    }
}

/// Where a step stands in the author's terms.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub action: Name,
    /// Its id in the run's latest plan, if the step is inherited and that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed: Option<Name>,
    /// A disabled action, or a container that a jump passes into, costs no step.
    #[serde(skip_serializing_if = "is_default")]
    pub free: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// The step that invoked this workflow, and the workflow's file id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<(u32, Name)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<u32>,
    /// For each fork around it, the forking step and then the branch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branch: Vec<u32>,
}

impl Start {
    /// The id that people know the step by.
    pub fn id(&self) -> &Name {
        self.renamed.as_ref().unwrap_or(&self.action)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Set(Path, Value),
    /// Sets a variable to a value that is much like the one it has.
    Patch(Path, Delta),
    /// Adds a row, at the end unless a position is given.
    Insert(Path, Option<usize>, Value),
    Replace(Path, usize, Value),
    /// Removes the rows at these positions, which ascend.
    Remove(Path, Vec<usize>),
    /// Adds messages to a conversation, starting it if need be.
    Append(Name, Vec<Message>),
    /// Sends text to the user.
    Say(Arc<str>),
    /// Lists a file among the run's own, and perhaps sends it to the user.
    File {
        file: File,
        is_sent: bool,
    },
    /// Shows the user the passages that an answer rests on.
    Sources(Vec<Hit>),
}

impl Change {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Set(path, _)
            | Self::Patch(path, _)
            | Self::Insert(path, ..)
            | Self::Replace(path, ..)
            | Self::Remove(path, _) => Some(path),
            Self::Append(..) | Self::Say(_) | Self::File { .. } | Self::Sources(_) => None,
        }
    }
}

/// Detail for a step's log. It has no effect on the run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Condition {
        source: String,
        operands: Vec<Operand>,
        holds: bool,
    },
    Remark(String),
    /// The answer that this event takes is not to be shown.
    SecretAnswer,
    AnsweredBy(Answerer),
    /// A tool that an agent called has finished.
    ToolCalled {
        name: String,
        failed: bool,
    },
    /// The step where the failure began that ends the run.
    FailedAt(u32),
    /// The reply that fails the step, as it does not fit the agent's output schema.
    UnfitReply(String),
    /// As much of a step's reply as the user had read when they stopped the run.
    CutShort {
        step: u32,
        text: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answerer {
    pub name: String,
    /// The server's token has none.
    pub email: Option<String>,
}

/// A variable in a condition, with the short value that it had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// Bytes of the condition's source.
    pub span: (usize, usize),
    pub literal: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transition {
    /// The step goes on waiting for its requests.
    #[default]
    Stay,
    /// Goes into the action's lane at this position.
    Enter(u32),
    Loop(Table),
    Pass {
        index: u32,
        total: u32,
    },
    /// Gets ready for parallel branches: one for each lane, or one for each item.
    Fork {
        total: u32,
        items: Option<Table>,
    },
    /// Starts a thread. The event's changes are made in that thread alone.
    Branch {
        index: u32,
        total: u32,
    },
    /// Starts a thread in another workflow.
    Call {
        workflow: Name,
        inputs: Record,
        message: Arc<str>,
        muted: bool,
    },
    /// The attempt failed, and another follows after the delay that this event opens.
    Retry(String),
    /// Goes into the action's `onError` lane.
    Catch(Failure),
    Finish {
        exit: Exit,
        mark: StepResult,
    },
    /// The next step may not start.
    Abort(Failure),
    /// Nothing can go on until somebody answers.
    Pause,
    /// The events before this one are inherited from another run. From here the run follows its
    /// next plan, and the event's changes are a person's edits.
    Rerun,
    /// From here on, a test run stops before the steps with these ids.
    Breakpoints(Vec<String>),
    End(Ending),
}

impl Transition {
    pub(crate) const DONE: Self = Self::leave(Exit::Next);

    pub(crate) const fn leave(exit: Exit) -> Self {
        Self::Finish {
            exit,
            mark: StepResult::Done,
        }
    }
}

/// Where control goes after a step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    #[default]
    Next,
    Goto(Name),
    Break,
    Continue,
    End,
    /// Leaves every fork and every caller too.
    EndRun,
    Fail(Failure),
}

/// How a step is shown once it is over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    Done,
    Skipped,
    /// With the cause, unless that lies in a step inside it.
    Failed(Option<String>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub action: Option<Name>,
    pub message: String,
    /// Neither `retry` nor `onError` applies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fatal: bool,
}

/// The status with which a model's provider refused a call, from the error that its step failed with.
pub fn refusal_status(error: &str) -> Option<u16> {
    let (_, rest) = error.strip_prefix("the model `")?.split_once(": HTTP ")?;
    rest.get(..3)?.parse().ok()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    Failed(Failure),
    Cancelled,
}
