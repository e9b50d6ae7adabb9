//! What authors see and set of schedules and webhooks, beyond the file.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use baton_api::{ErrorBody, FailureMail, HookSecret, NewHookSecret, ScheduleTimes, TriggerStatus};
use baton_app::Author;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, OfWorkflow, Params, ServerConfig};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] =
    routes![get_status, make_secret, set_failure_mail, get_next_times];

/// A workflow's webhook address, and what became of its latest due times and deliveries.
#[utoipa::path(get, path = "/api/triggers", params(OfWorkflow), responses((status = 200, body = TriggerStatus)))]
async fn get_status(
    State(app): AppState,
    As(author): As<Author>,
    config: ServerConfig,
    headers: HeaderMap,
    Params(OfWorkflow { workflow }): Params<OfWorkflow>,
) -> ApiResult<Json<TriggerStatus>> {
    let origin = config.origin(&headers);
    Ok(Json(
        app.triggers.status(&author, &workflow, &origin).await?,
    ))
}

/// Make a webhook's secret, in place of its last one.
#[utoipa::path(post, path = "/api/hook-secrets", request_body = NewHookSecret,
    responses((status = 201, body = HookSecret), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn make_secret(
    State(app): AppState,
    As(author): As<Author>,
    Body(NewHookSecret { workflow }): Body<NewHookSecret>,
) -> ApiResult<(StatusCode, Json<HookSecret>)> {
    let secret = app.triggers.make_secret(&author, &workflow).await?;
    Ok((StatusCode::CREATED, Json(secret)))
}

/// Say whether the caller is to be mailed when a triggered run of a workflow fails.
#[utoipa::path(put, path = "/api/failure-mail", request_body = FailureMail,
    responses((status = 204), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn set_failure_mail(
    State(app): AppState,
    As(author): As<Author>,
    Body(wish): Body<FailureMail>,
) -> ApiResult<StatusCode> {
    app.triggers.set_failure_mail(&author, wish).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Rule {
    cron: String,
    /// UTC by default.
    time_zone: Option<String>,
}

/// The next five times at which a schedule would be due.
#[utoipa::path(get, path = "/api/schedule-times", params(Rule), responses((status = 200, body = ScheduleTimes), (status = 422, body = ErrorBody)))]
async fn get_next_times(
    State(app): AppState,
    As(author): As<Author>,
    Params(rule): Params<Rule>,
) -> ApiResult<Json<ScheduleTimes>> {
    let zone = rule.time_zone.as_deref().unwrap_or("UTC");
    Ok(Json(app.triggers.next_times(&author, &rule.cron, zone)?))
}
