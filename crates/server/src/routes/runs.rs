//! Starting, answering, inspecting, listing and deleting runs.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use baton_api::{
    Answer, Created, ErrorBody, Report, RunPage, RunStatus, RunView, StartRun, StepLog, Variables,
};
use baton_runtime::{Launch, Order};
use baton_store::RunFilter;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::app::{App, AppState};
use crate::error::{ApiError, ApiResult, Body, Params, Zone};
use crate::feed::Change;
use crate::inspect::{self, Mask};
use crate::launch::{self, Occasion};
use crate::replay::Stored;
use crate::work;

const MOST_RUNS_ON_A_PAGE: u32 = 200;

pub(super) type Started = (StatusCode, Json<Created>);

pub(super) fn started(id: String) -> Started {
    (StatusCode::CREATED, Json(Created { id }))
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_run, list_runs))
        .routes(routes!(get_report, delete_run))
        .routes(routes!(answer_question))
        .routes(routes!(cancel_run))
        .routes(routes!(run_again))
        .routes(routes!(get_view))
        .routes(routes!(get_step_log))
        .routes(routes!(get_variables))
        .routes(routes!(download_log))
}

/// Start a workflow as a background job.
#[utoipa::path(post, path = "/api/runs", request_body = StartRun,
    responses((status = 201, body = Created), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn start_run(
    State(app): AppState,
    Zone(time_zone): Zone,
    Body(request): Body<StartRun>,
) -> ApiResult<Started> {
    let library = app.library();
    let launch = Launch {
        message: request.message.unwrap_or_default(),
        inputs: request.inputs.unwrap_or_default(),
        time_zone,
        ..Launch::default()
    };
    launch::start(
        &app,
        &library,
        launch::workflow(&library, &request.workflow)?,
        launch,
        Occasion::default(),
    )
    .await
    .map(started)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    workflow: Option<String>,
    status: Option<RunStatus>,
    /// The `next` of the page before.
    before: Option<i64>,
    limit: Option<u32>,
}

/// List runs, the latest first.
#[utoipa::path(get, path = "/api/runs", params(Listing), responses((status = 200, body = RunPage)))]
async fn list_runs(
    State(app): AppState,
    Params(listing): Params<Listing>,
) -> ApiResult<Json<RunPage>> {
    let limit = listing.limit.unwrap_or(50).clamp(1, MOST_RUNS_ON_A_PAGE);
    let workflow = listing.workflow.filter(|id| !id.is_empty());
    let mut page = app
        .store
        .runs(&RunFilter {
            workflow,
            status: listing.status,
            before: listing.before,
            limit,
        })
        .await?;
    page.runs
        .iter_mut()
        .flat_map(|run| &mut run.questions)
        .for_each(|question| Mask::default().question(question));
    Ok(Json(page))
}

/// A run's status and results.
#[utoipa::path(get, path = "/api/runs/{id}", params(("id" = String, Path)), responses((status = 200, body = Report), (status = 404, body = ErrorBody)))]
async fn get_report(State(app): AppState, Path(id): Path<String>) -> ApiResult<Json<Report>> {
    inspect::report(&Stored::load(&app, &id).await?).map(Json)
}

/// Answer a question.
#[utoipa::path(post, path = "/api/runs/{id}/answer", params(("id" = String, Path)), request_body = Answer,
    responses((status = 204), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn answer_question(
    State(app): AppState,
    Path(id): Path<String>,
    Body(Answer { key, text }): Body<Answer>,
) -> ApiResult<StatusCode> {
    work::order(&app, &id, Order::Answer { key, text })
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Stop a run and its calls. One that is over stays as it is.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn cancel_run(State(app): AppState, Path(id): Path<String>) -> ApiResult<StatusCode> {
    cancel(&app, &id).await.map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn cancel(app: &Arc<App>, id: &str) -> ApiResult<()> {
    work::order(app, id, Order::Cancel).await.or_else(|error| {
        if error.status == StatusCode::CONFLICT {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// Stop a run and delete it.
#[utoipa::path(delete, path = "/api/runs/{id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_run(State(app): AppState, Path(id): Path<String>) -> ApiResult<StatusCode> {
    let chat = app
        .store
        .run_summary(&id)
        .await?
        .and_then(|run| run.info.chat);
    cancel(&app, &id).await?;
    app.store.delete_run(&id).await?;
    app.feeds.tell(Change::RunDeleted(id));
    if let Some(chat) = chat {
        app.feeds.tell(Change::Chat(chat));
    }
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Consent {
    /// Without this, a run that made calls with side effects gets 409, which names them.
    #[serde(default)]
    confirmed: bool,
}

/// Start the current file as a job, with this run's message and inputs.
#[utoipa::path(post, path = "/api/runs/{id}/again", params(("id" = String, Path), Consent),
    responses((status = 201, body = Created), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn run_again(
    State(app): AppState,
    Path(id): Path<String>,
    Params(consent): Params<Consent>,
    Zone(time_zone): Zone,
) -> ApiResult<Started> {
    let old = Stored::load(&app, &id).await?;
    if !consent.confirmed {
        inspect::refuse_to_repeat(&old, 0)?;
    }
    let (library, setup) = (app.library(), old.fresh.setup());
    let launch = Launch {
        message: setup.message.to_string(),
        time_zone: time_zone.or_else(|| setup.time_zone.clone()),
        inputs: (setup.inputs.iter())
            .map(|(name, value)| (name.to_string(), value.to_json()))
            .collect(),
        ..Launch::default()
    };
    let occasion = Occasion {
        origin: Some(id),
        ..Occasion::default()
    };
    launch::start(
        &app,
        &library,
        launch::workflow(&library, &old.info.workflow)?,
        launch,
        occasion,
    )
    .await
    .map(started)
}

/// A run's graph, steps and reply.
#[utoipa::path(get, path = "/api/runs/{id}/view", params(("id" = String, Path)), responses((status = 200, body = RunView)))]
async fn get_view(State(app): AppState, Path(id): Path<String>) -> ApiResult<Json<RunView>> {
    Ok(Json(inspect::view(&app, &Stored::load(&app, &id).await?)))
}

/// What one step has done.
#[utoipa::path(get, path = "/api/runs/{id}/steps/{index}", params(("id" = String, Path), ("index" = u32, Path)), responses((status = 200, body = StepLog)))]
async fn get_step_log(
    State(app): AppState,
    Path((id, step)): Path<(String, u32)>,
) -> ApiResult<Json<StepLog>> {
    let mut logs = inspect::step_logs(&Stored::load(&app, &id).await?, Some(step))?;
    logs.remove(&step)
        .map(Json)
        .ok_or_else(|| ApiError::not_found("step"))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtStep {
    step: Option<u32>,
}

/// The variables as a step left them, or as they are now.
#[utoipa::path(get, path = "/api/runs/{id}/variables", params(("id" = String, Path), AtStep), responses((status = 200, body = Variables)))]
async fn get_variables(
    State(app): AppState,
    Path(id): Path<String>,
    Params(at): Params<AtStep>,
) -> ApiResult<Json<Variables>> {
    inspect::variables(&Stored::load(&app, &id).await?, at.step).map(Json)
}

/// Every step's log, as a text file.
#[utoipa::path(get, path = "/api/runs/{id}/log", params(("id" = String, Path)), responses((status = 200, body = String)))]
async fn download_log(
    State(app): AppState,
    Path(id): Path<String>,
) -> ApiResult<impl IntoResponse> {
    let stored = Stored::load(&app, &id).await?;
    let file = format!("attachment; filename=\"run-{}.log\"", stored.info.id);
    Ok((
        [(header::CONTENT_DISPOSITION, file)],
        inspect::text_log(&stored, &inspect::view(&app, &stored))?,
    ))
}
