//! Starting, answering and listing runs.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RunStatus {
        Queued,
        Running,
        /// Nothing can go on until somebody answers.
        Waiting,
        Completed,
        Failed,
        Cancelled,
        /// Nothing ran. Only the command line reports this; the server refuses the request.
        Rejected,
    }

    /// `POST /api/runs` starts a background job and gives its id.
    #[derive(Default)]
    pub struct StartRun {
        /// A file id.
        pub workflow: String,
        #[serde(default)]
        pub message: Option<String>,
        #[serde(default)]
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
        pub inputs: Option<Map<String, Value>>,
    }

    /// `POST /api/runs/{id}/answer`
    pub struct Answer {
        pub key: String,
        #[serde(default)]
        pub text: String,
        /// An upload's id, for a question that asks for a file.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub upload: Option<String>,
    }

    /// What is fixed when a run starts.
    pub struct RunInfo {
        pub id: String,
        /// The workflow's file id, or the agent's in plain chat.
        pub workflow: String,
        pub name: String,
        /// Whether an agent answered plain chat. Such a run has one step, and needs no diagram.
        pub plain_chat: bool,
        /// Absent for a background job, and for all but the chat's owner.
        pub chat: Option<String>,
        pub message: String,
        /// Its message's attachments, and the files among its inputs.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<crate::RunFile>,
        /// Whether the offline stand-in answers in place of a model.
        pub offline: bool,
        /// The run that this one repeats.
        pub origin: Option<String>,
        pub created_at: i64,
        /// Whether it is a test run of text that need not be saved.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub test: bool,
        /// The release that it runs, if its workflow has been published.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub release: Option<u32>,
        /// The name of whoever started it, on a server where people sign in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub started_by: Option<String>,
        /// What the caller may do with it.
        pub rights: RunRights,
        /// Who else sees it, on a server with accounts.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub sharing: Option<Sharing>,
    }

    #[derive(Copy, Eq)]
    pub struct RunRights {
        /// Read its source, logs and variables, and rerun it from a step.
        pub inspect: bool,
        /// Answer, cancel and delete it.
        pub steer: bool,
    }

    /// `PUT /api/runs/{id}/share` shares a private run, and `DELETE` there makes it private again.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Sharing {
        /// A job, which every author may inspect and steer.
        Open,
        Private,
        /// Its owner lets the authors inspect it.
        Shared,
    }

    /// A row of the run history.
    pub struct RunSummary {
        /// A long message is cut, and ends in "…".
        pub info: RunInfo,
        pub status: RunStatus,
        pub ended_at: Option<i64>,
        pub tokens: u64,
        /// Null while a price is unknown.
        pub cost: Option<crate::Cost>,
        /// The first few of the questions that wait.
        pub questions: Vec<crate::Question>,
        /// How many wait in all.
        pub question_count: u64,
        /// This and the next two are masked and cut, and as they were when it last waited or ended.
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        pub outputs: Map<String, Value>,
        /// The latest, in the order in which they were given.
        pub answers: Vec<GivenAnswer>,
        pub error: Option<String>,
    }

    pub struct GivenAnswer {
        /// The variable that took it, or the tool that waited for approval.
        pub name: String,
        pub question: String,
        /// A choice's label, or else what was typed.
        pub answer: String,
        /// The name of whoever gave it, on a server where people sign in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub by: Option<String>,
    }

    /// `GET /api/runs/{id}/neighbours`, with the list's filters: the ids of the runs on either side.
    pub struct Neighbours {
        pub newer: Option<String>,
        pub older: Option<String>,
    }

    /// `GET /api/run-paths`, with the list's filters: how many runs went each way.
    #[derive(Default)]
    pub struct PathCounts {
        /// Those that fit, and have waited or ended.
        pub runs: u64,
        /// By id. A step that no run came to is left out.
        pub steps: BTreeMap<String, StepCount>,
    }

    #[derive(Default)]
    pub struct StepCount {
        /// How many came to it, once or more.
        pub runs: u64,
        /// How many chose each of its lanes, by the lane's place.
        pub lanes: BTreeMap<u32, u64>,
    }

    /// `GET /api/runs` gives workflow runs, the latest first, and `GET /api/runs.csv` all that fit.
    ///
    /// Of one run, `DELETE /api/runs/{id}` removes it, `POST /api/runs/{id}/again` starts the
    /// current file as a job with the same message and inputs, and `GET /api/runs/{id}/log` is its
    /// log as a text file.
    pub struct RunPage {
        pub runs: Vec<RunSummary>,
        /// The `before` of the next page, if there is one.
        pub next: Option<String>,
    }
}

impl RunStatus {
    pub const ALL: [Self; 7] = [
        Self::Queued,
        Self::Running,
        Self::Waiting,
        Self::Completed,
        Self::Failed,
        Self::Cancelled,
        Self::Rejected,
    ];

    /// The status as it is spelt in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Rejected => "rejected",
        }
    }

    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }
}
