//! Reading, saving and deleting the agents folder's files, their versions, and test runs of drafts.

use std::path::{Path as FilePath, PathBuf};

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{
    Created, ErrorBody, FileText, FileVersion, NewFile, SaveFile, TestRun, VersionCause,
};
use baton_engine::{Rehearsal, Script};
use baton_lang::limits;
use baton_runtime::{Launch, SourceFile, is_test_file, now, read_text};
use baton_store::hash;
use utoipa_axum::routes;

use super::Routes;
use super::runs::{Started, started};
use crate::app::{App, AppState};
use crate::error::{ApiError, ApiResult, Body, Params, Zone};
use crate::examples::EXAMPLES;
use crate::launch::{self, Occasion};
use crate::replay::Stored;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_file))
        .routes(routes!(get_file, save_file, delete_file))
        .routes(routes!(list_examples))
        .routes(routes!(list_versions))
        .routes(routes!(get_version))
        .routes(routes!(start_test_run))
}

fn file_text(id: String, text: String) -> FileText {
    FileText {
        id,
        revision: hash(&text),
        text,
    }
}

fn path_of(app: &App, id: &str) -> Option<PathBuf> {
    app.library().entry(id)?.path.clone()
}

pub(super) fn writable_folder(app: &App) -> ApiResult<&FilePath> {
    app.folder
        .writable()
        .map_err(|reason| ApiError::new(StatusCode::FORBIDDEN, reason))
}

/// Where the path really leads, which must be inside the folder.
fn confined(folder: &FilePath, path: &FilePath) -> ApiResult<PathBuf> {
    let resolve = |known: &FilePath| {
        Some(
            known
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(known).ok()?)
                .components()
                .collect::<PathBuf>(),
        )
    };
    let real = path
        .ancestors()
        .find(|known| known.symlink_metadata().is_ok())
        .and_then(resolve);
    real.filter(|real| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder)))
        .ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "this file is a link to somewhere outside the agents folder, so it cannot be changed here"))
}

fn new_path(folder: &FilePath, id: &str) -> ApiResult<PathBuf> {
    let is_plain = |name: &str| {
        !name.is_empty()
            && name.len() <= 200
            && !name.starts_with('.')
            && !name.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    let path = folder.join(format!("{id}.yaml"));
    let is_valid = id.split('/').all(is_plain) && !is_test_file(&path);
    if is_valid {
        Ok(path)
    } else {
        Err(ApiError::unacceptable(format!(
            "`{id}` cannot be a file's id"
        )))
    }
}

/// Replaces the file atomically. It keeps its permissions, and a new one is readable by all.
pub(super) fn write_inside(folder: &FilePath, path: &FilePath, text: &str) -> ApiResult<()> {
    if text.len() > limits::FILE_BYTES {
        return Err(ApiError::unacceptable(
            "the file is larger than the limit of 2 MiB",
        ));
    }
    let path = confined(folder, path)?;
    let permissions = path.metadata().map(|file| file.permissions()).ok();
    #[cfg(unix)]
    let permissions = permissions.or(Some(std::os::unix::fs::PermissionsExt::from_mode(0o644)));
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| baton_connect::write_atomically(&path, text.as_bytes(), permissions));
    written.map_err(|error| {
        ApiError::internal(format!("the file cannot be written: {}", error.kind()))
    })
}

async fn write(app: &App, path: &FilePath, id: String, text: String) -> ApiResult<Json<FileText>> {
    write_inside(writable_folder(app)?, path, &text)?;
    app.library();
    app.store
        .add_version(&id, VersionCause::Saved, &text, now())
        .await?;
    Ok(Json(file_text(id, text)))
}

/// A name as a file's name: lower case, with dashes between its words.
pub(super) fn slug(name: &str, otherwise: &str) -> String {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        otherwise.to_owned()
    } else {
        words.join("-").to_lowercase().chars().take(48).collect()
    }
}

/// Make a file.
#[utoipa::path(post, path = "/api/files", request_body = NewFile, responses((status = 201, body = FileText), (status = 403, body = ErrorBody)))]
async fn create_file(
    State(app): AppState,
    Body(NewFile { name, text }): Body<NewFile>,
) -> ApiResult<(StatusCode, Json<FileText>)> {
    let _writing = app.folder.writing.lock().await;
    let (folder, library, stem) = (
        writable_folder(&app)?,
        app.library(),
        slug(&name, "untitled"),
    );
    let mut ids = (1..).map(|number| {
        if number == 1 {
            stem.clone()
        } else {
            format!("{stem}-{number}")
        }
    });
    let id = ids
        .find(|id| {
            library.entry(id).is_none()
                && folder
                    .join(format!("{id}.yaml"))
                    .symlink_metadata()
                    .is_err()
        })
        .unwrap_or_default();
    Ok((
        StatusCode::CREATED,
        write(&app, &new_path(folder, &id)?, id, text).await?,
    ))
}

/// A file's text.
#[utoipa::path(get, path = "/api/files/{*id}", params(("id" = String, Path)), responses((status = 200, body = FileText), (status = 404, body = ErrorBody)))]
async fn get_file(State(app): AppState, Path(id): Path<String>) -> ApiResult<Json<FileText>> {
    let path = path_of(&app, &id).ok_or_else(|| ApiError::not_found("file"))?;
    Ok(Json(file_text(
        id,
        read_text(&path).map_err(ApiError::unacceptable)?,
    )))
}

/// Save a file, unless it has changed since it was read.
#[utoipa::path(put, path = "/api/files/{*id}", params(("id" = String, Path)), request_body = SaveFile, responses((status = 200, body = FileText), (status = 409, body = ErrorBody)))]
async fn save_file(
    State(app): AppState,
    Path(id): Path<String>,
    Body(SaveFile { text, base }): Body<SaveFile>,
) -> ApiResult<Json<FileText>> {
    let _writing = app.folder.writing.lock().await;
    let folder = writable_folder(&app)?;
    let path = path_of(&app, &id).map_or_else(|| new_path(folder, &id), Ok)?;
    let found = confined(folder, &path)?
        .exists()
        .then(|| read_text(&path))
        .transpose()
        .map_err(ApiError::unacceptable)?;
    if found.as_deref().map(hash) != base {
        return Err(ApiError::conflict(if found.is_some() {
            "the file has changed on disk"
        } else {
            "the file has been deleted from disk"
        }));
    }
    if let Some(found) = found {
        app.store
            .add_version(&id, VersionCause::Replaced, &found, now())
            .await?;
    }
    write(&app, &path, id, text).await
}

/// Delete a file, and keep its text as a version.
#[utoipa::path(delete, path = "/api/files/{*id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_file(State(app): AppState, Path(id): Path<String>) -> ApiResult<StatusCode> {
    let _writing = app.folder.writing.lock().await;
    let path = path_of(&app, &id).ok_or_else(|| ApiError::not_found("file"))?;
    confined(writable_folder(&app)?, &path)?;
    let text = read_text(&path).map_err(|reason| {
        ApiError::unacceptable(format!(
            "no version can be kept, so it is not deleted: {reason}"
        ))
    })?;
    app.store
        .add_version(&id, VersionCause::Deleted, &text, now())
        .await?;
    std::fs::remove_file(path).map_err(|error| {
        ApiError::internal(format!("the file cannot be deleted: {}", error.kind()))
    })?;
    app.library();
    Ok(StatusCode::NO_CONTENT)
}

/// The bundled examples, as shipped.
#[utoipa::path(get, path = "/api/examples", responses((status = 200, body = Vec<FileText>)))]
async fn list_examples() -> Json<Vec<FileText>> {
    Json(
        EXAMPLES
            .iter()
            .map(|(id, text)| file_text((*id).to_owned(), (*text).to_owned()))
            .collect(),
    )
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
    Params(OfFile { file }): Params<OfFile>,
) -> ApiResult<Json<Vec<FileVersion>>> {
    Ok(Json(app.store.versions(file.as_deref()).await?))
}

/// One version's text.
#[utoipa::path(get, path = "/api/versions/{number}", params(("number" = i64, Path)), responses((status = 200, body = FileText), (status = 404, body = ErrorBody)))]
async fn get_version(State(app): AppState, Path(number): Path<i64>) -> ApiResult<Json<FileText>> {
    let (id, text) = app
        .store
        .version(number)
        .await?
        .ok_or_else(|| ApiError::not_found("version"))?;
    Ok(Json(file_text(id, text)))
}

/// Run text that need not be saved.
#[utoipa::path(post, path = "/api/test-runs", request_body = TestRun, responses((status = 201, body = Created), (status = 422, body = ErrorBody)))]
async fn start_test_run(
    State(app): AppState,
    Zone(time_zone): Zone,
    Body(test): Body<TestRun>,
) -> ApiResult<Started> {
    // Where files cannot be written, nobody may run a workflow of their own making either.
    writable_folder(&app)?;
    let library = app.library();
    let draft = library.check_apart(SourceFile::new(test.workflow, test.text));
    let mut rehearsal = Rehearsal {
        breakpoints: test.breakpoints,
        stepping: test.stepping,
        ..Rehearsal::default()
    };
    if let Some(past) = &test.pinned {
        let past = Stored::load(&app, past).await?;
        rehearsal.script = Script::of(past.fresh, &past.events)?;
    }
    let launch = Launch {
        rehearsal: Some(rehearsal),
        message: test.message,
        inputs: test.inputs,
        time_zone,
        ..Launch::default()
    };
    launch::start(
        &app,
        &library,
        &draft,
        launch,
        Occasion {
            offline: test.offline,
            ..Occasion::default()
        },
    )
    .await
    .map(started)
}
