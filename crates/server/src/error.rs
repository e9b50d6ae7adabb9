//! The one place that picks the status codes of refusals.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_api::ErrorBody;
use baton_app::Error;

#[derive(Debug)]
pub(crate) struct ApiError {
    pub status: StatusCode,
    pub body: ErrorBody,
    /// In seconds.
    retry_after: Option<u64>,
}

pub(crate) type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    /// The reason is made into a sentence.
    pub fn new(status: StatusCode, reason: impl AsRef<str>) -> Self {
        let mut characters = reason.as_ref().chars();
        let first = characters.next().into_iter().flat_map(char::to_uppercase);
        let mut error: String = first.chain(characters).collect();
        if !error.ends_with(['.', '?']) {
            error.push('.');
        }
        Self {
            status,
            retry_after: None,
            body: ErrorBody {
                error,
                diagnostics: Vec::new(),
                repeats: Vec::new(),
            },
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let wait = self
            .retry_after
            .map(|seconds| [(header::RETRY_AFTER, seconds)]);
        (self.status, challenge, wait, Json(self.body)).into_response()
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::NotSignedIn(_) => StatusCode::UNAUTHORIZED,
            Error::TooManyAttempts { .. } | Error::Flooded { .. } => StatusCode::TOO_MANY_REQUESTS,
            Error::TooLarge(_) | Error::FileTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Error::ProviderDown => StatusCode::BAD_GATEWAY,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Conflict(_) | Error::WouldRepeat(_) => StatusCode::CONFLICT,
            Error::Invalid(_) | Error::CannotStart(_) | Error::HasProblems(..) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            // A refusal that the client can act on keeps its status. A wrong key or model is the
            // operator's to mend, and must not look like the client's.
            Error::AgentFailed { status, .. } => status
                .filter(|status| [400, 413, 422, 429].contains(status))
                .and_then(|status| StatusCode::from_u16(status).ok())
                .unwrap_or(StatusCode::BAD_GATEWAY),
            Error::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Error::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let mut refusal = Self::new(status, error.to_string());
        match error {
            Error::CannotStart(diagnostics) | Error::HasProblems(_, diagnostics) => {
                refusal.body.diagnostics = diagnostics
            }
            Error::WouldRepeat(calls) => refusal.body.repeats = calls,
            Error::TooManyAttempts { seconds } | Error::Flooded { seconds, .. } => {
                refusal.retry_after = Some(seconds)
            }
            _ => {}
        }
        refusal
    }
}
