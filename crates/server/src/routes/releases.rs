//! Publishing, and rolling back.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{CurrentRelease, ErrorBody, NewRelease, Release, ReleaseFiles, ReleaseList};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, Key, OfWorkflow, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    publish,
    list_releases,
    make_live,
    withdraw,
    get_release_files
];

/// Pin a workflow's saved files as a release, and make that live. Its check and its tests must pass.
#[utoipa::path(post, path = "/api/releases", request_body = NewRelease, responses(
    (status = 201, body = Release), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn publish(
    State(app): AppState,
    As(author): As<Author>,
    Key(key): Key,
    Body(new): Body<NewRelease>,
) -> ApiResult<(StatusCode, Json<Release>)> {
    Ok((
        StatusCode::CREATED,
        Json(app.releases.publish(&author, new, key).await?),
    ))
}

/// A workflow's releases, and which is live.
#[utoipa::path(get, path = "/api/releases", params(OfWorkflow), responses((status = 200, body = ReleaseList)))]
async fn list_releases(
    State(app): AppState,
    As(author): As<Author>,
    Params(OfWorkflow { workflow }): Params<OfWorkflow>,
) -> ApiResult<Json<ReleaseList>> {
    Ok(Json(app.releases.list(&author, &workflow).await?))
}

/// Roll back or forward.
#[utoipa::path(put, path = "/api/releases/current", request_body = CurrentRelease,
    responses((status = 204), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn make_live(
    State(app): AppState,
    As(author): As<Author>,
    Body(wanted): Body<CurrentRelease>,
) -> ApiResult<StatusCode> {
    app.releases.make_live(&author, wanted).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let a workflow run as its file stands again. Its releases are kept.
#[utoipa::path(delete, path = "/api/releases/current", params(OfWorkflow), responses((status = 204)))]
async fn withdraw(
    State(app): AppState,
    As(author): As<Author>,
    Params(OfWorkflow { workflow }): Params<OfWorkflow>,
) -> ApiResult<StatusCode> {
    app.releases.withdraw(&author, workflow).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OneRelease {
    workflow: String,
    /// Without one, what publishing would pin.
    number: Option<u32>,
}

/// The files that a release pins.
#[utoipa::path(get, path = "/api/releases/files", params(OneRelease), responses((status = 200, body = ReleaseFiles), (status = 404, body = ErrorBody)))]
async fn get_release_files(
    State(app): AppState,
    As(author): As<Author>,
    Params(OneRelease { workflow, number }): Params<OneRelease>,
) -> ApiResult<Json<ReleaseFiles>> {
    Ok(Json(app.releases.files(&author, &workflow, number).await?))
}
