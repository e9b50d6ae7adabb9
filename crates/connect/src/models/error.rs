//! Why a model's turn failed. Each is worded to follow the model's name.

use std::time::Duration;

use reqwest::StatusCode;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(super) enum ModelError {
    #[error("its address is not a valid one that starts with http:// or https://")]
    Address,
    #[error("its key holds a character that a key cannot have")]
    Key,
    #[error("it cannot be reached: {0}")]
    Unreachable(String),
    #[error("it said nothing for {} seconds", .0.as_secs_f32())]
    Silent(Duration),
    #[error("HTTP {status}{}", said.as_ref().map_or(String::new(), |said| format!(": {said}")))]
    Status {
        status: StatusCode,
        said: Option<String>,
    },
    #[error("it does not take the tools that the agent `{0}` names: {1}")]
    NoTools(String, Box<Self>),
    /// In the provider's words, or the client library's.
    #[error("{0}")]
    Reported(String),
    #[error("it sent something that is not JSON")]
    NotJson,
    #[error("it did not give one vector for each text")]
    NoVectors,
    #[error("its reply broke off before the end")]
    BrokeOff,
    #[error("its reply is longer than the limit of {0}")]
    TooLong(&'static str),
    /// A limit on its bytes or lines.
    #[error("{0}")]
    Flood(&'static str),
    #[error("it made more than the limit of {0} tool calls at once")]
    TooManyCalls(usize),
    #[error("it refused: {0}")]
    Refused(String),
    #[error("it stopped with an error ({0})")]
    Stopped(String),
    #[error("the provider's content filter stopped its reply ({0})")]
    Filtered(String),
    #[error("it left its reply incomplete ({0})")]
    Incomplete(String),
}
