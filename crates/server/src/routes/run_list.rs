//! Finding runs. Each route takes the same filters.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use baton_api::{ErrorBody, Neighbours, PathCounts, RunPage, RunStatus};
use baton_app::Member;
use baton_app::RunQuery;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Paging, Params, TheRun};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![list_runs, export_runs, count_paths, find_neighbours];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filters {
    workflow: Option<String>,
    status: Option<RunStatus>,
    /// Gives test runs, in place of real ones.
    #[serde(default)]
    tests: bool,
    /// Words that a run's name, message, outputs, questions, answers or error must all have.
    search: Option<String>,
    /// The id of a step that a run must have come to.
    step: Option<String>,
    /// The first day on which it may have started, such as 2026-03-31.
    from: Option<String>,
    /// The last such day.
    to: Option<String>,
    /// The time zone of those days, and of the times in a CSV file. Without it, UTC.
    zone: Option<String>,
}

impl From<Filters> for RunQuery {
    fn from(filters: Filters) -> Self {
        Self {
            workflow: filters.workflow,
            status: filters.status,
            tests: filters.tests,
            search: filters.search,
            step: filters.step,
            from: filters.from,
            to: filters.to,
            time_zone: filters.zone,
        }
    }
}

/// List runs, the latest first.
#[utoipa::path(get, path = "/api/runs", params(Filters, Paging), responses((status = 200, body = RunPage), (status = 422, body = ErrorBody)))]
async fn list_runs(
    State(app): AppState,
    As(member): As<Member>,
    Params(filters): Params<Filters>,
    Params(Paging { before, limit }): Params<Paging>,
) -> ApiResult<Json<RunPage>> {
    Ok(Json(
        app.view
            .runs(&member, filters.into(), before, limit)
            .await?,
    ))
}

/// Every run that fits, with its outputs and answers, as a CSV file.
#[utoipa::path(get, path = "/api/runs.csv", params(Filters),
    responses((status = 200, body = String, content_type = "text/csv"), (status = 422, body = ErrorBody)))]
async fn export_runs(
    State(app): AppState,
    As(member): As<Member>,
    Params(filters): Params<Filters>,
) -> ApiResult<impl IntoResponse> {
    let headers = [
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"runs.csv\"",
        ),
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
    ];
    let rows = app.view.runs_as_csv(&member, filters.into()).await?;
    Ok((headers, axum::body::Body::from_stream(rows)))
}

/// How many of a workflow's runs came to each step, and chose each lane.
#[utoipa::path(get, path = "/api/run-paths", params(Filters), responses((status = 200, body = PathCounts), (status = 422, body = ErrorBody)))]
async fn count_paths(
    State(app): AppState,
    As(member): As<Member>,
    Params(filters): Params<Filters>,
) -> ApiResult<Json<PathCounts>> {
    Ok(Json(app.view.path_counts(&member, filters.into()).await?))
}

/// The runs on either side of this one, among those that fit.
#[utoipa::path(get, path = "/api/runs/{id}/neighbours", params(("id" = String, Path), Filters),
    responses((status = 200, body = Neighbours), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn find_neighbours(
    State(app): AppState,
    TheRun(run): TheRun,
    Params(filters): Params<Filters>,
) -> ApiResult<Json<Neighbours>> {
    Ok(Json(app.view.neighbours(&run, filters.into()).await?))
}
