//! Chats. Each turn is a run: of the chat's workflow, or of the active agent.

use crate::RunView;

wire! {
    /// `GET /api/chats?limit=` lists these, the latest first.
    pub struct ChatSummary {
        pub id: String,
        /// Empty until the chat is renamed or gets its first message.
        pub title: String,
        /// The id of the workflow that messages start. Without one, the active agent answers.
        pub workflow: Option<String>,
        pub updated_at: i64,
    }

    /// `GET /api/chats/{id}?before=&limit=` gives a page of turns, by default the latest.
    /// `DELETE` there removes the chat and its runs.
    pub struct Chat {
        pub summary: ChatSummary,
        /// The oldest first. The user's words are each run's `info.message`.
        pub turns: Vec<RunView>,
        /// How many turns come before these.
        pub earlier: u64,
        /// The `before` of the page of turns before these, if there are any.
        pub next: Option<String>,
    }

    /// `POST /api/chats` gives a [`ChatSummary`]. `PUT /api/chats/{id}/target` changes one.
    #[derive(Default)]
    pub struct ChatTarget {
        pub workflow: Option<String>,
    }

    /// `PUT /api/chats/{id}/title`
    pub struct ChatTitle {
        pub title: String,
    }

    /// `POST /api/chats/{id}/messages` starts a turn and gives its [`RunView`]. It is refused with
    /// 409 while the last turn is unfinished: answer or cancel that run instead.
    pub struct ChatMessage {
        #[serde(default)]
        pub text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<crate::Upload>,
        /// It counts only in plain chat.
        #[serde(default)]
        pub steering: crate::ModelOverrides,
    }
}
