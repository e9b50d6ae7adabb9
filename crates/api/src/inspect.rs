//! Looking inside a run. Its values are masked, and cut where they are long.

use serde_json::Value;

wire! {
    /// `GET /api/runs/{id}/steps/{index}`: what one execution of an action has done so far.
    pub struct StepLog {
        pub entries: Vec<LogEntry>,
        pub changes: Vec<VariableChange>,
    }

    pub struct LogEntry {
        pub at: i64,
        /// Such as "Condition", "Sent to Triage" or "Reply".
        pub title: String,
        pub body: LogBody,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum LogBody {
        /// Prose.
        Text { text: String },
        /// Fixed-width text, such as `"low" = "high" → false`.
        Code { text: String },
        Error { text: String },
        Data { value: Value },
        /// Exactly what a model was sent.
        Messages { messages: Vec<LoggedMessage> },
        /// What a model answered.
        Reply { text: String, model: String, input_tokens: u64, output_tokens: u64 },
    }

    pub struct LoggedMessage {
        pub role: String,
        pub text: String,
    }

    pub struct VariableChange {
        pub path: String,
        pub before: Value,
        pub after: Value,
    }

    /// `GET /api/runs/{id}/variables`: the run's variables as they are now. With `step=` they are as
    /// that step left them, with `before=` as it found them, and with `inside=` they are the latest
    /// of the workflow that it invoked.
    pub struct Variables {
        pub namespaces: Vec<Namespace>,
    }

    /// `GET /api/runs/{id}/source`: the file as the run had it.
    pub struct RunSource {
        pub text: String,
    }

    pub struct Namespace {
        /// Such as `Local` or `Workflow.Inputs`.
        pub name: String,
        pub value: Value,
    }
}
