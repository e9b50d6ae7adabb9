//! Loads workflows and drives their runs. This is the crate to use to embed Baton in a program;
//! `examples/embed.rs` shows how.
//!
//! A [`Library`] reads and checks files, and [`Library::launch`] makes a [`Run`] of one. A
//! [`Driver`] takes it forward, using the [`Services`] that it is given and telling a [`Journal`].

mod bundle;
mod call_error;
mod driver;
mod due_times;
mod effects;
pub mod evaluation;
mod files;
mod folder;
mod letter;
mod library;
mod model_turn;
mod offline;
mod partial_reply;
mod reasoning;
mod reply_schema;
mod sample;
mod services;
mod spans;
pub mod testing;
mod time_zone;
mod toolbox;

pub use async_trait::async_trait;
pub use baton_api::{Question, Report, RunStatus};
pub use baton_engine::{Change, Event, Reply, Run};
pub use baton_lang::{CallClass, Policy};
pub use bundle::*;
pub use call_error::CallError;
pub use driver::*;
pub use due_times::{DueTimes, ScheduleError};
pub use files::{Bytes, Files, LocalFiles, NewFile};
pub use folder::*;
pub use letter::{Attachment, LARGEST_MAIL, Letter};
pub use library::*;
pub use model_turn::{OnUsage, ask_agent, check_image};
pub use offline::StandIn;
pub use partial_reply::{OnReplyPiece, ReplyPiece};
pub use reasoning::{END_OF_THOUGHT, end_of_thought};
pub use services::*;
pub use time_zone::UnknownZone;

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
