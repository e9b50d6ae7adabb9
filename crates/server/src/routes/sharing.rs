//! Copies and archives of the agents folder's files.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use baton_api::{Created, ErrorBody, Import, ImportAction, NewCopy};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Started;
use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, As, Body, Key, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![copy_file, export_archive, import_archive];

/// Copy an agent, or a bundled example with its agents.
#[utoipa::path(post, path = "/api/copies", request_body = NewCopy, responses((status = 201, body = Created), (status = 404, body = ErrorBody)))]
async fn copy_file(
    State(app): AppState,
    As(author): As<Author>,
    Key(key): Key,
    Body(copy): Body<NewCopy>,
) -> ApiResult<Started> {
    let id = app.files.copy(&author, copy, key.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(Created { id })))
}

/// A workflow with its agents, the workflows that it invokes and their tests, as a zip file.
#[utoipa::path(get, path = "/api/archives/{*id}", params(("id" = String, Path)),
    responses((status = 200, content_type = "application/zip"), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn export_archive(
    State(app): AppState,
    As(author): As<Author>,
    Path(id): Path<String>,
) -> ApiResult<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, "application/zip")],
        app.files.export(&author, &id)?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Importing {
    #[serde(default)]
    #[param(inline)]
    action: ImportAction,
    /// The `revision` of a preview.
    seen: Option<String>,
}

/// Import an archive, or see what that would do.
#[utoipa::path(post, path = "/api/archives", params(Importing), request_body(content_type = "application/zip"),
    responses((status = 200, body = Import), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn import_archive(
    State(app): AppState,
    As(author): As<Author>,
    Key(key): Key,
    Params(Importing { action, seen }): Params<Importing>,
    archive: Result<Bytes, BytesRejection>,
) -> ApiResult<Json<Import>> {
    let archive = archive.map_err(|refusal| match refusal.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            ApiError::new(status, "an archive has a limit of 8 MiB")
        }
        status => ApiError::new(status, refusal.body_text()),
    })?;
    let (seen, key) = (seen.as_deref(), key.as_deref());
    Ok(Json(
        app.files
            .import(&author, &archive, action, seen, key)
            .await?,
    ))
}
