//! Why a model's turn failed. Each is worded to follow the model's name.

use std::time::Duration;

use reqwest::StatusCode;

/// What servers say of a text that is more than their model takes.
const TOO_LONG: [&str; 5] = [
    "too large",
    "too long",
    "context length",
    "context size",
    "less than",
];
/// What they say of a conversation that is.
const PAST_THE_WINDOW: [&str; 4] = [
    "context length",
    "context size",
    "context window",
    "prompt is too long",
];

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

impl ModelError {
    pub fn finds_it_too_long(&self) -> bool {
        self.says(&TOO_LONG)
    }

    pub fn is_past_the_window(&self) -> bool {
        matches!(self, Self::Status { .. }) && self.says(&PAST_THE_WINDOW)
    }

    fn says(&self, any: &[&str]) -> bool {
        let said = self.to_string().to_lowercase();
        any.iter().any(|words| said.contains(words))
    }
}
