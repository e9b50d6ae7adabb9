//! The questions that wait for somebody.

use crate::Question;

/// An inbox's count stops here, so that it costs little however many wait.
pub const MOST_COUNTED: u64 = 1_000;

wire! {
    /// `GET /api/inbox`: the questions for the caller and their groups, and the unassigned ones of
    /// their own runs. The latest first.
    pub struct InboxPage {
        pub questions: Vec<InboxEntry>,
        /// The `before` of the next page, if there is one.
        pub next: Option<String>,
    }

    pub struct InboxEntry {
        /// The run's id.
        pub run: String,
        /// The workflow's name.
        pub name: String,
        pub asked_at: i64,
        pub question: Question,
    }

    /// `GET /api/runs/{id}/questions/{key}`: all that an assignee sees of a run.
    pub struct QuestionView {
        pub entry: InboxEntry,
        /// The latest that the run has said, as Markdown, up to when the question closed.
        pub messages: Vec<String>,
        /// How many came before those.
        pub earlier_messages: u64,
        /// Those that it has sent. Each is at `files/{file}` under this route.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<crate::RunFile>,
        /// The passages that it has shown as sources, each time with how many messages came before.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub sources: Vec<(u64, Vec<crate::Passage>)>,
        /// Absent while it waits.
        pub closed: Option<QuestionEnd>,
        pub may_answer: bool,
        pub may_open_run: bool,
        /// The key of another question of this run that is in the caller's inbox.
        pub next: Option<String>,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum QuestionEnd {
        Answered { answer: String, by: Option<String>, at: i64 },
        TimedOut,
        /// Its run was stopped, or went on without it.
        Withdrawn,
    }
}

/// What somebody goes by as an assignee. A name with an `@` is only ever an email, so that no
/// group can pass for a person.
pub fn assignee_names(email: Option<&str>, groups: &[String]) -> Vec<String> {
    let groups = groups.iter().filter(|group| !group.contains('@'));
    let names = email.into_iter().chain(groups.map(String::as_str));
    names.map(str::to_lowercase).collect()
}
