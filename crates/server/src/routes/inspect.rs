//! Looking into a run: its diagram, its steps and its variables.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_api::{ErrorBody, Preview, PreviewFormula, RunSource, RunView, StepLog, Variables};
use baton_app::VariablesAt;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, Body, Params, TheRun};
use crate::long_json::long_json;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    get_view,
    get_outputs,
    get_source,
    get_step_log,
    get_variables,
    preview_formula,
    download_log
];

/// A run's graph, steps and reply.
#[utoipa::path(get, path = "/api/runs/{id}/view", params(("id" = String, Path)), responses((status = 200, body = RunView)))]
async fn get_view(State(app): AppState, TheRun(run): TheRun) -> ApiResult<Response> {
    long_json(app.view.run(&run).await?).await
}

/// Its outputs, masked and cut for showing. The report has them whole.
#[utoipa::path(get, path = "/api/runs/{id}/outputs", params(("id" = String, Path)), responses((status = 200, body = Object)))]
async fn get_outputs(State(app): AppState, TheRun(run): TheRun) -> ApiResult<impl IntoResponse> {
    Ok(Json(app.view.outputs(&run).await?))
}

/// The file as the run had it.
#[utoipa::path(get, path = "/api/runs/{id}/source", params(("id" = String, Path)), responses((status = 200, body = RunSource)))]
async fn get_source(State(app): AppState, TheRun(run): TheRun) -> ApiResult<Json<RunSource>> {
    Ok(Json(app.view.source(&run).await?))
}

/// What one step has done.
#[utoipa::path(get, path = "/api/runs/{id}/steps/{index}", params(("id" = String, Path), ("index" = u32, Path)), responses((status = 200, body = StepLog)))]
async fn get_step_log(
    State(app): AppState,
    Path((_, step)): Path<(String, u32)>,
    TheRun(run): TheRun,
) -> ApiResult<Response> {
    long_json(app.view.step_log(&run, step).await?).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtStep {
    /// As this step left them.
    step: Option<u32>,
    /// As this step found them.
    before: Option<u32>,
    /// The latest of the workflow that this step invoked.
    inside: Option<u32>,
}

/// The variables at a step, or as they are now.
#[utoipa::path(get, path = "/api/runs/{id}/variables", params(("id" = String, Path), AtStep), responses((status = 200, body = Variables)))]
async fn get_variables(
    State(app): AppState,
    TheRun(run): TheRun,
    Params(at): Params<AtStep>,
) -> ApiResult<Json<Variables>> {
    let at = (at.step.map(VariablesAt::After))
        .or(at.before.map(VariablesAt::Before))
        .or(at.inside.map(VariablesAt::Inside))
        .unwrap_or(VariablesAt::Now);
    Ok(Json(app.view.variables(&run, at).await?))
}

/// Work out a formula with the variables that a step started with.
#[utoipa::path(post, path = "/api/runs/{id}/preview", params(("id" = String, Path)), request_body = PreviewFormula,
    responses((status = 200, body = Preview), (status = 422, body = ErrorBody)))]
async fn preview_formula(
    State(app): AppState,
    TheRun(run): TheRun,
    Body(request): Body<PreviewFormula>,
) -> ApiResult<Json<Preview>> {
    Ok(Json(app.view.preview(&run, &request).await?))
}

/// Every step's log, as a text file.
#[utoipa::path(get, path = "/api/runs/{id}/log", params(("id" = String, Path)), responses((status = 200, body = String)))]
async fn download_log(State(app): AppState, TheRun(run): TheRun) -> ApiResult<impl IntoResponse> {
    let file = format!("attachment; filename=\"run-{}.log\"", run.id);
    let text = axum::body::Body::from_stream(app.view.text_log(&run).await?);
    let kind = "text/plain; charset=utf-8".to_owned();
    Ok((
        [
            (header::CONTENT_DISPOSITION, file),
            (header::CONTENT_TYPE, kind),
        ],
        text,
    ))
}
