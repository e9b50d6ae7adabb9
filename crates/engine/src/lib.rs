//! A run as a state machine that does no I/O.
//!
//! [`Run::next`] and [`Run::settle`] only decide: each gives an [`Event`] and changes nothing.
//! [`Run::apply`] is the one way that state changes, so a run is rebuilt by applying its events to
//! a new one. Whatever a run needs from outside is a [`Pending`] request.

mod actions;
mod agenda;
mod apply;
mod builder;
mod convert;
mod delta;
mod entity;
mod event;
mod flow;
mod inheritance;
mod memory;
mod plan;
mod prompt;
mod redactor;
mod renames;
mod reply_json;
mod request;
mod rerun;
mod retry;
mod reuse;
mod run;
mod script;
mod search;
mod secrets;
mod setup;
mod spending;
mod thread;
mod transcript;
mod trigger;

pub use apply::Mismatch;
pub use delta::{Delta, Kept};
pub use event::*;
pub use inheritance::Inheritance;
pub use plan::*;
pub use prompt::*;
pub use redactor::Redactor;
pub use renames::Rename;
pub use reply_json::json_in_reply;
pub use request::*;
pub use rerun::RerunError;
pub use reuse::{HeldCall, Reuse};
pub use run::*;
pub use script::{DebugOptions, Script};
pub use search::{Found, Hit, Search};
pub use secrets::{Secrets, take_out_secrets};
pub use setup::*;
pub use trigger::{KeyError, Trigger, TriggerKind};
