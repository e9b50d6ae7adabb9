//! Why a step's call failed.

use baton_lang::CallClass;

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// A model's or a server's own sentence.
    #[error("{0}")]
    Service(String),
    #[error("this kind of step is switched off; the server's operator turns it on with {}=true", .0.flag())]
    SwitchedOff(CallClass),
    #[error("there is no function `{0}` (known: {known})", known = .1.join(", "))]
    NoFunction(String, Vec<String>),
    #[error("there is no MCP server `{0}` in the server's settings")]
    NoServer(String),
    #[error("the tool `{tool}` of `{server}` is unknown or switched off")]
    NoTool { server: String, tool: String },
    #[error("this program sends no HTTP requests for workflows")]
    NoWeb,
    #[error(
        "the image `{0:.80}` cannot be sent to a model; an ImageUrl or ImageFile must be an http, https or data:image address"
    )]
    Image(String),
    #[error("a tool call of `{agent}` was cut off at {limit}")]
    CallCut { agent: String, limit: String },
    #[error("`{agent}` spent {limit} on thinking, and gave no reply")]
    OnlyThought { agent: String, limit: String },
    #[error("the reply of `{agent}` was cut off at {limit}, so it cannot fit its outputSchema")]
    ObjectCut { agent: String, limit: String },
    #[error("the reply of `{agent}` was cut off at {limit}")]
    ReplyCut { agent: String, limit: String },
    #[error("the reply of `{agent}` does not fit its outputSchema: {fault}")]
    Unfit {
        agent: String,
        fault: String,
        reply: String,
    },
}
