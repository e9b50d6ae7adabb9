//! The one place that picks status codes, and extractors that refuse in the same shape.

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use baton_api::{Diagnostic, ErrorBody};
use baton_engine::{Mismatch, Refusal};
use baton_runtime::DriveError;
use baton_store::StoreError;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub(crate) struct ApiError {
    pub status: StatusCode,
    pub body: ErrorBody,
}

pub(crate) type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    /// The reason is made into a sentence.
    pub fn new(status: StatusCode, reason: impl AsRef<str>) -> Self {
        let mut characters = reason.as_ref().chars();
        let mut error: String = characters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(characters)
            .collect();
        if !error.ends_with(['.', '?']) {
            error.push('.');
        }
        Self {
            status,
            body: ErrorBody {
                error,
                diagnostics: Vec::new(),
                repeats: Vec::new(),
            },
        }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            format!("this {what} does not exist, or has been deleted"),
        )
    }

    pub fn conflict(reason: impl AsRef<str>) -> Self {
        Self::new(StatusCode::CONFLICT, reason)
    }

    pub fn unacceptable(reason: impl AsRef<str>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, reason)
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
    }

    pub fn cannot_start(diagnostics: Vec<Diagnostic>) -> Self {
        let first = diagnostics
            .iter()
            .find(|found| found.is_blocking())
            .map_or("", |found| &found.message);
        let mut error = Self::unacceptable(format!("the run cannot start: {first}"));
        error.body.diagnostics = diagnostics;
        error
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self.body)).into_response()
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::ChatBusy | StoreError::Conflict => Self::conflict(error.to_string()),
            _ => Self::internal(error),
        }
    }
}

impl From<Mismatch> for ApiError {
    fn from(error: Mismatch) -> Self {
        Self::internal(error)
    }
}

impl From<DriveError> for ApiError {
    fn from(error: DriveError) -> Self {
        match error {
            DriveError::Refused(Refusal::NotOpen) => Self::conflict(error.to_string()),
            DriveError::Refused(Refusal::Unacceptable(reason)) => Self::unacceptable(reason),
            DriveError::Journal(_) | DriveError::Mismatch(_) => Self::internal(error),
        }
    }
}

pub(crate) struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> ApiResult<Self> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(refusal) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(ApiError::new(
                    refusal.status(),
                    "the request is larger than the limit of 8 MiB",
                ))
            }
            Err(refusal) => Err(ApiError::new(refusal.status(), refusal.body_text())),
        }
    }
}

pub(crate) struct Params<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let query = Query::try_from_uri(&parts.uri)
            .map_err(|refusal| ApiError::new(refusal.status(), refusal.body_text()))?;
        Ok(Self(query.0))
    }
}

/// The zone that a client says it is in, by the header `Time-Zone`.
pub(crate) struct Zone(pub Option<String>);

impl<S: Send + Sync> FromRequestParts<S> for Zone {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let name = parts.headers.get("time-zone");
        Ok(Self(name.map(|name| {
            String::from_utf8_lossy(name.as_bytes()).into_owned()
        })))
    }
}
