//! Files into runs, and out of them.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use baton_api::{Created, ErrorBody};
use baton_app::RunId;

use super::Started;
use crate::attachment::attachment;
use crate::error::ApiResult;
use crate::extract::{AppState, Caller, InPath};
use crate::form::file_in;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![upload, download, download_for_question];

/// Store a file of up to 50 MiB. Within a day, give it to a run as `{"upload": id}`.
#[utoipa::path(post, path = "/api/uploads",
    request_body(content_type = "multipart/form-data", description = "A form whose field `file` is the file."),
    responses((status = 201, body = Created), (status = 409, body = ErrorBody), (status = 413, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn upload(
    State(app): AppState,
    Caller(actor): Caller,
    request: Request,
) -> ApiResult<Started> {
    let (name, body) = file_in(request).await?;
    let id = app.uploads.receive(&actor, &name, body).await?;
    Ok((StatusCode::CREATED, Json(Created { id })))
}

/// One of a run's files, by its `Id`.
#[utoipa::path(get, path = "/api/runs/{id}/files/{file}", params(("id" = String, Path), ("file" = String, Path)),
    responses((status = 200, content_type = "application/octet-stream"), (status = 404, body = ErrorBody)))]
async fn download(
    State(app): AppState,
    Caller(actor): Caller,
    InPath((id, file)): InPath<(RunId, String)>,
) -> ApiResult<Response> {
    let run = app.access.run(&actor, &id).await?;
    Ok(attachment(app.view.download(&run, &file).await?))
}

/// A file that a run has shown to those whom it asks.
#[utoipa::path(get, path = "/api/runs/{id}/questions/{key}/files/{file}",
    params(("id" = String, Path), ("key" = String, Path), ("file" = String, Path)),
    responses((status = 200, content_type = "application/octet-stream"), (status = 404, body = ErrorBody)))]
async fn download_for_question(
    State(app): AppState,
    Caller(actor): Caller,
    InPath((id, key, file)): InPath<(RunId, String, String)>,
) -> ApiResult<Response> {
    let question = app.access.question(&actor, &id, &key).await?;
    Ok(attachment(app.view.download_for(&question, &file).await?))
}
