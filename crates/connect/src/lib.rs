//! The outside world: models, MCP servers, HTTP and the built-in functions. Each implements one of
//! the runtime's traits, and [`Integrations`] puts them together as the operator has set them up.

mod client;
pub mod functions;
mod integrations;
pub mod mail;
pub mod mcp;
mod meter;
pub mod models;
pub mod oidc;
mod operator_file;
mod process;
mod secrets;
pub mod web;

pub use client::{http_client, install_tls};
pub use integrations::*;
pub use operator_file::{FileError, write_atomically};
