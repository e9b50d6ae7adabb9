//! Saving a run as a workflow test, and running a workflow's tests.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{ErrorBody, RunStatus, RunTests, SaveTest, TestResult, TestResults};
use baton_runtime::testing::{Tester, WorkflowTest, tests_in};
use baton_runtime::{SourceFile, read_folder};
use tokio::task::block_in_place;
use utoipa_axum::routes;

use super::Routes;
use super::files::{slug, writable_folder, write_inside};
use crate::app::AppState;
use crate::error::{ApiError, ApiResult, Body};
use crate::replay::Stored;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(save_as_test))
        .routes(routes!(run_tests))
}

/// Write a run as a test beside its workflow, and run that test.
#[utoipa::path(post, path = "/api/runs/{id}/test", params(("id" = String, Path)), request_body = SaveTest,
    responses((status = 201, body = TestResult), (status = 422, body = ErrorBody)))]
async fn save_as_test(
    State(app): AppState,
    Path(id): Path<String>,
    Body(SaveTest { name }): Body<SaveTest>,
) -> ApiResult<(StatusCode, Json<TestResult>)> {
    let (stored, library) = (Stored::load(&app, &id).await?, app.library());
    if ![RunStatus::Completed, RunStatus::Failed, RunStatus::Waiting]
        .contains(&stored.current()?.status())
    {
        return Err(ApiError::unacceptable(
            "only a run that has completed, has failed or is waiting can become a test",
        ));
    }
    let workflow = library
        .entry(&stored.info.workflow)
        .filter(|_| !stored.info.plain_chat)
        .and_then(|entry| entry.path.as_ref());
    let workflow = workflow.ok_or_else(|| {
        ApiError::unacceptable("a test lies beside its workflow's file, so save the workflow first")
    })?;
    let text = WorkflowTest::record(&stored.fresh, &stored.events)?
        .to_yaml()
        .map_err(ApiError::internal)?;
    let _writing = app.folder.writing.lock().await;
    let (folder, name) = (writable_folder(&app)?, slug(&name, "run"));
    let numbered = |number| {
        workflow.with_extension(if number == 1 {
            format!("{name}.test.yaml")
        } else {
            format!("{name}-{number}.test.yaml")
        })
    };
    let path = (1..)
        .map(numbered)
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default();
    write_inside(folder, &path, &text)?;
    let result = block_in_place(|| {
        Tester::new(read_folder(folder), library.surroundings().policy.max_steps)
            .run_file(&path, &stored.info.workflow)
    });
    Ok((StatusCode::CREATED, Json(result)))
}

/// Run a workflow's tests, with no model and no network.
#[utoipa::path(post, path = "/api/tests", request_body = RunTests, responses((status = 200, body = TestResults)))]
async fn run_tests(
    State(app): AppState,
    Body(RunTests { workflow, text }): Body<RunTests>,
) -> ApiResult<Json<TestResults>> {
    let folder = app
        .config
        .agents_dir
        .as_deref()
        .ok_or_else(|| ApiError::not_found("workflow"))?;
    if text.is_some() {
        writable_folder(&app)?;
    }
    Ok(Json(block_in_place(|| {
        let mut files = read_folder(folder);
        files.retain(|file| file.id != workflow || text.is_none());
        files.extend(text.map(|text| SourceFile::new(&workflow, text)));
        let (tests, mut tester) = (
            tests_in(folder, &files),
            Tester::new(files, app.connections.settings().max_steps),
        );
        let tests = tests
            .iter()
            .filter(|(_, id)| *id == workflow)
            .map(|(path, _)| tester.run_file(path, &workflow))
            .collect();
        TestResults {
            tests,
            unreached: tester.unreached(&workflow),
        }
    })))
}
