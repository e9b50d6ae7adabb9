//! The outside world: models, MCP servers, HTTP and the built-in functions. Each implements one of
//! the runtime's traits, and [`Connections`] puts them together as the operator has set them up.

mod client;
mod connections;
pub mod functions;
pub mod mcp;
mod meter;
pub mod models;
mod operator_file;
mod process;
mod secrets;
pub mod web;

pub use client::{http_client, install_tls};
pub use connections::*;
pub use operator_file::write_atomically;
