//! The one event stream of a browser tab: `GET /api/stream?runs=ID:CURSOR,ID:CURSOR`.
//!
//! The data of each server-sent event is one [`StreamEvent`]. To follow other runs, or after an
//! error, close the stream and open another with the current cursors.

use crate::RunUpdate;

wire! {
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum StreamEvent {
        /// Stored events of a followed run. `cursor` is the number of the last one.
        Run { run: String, cursor: u64, updates: Vec<RunUpdate> },
        /// Part of a reply that is still being written. `offset` counts the bytes before it; a
        /// client that connects in mid-reply first gets all the text so far, at offset 0.
        Draft { run: String, draft: PartialReply, offset: usize },
        /// A followed run does not exist any more.
        RunGone { run: String },
        /// A chat was made, changed or deleted, or got a turn.
        ChatChanged { chat: String },
        /// The agents folder, the active agent or the models changed.
        LibraryChanged,
        /// The run history or the inbox changed. Also the first event of every stream. `waiting`
        /// counts the questions in the caller's inbox, up to 1,000.
        RunsChanged { waiting: u64 },
    }

    /// Text that a model is still writing.
    pub struct PartialReply {
        /// The index of the step that called the model.
        pub step: u32,
        pub text: String,
        /// Whether it is meant for the user. If not, it belongs only in the step's log.
        pub shown: bool,
    }
}
