//! Keys for programs.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{CreatedKey, ErrorBody, Key, NewKey};
use baton_app::Member;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![list_keys, create_key, delete_key];

/// The caller's keys, and everybody's for an admin.
#[utoipa::path(get, path = "/api/keys", responses((status = 200, body = Vec<Key>)))]
async fn list_keys(State(app): AppState, As(member): As<Member>) -> ApiResult<Json<Vec<Key>>> {
    Ok(Json(app.keys.list(&member).await?))
}

/// Make a key. It is shown only this once.
#[utoipa::path(post, path = "/api/keys", request_body = NewKey, responses((status = 201, body = CreatedKey), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn create_key(
    State(app): AppState,
    As(member): As<Member>,
    Body(key): Body<NewKey>,
) -> ApiResult<(StatusCode, Json<CreatedKey>)> {
    Ok((
        StatusCode::CREATED,
        Json(app.keys.create(&member, key).await?),
    ))
}

/// Withdraw a key, and end its streams.
#[utoipa::path(delete, path = "/api/keys/{id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_key(
    State(app): AppState,
    As(member): As<Member>,
    Path(id): Path<String>,
) -> ApiResult<StatusCode> {
    app.keys.delete(&member, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
