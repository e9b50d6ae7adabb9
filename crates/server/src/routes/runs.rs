//! Starting, answering, sharing and deleting runs.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use baton_api::{Answer, Breakpoints, Created, ErrorBody, Report, Rerun, TestRun};
use baton_app::Author;
use baton_app::{Delivery, RunId, StartRun};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Started, started};
use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, Caller, InPath, Key, Params, TheRun, Zone};
use crate::long_json::long_json;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    start_run,
    get_report,
    delete_run,
    answer_question,
    cancel_run,
    share_run,
    unshare_run,
    run_again,
    rerun_from_step,
    start_test_run,
    set_breakpoints
];

/// Start a workflow as a background job.
#[utoipa::path(post, path = "/api/runs", request_body = baton_api::StartRun,
    responses((status = 201, body = Created), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn start_run(
    State(app): AppState,
    Caller(actor): Caller,
    Zone(time_zone): Zone,
    Key(key): Key,
    Body(job): Body<baton_api::StartRun>,
) -> ApiResult<Started> {
    let run = app
        .runs
        .start(&actor, StartRun::job(job, time_zone), key)
        .await?;
    Ok(started(&run))
}

/// Run text that need not be saved.
#[utoipa::path(post, path = "/api/test-runs", request_body = TestRun, responses((status = 201, body = Created), (status = 422, body = ErrorBody)))]
async fn start_test_run(
    State(app): AppState,
    As(author): As<Author>,
    Zone(time_zone): Zone,
    Key(key): Key,
    Body(test): Body<TestRun>,
) -> ApiResult<Started> {
    let run = app
        .runs
        .start(&author, StartRun::test_run(test, time_zone), key)
        .await?;
    Ok(started(&run))
}

/// Make a new run that starts from the state before a step of this one, which stays as it is.
#[utoipa::path(post, path = "/api/runs/{id}/rerun", params(("id" = String, Path)), request_body = Rerun,
    responses((status = 201, body = Created), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn rerun_from_step(
    State(app): AppState,
    Caller(actor): Caller,
    TheRun(old): TheRun,
    Key(key): Key,
    Body(rerun): Body<Rerun>,
) -> ApiResult<Started> {
    let run = app
        .runs
        .start(&actor, StartRun::FromStep(old, rerun), key)
        .await?;
    Ok(started(&run))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Consent {
    /// Without this, a run that made calls with side effects gets 409, which names them.
    #[serde(default)]
    confirmed: bool,
}

/// Start the current file with this run's message and inputs, as a job or else as a test run like this one.
#[utoipa::path(post, path = "/api/runs/{id}/again", params(("id" = String, Path), Consent),
    responses((status = 201, body = Created), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn run_again(
    State(app): AppState,
    Caller(actor): Caller,
    TheRun(old): TheRun,
    Params(Consent { confirmed }): Params<Consent>,
    Zone(time_zone): Zone,
    Key(key): Key,
) -> ApiResult<Started> {
    let again = StartRun::Again {
        run: old,
        may_repeat_calls: confirmed,
        time_zone,
    };
    let run = app.runs.start(&actor, again, key).await?;
    Ok(started(&run))
}

/// Change where a test run that is under way stops.
#[utoipa::path(put, path = "/api/runs/{id}/breakpoints", params(("id" = String, Path)), request_body = Breakpoints,
    responses((status = 204), (status = 202), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn set_breakpoints(
    State(app): AppState,
    TheRun(run): TheRun,
    Body(Breakpoints { steps }): Body<Breakpoints>,
) -> ApiResult<StatusCode> {
    Ok(status_of(app.runs.set_breakpoints(&run, steps).await?))
}

/// A run's status and results.
#[utoipa::path(get, path = "/api/runs/{id}", params(("id" = String, Path)), responses((status = 200, body = Report), (status = 404, body = ErrorBody)))]
async fn get_report(State(app): AppState, TheRun(run): TheRun) -> ApiResult<Response> {
    long_json(app.view.report(&run).await?).await
}

fn status_of(delivery: Delivery) -> StatusCode {
    match delivery {
        Delivery::Applied => StatusCode::NO_CONTENT,
        Delivery::Stored => StatusCode::ACCEPTED,
    }
}

/// Answer a question. One that has assignees takes an answer only from them, or from an admin.
#[utoipa::path(post, path = "/api/runs/{id}/answer", params(("id" = String, Path)), request_body = Answer, responses(
    (status = 204, description = "The run has taken the answer."),
    (status = 202, description = "The answer is stored, and the run will get it once."),
    (status = 403, body = ErrorBody), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn answer_question(
    State(app): AppState,
    Caller(actor): Caller,
    InPath(id): InPath<RunId>,
    Body(Answer { key, text, upload }): Body<Answer>,
) -> ApiResult<StatusCode> {
    let question = app.access.question(&actor, &id, &key).await?;
    Ok(status_of(app.runs.answer(&question, text, upload).await?))
}

/// Stop a run and its calls. One that is over stays as it is.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", params(("id" = String, Path)), responses(
    (status = 204, description = "The run is over."),
    (status = 202, description = "The cancellation is stored, and the run will get it."),
    (status = 404, body = ErrorBody)))]
async fn cancel_run(State(app): AppState, TheRun(run): TheRun) -> ApiResult<StatusCode> {
    Ok(status_of(app.runs.cancel(&run).await?))
}

/// Stop a run and delete it.
#[utoipa::path(delete, path = "/api/runs/{id}", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody)))]
async fn delete_run(State(app): AppState, TheRun(run): TheRun) -> ApiResult<StatusCode> {
    app.runs.delete(&run).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let the authors inspect a private run, with all that it was given of its chat.
#[utoipa::path(put, path = "/api/runs/{id}/share", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody)))]
async fn share_run(State(app): AppState, TheRun(run): TheRun) -> ApiResult<StatusCode> {
    app.runs.share(&run, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a shared run private again.
#[utoipa::path(delete, path = "/api/runs/{id}/share", params(("id" = String, Path)), responses((status = 204), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody)))]
async fn unshare_run(State(app): AppState, TheRun(run): TheRun) -> ApiResult<StatusCode> {
    app.runs.share(&run, false).await?;
    Ok(StatusCode::NO_CONTENT)
}
