//! Why a built-in function failed. A model reads it, so it says what to do instead.

#[derive(Debug, thiserror::Error)]
pub(super) enum FunctionError {
    #[error("the argument `{0}` must be given, as text")]
    NoText(&'static str),
    #[error("the argument `{0}` must be a number above 0")]
    NoNumber(&'static str),
    #[error("there is no encoding `{0}`")]
    NoEncoding(String),
    #[error("the pattern is not valid: {0}")]
    Pattern(String),
    #[error("`{0}` cannot be read: {1}")]
    Unreadable(String, String),
    #[error("`{0}` cannot be written: {1}")]
    Unwritable(String, std::io::Error),
    #[error("`{0}` {limit}; read its {1} lines in parts, with `first_line` and `line_count`", limit = super::OVER_THE_LIMIT)]
    LongFile(String, usize),
    #[error("the list of matches {}; narrow the pattern", super::OVER_THE_LIMIT)]
    ManyMatches,
}

/// What [`Function::call`](baton_runtime::Function::call) fails with.
impl From<FunctionError> for String {
    fn from(error: FunctionError) -> Self {
        error.to_string()
    }
}
