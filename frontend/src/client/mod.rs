//! The server's routes, each as one typed function. Nothing here draws, or keeps state.

pub mod chats;
pub mod files;
mod http;
pub mod runs;
pub mod settings;
pub mod stream;

pub use http::{Call, Failure, Request, Result, parse};
