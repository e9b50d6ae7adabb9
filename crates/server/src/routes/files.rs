//! The agents folder's files, and their versions.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{AgentEdit, AgentForm, ErrorBody, FileText, FileVersion, NewFile, SaveFile};
use baton_app::Author;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, Key, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    create_file,
    get_file,
    save_file,
    delete_file,
    list_examples,
    list_versions,
    get_version,
    edit_agent
];

/// Make a file.
#[utoipa::path(post, path = "/api/files", request_body = NewFile, responses((status = 201, body = FileText), (status = 403, body = ErrorBody)))]
async fn create_file(
    State(app): AppState,
    As(author): As<Author>,
    Key(key): Key,
    Body(file): Body<NewFile>,
) -> ApiResult<(StatusCode, Json<FileText>)> {
    let made = app.files.create(&author, file, key.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(made)))
}

/// A file's text.
#[utoipa::path(get, path = "/api/files/{*id}", params(("id" = String, Path)), responses((status = 200, body = FileText), (status = 404, body = ErrorBody)))]
async fn get_file(
    State(app): AppState,
    As(author): As<Author>,
    Path(id): Path<String>,
) -> ApiResult<Json<FileText>> {
    Ok(Json(app.files.read(&author, id)?))
}

/// Save a file, unless it has changed since it was read.
#[utoipa::path(put, path = "/api/files/{*id}", params(("id" = String, Path)), request_body = SaveFile, responses((status = 200, body = FileText), (status = 409, body = ErrorBody)))]
async fn save_file(
    State(app): AppState,
    As(author): As<Author>,
    Path(id): Path<String>,
    Body(file): Body<SaveFile>,
) -> ApiResult<Json<FileText>> {
    Ok(Json(app.files.save(&author, id, file).await?))
}

/// Delete a file, and keep its text as a version.
#[utoipa::path(delete, path = "/api/files/{*id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_file(
    State(app): AppState,
    As(author): As<Author>,
    Path(id): Path<String>,
) -> ApiResult<StatusCode> {
    app.files.delete(&author, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The bundled examples, as shipped.
#[utoipa::path(get, path = "/api/examples", responses((status = 200, body = Vec<FileText>)))]
async fn list_examples(State(app): AppState, As(author): As<Author>) -> Json<Vec<FileText>> {
    Json(app.files.examples(&author))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct OfFile {
    file: Option<String>,
}

/// A file's versions; without a file, the last version of each deleted one.
#[utoipa::path(get, path = "/api/versions", params(OfFile), responses((status = 200, body = Vec<FileVersion>)))]
async fn list_versions(
    State(app): AppState,
    As(author): As<Author>,
    Params(OfFile { file }): Params<OfFile>,
) -> ApiResult<Json<Vec<FileVersion>>> {
    Ok(Json(app.files.versions(&author, file.as_deref()).await?))
}

/// One version's text.
#[utoipa::path(get, path = "/api/versions/{number}", params(("number" = i64, Path)), responses((status = 200, body = FileText), (status = 404, body = ErrorBody)))]
async fn get_version(
    State(app): AppState,
    As(author): As<Author>,
    Path(number): Path<i64>,
) -> ApiResult<Json<FileText>> {
    Ok(Json(app.files.version(&author, number).await?))
}

/// Change one field of an agent's text, leaving the rest as it is written, and check it.
#[utoipa::path(post, path = "/api/agent-form", request_body = AgentEdit, responses((status = 200, body = AgentForm), (status = 422, body = ErrorBody)))]
async fn edit_agent(
    State(app): AppState,
    As(author): As<Author>,
    Body(edit): Body<AgentEdit>,
) -> ApiResult<Json<AgentForm>> {
    Ok(Json(app.files.edit_agent(&author, edit)?))
}
