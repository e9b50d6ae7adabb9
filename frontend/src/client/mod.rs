//! The server's routes, each as one typed function. Nothing here draws.

pub mod chats;
pub mod costs;
pub mod evaluations;
pub mod files;
mod http;
pub mod inbox;
pub mod knowledge;
pub mod people;
pub mod releases;
pub mod runs;
pub mod settings;
pub mod sharing;
pub mod stream;
pub mod triggers;
mod unanswered;
pub mod uploads;

pub use http::{Call, Failure, Request, Result, parse, time_zone};
pub use unanswered::Unanswered;
