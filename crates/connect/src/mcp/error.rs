//! Why an MCP server or one of its tools cannot be used.

use crate::operator_file::FileError;

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    #[error("there is no MCP server `{0}`")]
    NoServer(String),
    #[error("the tool `{tool}` of `{server}` is switched off")]
    SwitchedOff { server: String, tool: String },
    /// The cause has lost the operator's keys.
    #[error("the MCP server `{server}` failed: {cause:.600}")]
    Failed { server: String, cause: String },
    #[error(transparent)]
    File(#[from] FileError),
}

/// Each is worded to follow the server's name, and may quote a key.
#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("one of its headers holds a character that a header cannot have")]
    Header,
    #[error("`{0}` cannot be started: {1}")]
    CannotStart(String, String),
    #[error("it did not {0}")]
    Late(&'static str),
    /// A limit on its bytes or lines.
    #[error("{0}")]
    Flood(&'static str),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Connection(String),
}
