//! Saving a run as a workflow test, and running a workflow's tests.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{ErrorBody, RunTests, SaveTest, TestResult, TestResults};
use baton_app::Author;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, TheRun};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![save_as_test, run_tests];

/// Write a run as a test beside its workflow, and run that test.
#[utoipa::path(post, path = "/api/runs/{id}/test", params(("id" = String, Path)), request_body = SaveTest,
    responses((status = 201, body = TestResult), (status = 422, body = ErrorBody)))]
async fn save_as_test(
    State(app): AppState,
    TheRun(run): TheRun,
    Body(SaveTest { name }): Body<SaveTest>,
) -> ApiResult<(StatusCode, Json<TestResult>)> {
    let result = app.tests.save(&run, &name).await?;
    Ok((StatusCode::CREATED, Json(result)))
}

/// Run a workflow's tests, with no model and no network.
#[utoipa::path(post, path = "/api/tests", request_body = RunTests, responses((status = 200, body = TestResults)))]
async fn run_tests(
    State(app): AppState,
    As(author): As<Author>,
    Body(request): Body<RunTests>,
) -> ApiResult<Json<TestResults>> {
    Ok(Json(app.tests.run(&author, request)?))
}
