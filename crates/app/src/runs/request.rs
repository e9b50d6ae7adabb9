//! What anybody who wants a run started asks for.

use baton_api::{ModelOverrides, Rerun, TestRun};
use baton_store::{ChatRecord, RunId, RunRecord, StoredFile};
use serde_json::{Map, Value};

use crate::access::Authorized;

pub enum StartRun {
    Fresh {
        source: Source,
        trigger: Trigger,
        input: Input,
        debug: Option<DebugRequest>,
    },
    /// It inherits what another run did before a step, and that run's input.
    FromStep(Authorized<RunRecord>, Rerun),
    /// The workflow as it runs now, with another run's message and inputs.
    Again {
        run: Authorized<RunRecord>,
        may_repeat_calls: bool,
        time_zone: Option<String>,
    },
}

pub enum Source {
    /// A file's id. Its release runs, if it has one and this is no test run.
    Workflow(String),
    /// Text in place of the file with this id.
    Unsaved {
        id: String,
        text: String,
    },
    ActiveAgent(ModelOverrides),
}

pub enum Trigger {
    Job,
    /// A job whose starter calls it as a model or a tool.
    Call,
    /// A job that repeats this run, which had this `System.Trigger`.
    Again(RunId, baton_engine::Trigger),
    Chat(Authorized<ChatRecord>),
    /// A schedule or a delivery, as `System.Trigger` tells of it.
    Unattended(baton_engine::Trigger),
}

#[derive(Default)]
pub struct Input {
    pub message: String,
    /// One that is `{"upload": id}` becomes that file.
    pub inputs: Map<String, Value>,
    pub files: Box<InputFiles>,
    /// What was said before the message, where no chat holds that.
    pub history: Vec<baton_fx::Message>,
    /// The IANA name of the starter's zone.
    pub time_zone: Option<String>,
}

#[derive(Default)]
pub struct InputFiles {
    /// The ids of the uploads that are to be attached to the message.
    pub uploads: Vec<String>,
    /// Those that are attached, as when a message is sent again.
    pub attached: Vec<baton_fx::File>,
    /// Those whose values are among the inputs already.
    pub stored: Vec<StoredFile>,
}

#[derive(Default)]
pub struct DebugRequest {
    /// The ids of the steps to stop before.
    pub breakpoints: Vec<String>,
    pub stepping: bool,
    /// A past run, whose replies and answers are given again.
    pub pinned: Option<RunId>,
    /// Whether the user picked the stand-in.
    pub offline: bool,
}

impl StartRun {
    /// What it is aimed at. A key counts only among requests with the same aim.
    pub(super) fn aim(&self) -> [&str; 2] {
        match self {
            Self::FromStep(run, _) => ["rerun", run.id.as_str()],
            Self::Again { run, .. } => ["again", run.id.as_str()],
            Self::Fresh {
                trigger: Trigger::Chat(chat),
                ..
            } => ["chat", chat.id.as_str()],
            Self::Fresh { source, .. } => match source {
                Source::Workflow(id) => ["job", id],
                Source::Unsaved { id, .. } => ["test", id],
                Source::ActiveAgent(_) => ["agent", ""],
            },
        }
    }

    pub fn job(job: baton_api::StartRun, time_zone: Option<String>) -> Self {
        Self::Fresh {
            source: Source::Workflow(job.workflow),
            trigger: Trigger::Job,
            input: Input {
                message: job.message.unwrap_or_default(),
                inputs: job.inputs.unwrap_or_default(),
                time_zone,
                ..Input::default()
            },
            debug: None,
        }
    }

    pub fn test_run(test: TestRun, time_zone: Option<String>) -> Self {
        Self::Fresh {
            source: Source::Unsaved {
                id: test.workflow,
                text: test.text,
            },
            trigger: Trigger::Job,
            input: Input {
                message: test.message,
                inputs: test.inputs,
                time_zone,
                ..Input::default()
            },
            debug: Some(DebugRequest {
                breakpoints: test.breakpoints,
                stepping: test.stepping,
                pinned: test.pinned.map(RunId::from),
                offline: test.offline,
            }),
        }
    }
}
