//! What handlers take from a request. Each refuses in the shape of every other error.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::{Extension, Json};
use baton_app::{Actor, App, Authorized, ChatId, ChatRecord, Error, Member, RunId, RunRecord};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::config::Config;
use crate::error::{ApiError, ApiResult};

pub(crate) const LONGEST_BODY: usize = 8 << 20;

pub(crate) type AppState = State<Arc<App>>;
pub(crate) type ServerConfig = Extension<Arc<Config>>;

/// Who is asking, as the guard has found.
pub(crate) struct Caller(pub Actor);

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let actor = parts.extensions.get().cloned().map(Self);
        actor.ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "sign in first"))
    }
}

/// The caller as a `Member`, an `Author` or an `Admin`. Others are refused before the body is read.
pub(crate) struct As<R>(pub R);

impl<S: Send + Sync, R: for<'a> TryFrom<&'a Actor, Error = Error>> FromRequestParts<S> for As<R> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let Caller(actor) = Caller::from_request_parts(parts, &()).await?;
        Ok(Self(R::try_from(&actor)?))
    }
}

/// The run that the path's `{id}` names, if the caller may have it.
pub(crate) struct TheRun(pub Authorized<RunRecord>);

impl FromRequestParts<Arc<App>> for TheRun {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> ApiResult<Self> {
        let (actor, id): (_, RunId) = caller_and_id(parts).await?;
        Ok(Self(app.access.run(&actor, &id).await?))
    }
}

/// The same for a chat.
pub(crate) struct TheChat(pub Authorized<ChatRecord>);

impl FromRequestParts<Arc<App>> for TheChat {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> ApiResult<Self> {
        let (actor, id): (_, ChatId) = caller_and_id(parts).await?;
        Ok(Self(
            app.access.chat(&Member::try_from(&actor)?, &id).await?,
        ))
    }
}

async fn caller_and_id<T: From<String>>(parts: &mut Parts) -> ApiResult<(Actor, T)> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
    }
    let Caller(actor) = Caller::from_request_parts(parts, &()).await?;
    let InPath(Named { id }) = InPath::from_request_parts(parts, &()).await?;
    Ok((actor, id.into()))
}

/// The parts of the path, for a handler that finds out by itself what the caller may have.
pub(crate) struct InPath<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for InPath<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let Path(named) = Path::from_request_parts(parts, &())
            .await
            .map_err(|refusal| ApiError::new(refusal.status(), refusal.body_text()))?;
        Ok(Self(named))
    }
}

pub(crate) struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> ApiResult<Self> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(refusal) => Err(unreadable_body(refusal.status(), refusal.body_text())),
        }
    }
}

pub(crate) fn unreadable_body(status: StatusCode, reason: String) -> ApiError {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => Error::TooLarge(LONGEST_BODY >> 20).into(),
        _ => ApiError::new(status, reason),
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

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Paging {
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct OfWorkflow {
    /// A file id.
    pub workflow: String,
}

/// The zone that a client says it is in, by the header `Time-Zone`.
pub(crate) struct Zone(pub Option<String>);

impl<S: Send + Sync> FromRequestParts<S> for Zone {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        Ok(Self(header(parts, "time-zone")))
    }
}

/// The header `Idempotency-Key`, by which a request that is sent again is known.
pub(crate) struct Key(pub Option<String>);

impl<S: Send + Sync> FromRequestParts<S> for Key {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        Ok(Self(
            header(parts, "idempotency-key").filter(|key| !key.is_empty()),
        ))
    }
}

/// Whether one of OpenAI's own clients says that it has sent this request before.
pub(crate) struct Retry(pub bool);

impl<S: Send + Sync> FromRequestParts<S> for Retry {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let count = header(parts, "x-stainless-retry-count");
        Ok(Self(count.is_some_and(|count| count != "0")))
    }
}

fn header(parts: &Parts, name: &str) -> Option<String> {
    let value = parts.headers.get(name)?;
    Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
}
