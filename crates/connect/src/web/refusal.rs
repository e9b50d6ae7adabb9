use std::io;

use baton_runtime::WebError;

/// Why a request is not sent.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the address is not valid: {0}")]
    Address(#[from] url::ParseError),
    #[error("the address must start with http:// or https://")]
    Scheme,
    #[error("the host `{0}` is not in WORKFLOW_HTTP_ALLOWED_HOSTS")]
    Unlisted(String),
    #[error("the host `{0}` cannot be found: {1}")]
    NotFound(String, io::Error),
    #[error("`{0}` has a private or loopback address, and is not in WORKFLOW_HTTP_PRIVATE_HOSTS")]
    Private(String),
    #[error("the host `{0}` is refused, as it has a link-local, metadata or reserved address")]
    Closed(String),
    #[error("`{0}` is Baton itself, which no workflow may call")]
    Itself(String),
    #[error(
        "the header `{0}` cannot be sent: it is reserved, or holds a character that a header cannot have"
    )]
    Header(String),
    #[error("`{0}` is not an HTTP method")]
    Method(String),
    #[error("there is no connection `{0}`; an admin adds one under Settings")]
    NoConnection(String),
    #[error("the connection `{0}` is only for {1}")]
    OtherOrigin(String, String),
    #[error("the connection `{0}` cannot sign in: {1}")]
    NoToken(String, String),
    #[error("a path under a connection must not go up with `..`")]
    Climbs,
    #[error("TRACE would send the credential back, so it is not sent with one")]
    Trace,
    #[error("{0}")]
    Failed(String),
}

impl From<Refusal> for WebError {
    fn from(refusal: Refusal) -> Self {
        Self::Unsent(refusal.to_string())
    }
}
