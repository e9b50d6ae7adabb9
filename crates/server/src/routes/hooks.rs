//! Webhooks' deliveries. The guard lets them through, as each has a proof of its own.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_api::{Created, ErrorBody, LARGEST_UPLOAD, Report, RunStatus};
use baton_app::{App, Authorized, Envelope, Error, FeedItem, RunRecord};
use futures_util::StreamExt;
use tokio::sync::Semaphore;

use crate::delivered;
use crate::error::ApiResult;
use crate::extract::{AppState, LONGEST_BODY};
use crate::long_json::long_json;
use crate::route::{Route, routes};

const LONGEST_WAIT: Duration = Duration::from_secs(300);
const LONGEST_UPLOAD: Duration = Duration::from_secs(60);
const SMALL_BODY: usize = 256 << 10;

/// A signature is checked only once its body is read, so strangers could fill the memory.
static LARGE_BODIES: Semaphore = Semaphore::const_new(8);

pub(super) const ROUTES: &[Route] = routes![deliver];

/// Start a workflow that has a `webhook`, with its secret as a Bearer token or in a signature.
#[utoipa::path(post, path = "/hooks/{*id}",
    params(("id" = String, Path), ("wait" = Option<f64>, Query, description = "Seconds to wait for the run's report, up to 300.")),
    request_body(content = Object, description = "JSON, a form or text."),
    responses(
        (status = 200, body = Report, description = "The run has ended, or waits for an answer."),
        (status = 202, body = Created, description = "The run is stored. After a wait, the body is its report so far."),
        (status = 401, body = ErrorBody), (status = 403, body = ErrorBody), (status = 404, body = ErrorBody),
        (status = 413, body = ErrorBody), (status = 422, body = ErrorBody), (status = 429, body = ErrorBody)))]
async fn deliver(
    State(app): AppState,
    Path(id): Path<String>,
    request: Request,
) -> ApiResult<Response> {
    let hook = app.triggers.hook(&id).await?;
    let headers: Vec<_> = (request.headers().iter())
        .map(|(name, value)| {
            (
                name.to_string(),
                String::from_utf8_lossy(value.as_bytes()).into_owned(),
            )
        })
        .collect();
    let query = form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes());
    let (wait, query): (Vec<_>, _) = query.into_owned().partition(|(name, _)| name == "wait");
    let content_type = request.headers().get(header::CONTENT_TYPE).cloned();
    let content_type = content_type.as_ref().and_then(|value| value.to_str().ok());
    let wait = wait.first().map(|(_, seconds)| time_to_wait(seconds));
    // A signature is checked against the whole body, which a stranger must not make us hold.
    let limit =
        match content_type.is_some_and(delivered::may_have_files) && hook.is_proven_by(&headers) {
            true => LONGEST_BODY + LARGEST_UPLOAD as usize,
            false => LONGEST_BODY,
        };
    let (wait, body) = match (wait.transpose(), whole_body(request, limit).await) {
        (Ok(wait), Ok(body)) => (wait, body),
        (Err(refusal), _) | (_, Err(refusal)) => {
            return Err(app.triggers.turn_away(&hook, refusal).await.into());
        }
    };
    let envelope = Envelope {
        headers,
        query,
        body: &body,
    };
    let content = delivered::read(content_type.unwrap_or(""), body.clone());
    let accepted = app.triggers.deliver(&hook, &envelope, content).await?;
    // It is stored, so nothing that goes wrong from here on may make its sender try again.
    if let Some(wait) = wait
        && let Ok(run) = app.triggers.run_of(&accepted).await
        && let Ok(report) = report_within(&app, &run, wait).await
    {
        let status = match report.status {
            RunStatus::Queued | RunStatus::Running => StatusCode::ACCEPTED,
            _ => StatusCode::OK,
        };
        return Ok((status, long_json(report).await?).into_response());
    }
    let id = accepted.id.to_string();
    Ok((StatusCode::ACCEPTED, Json(Created { id })).into_response())
}

fn time_to_wait(seconds: &str) -> Result<Duration, Error> {
    let wait = seconds
        .parse()
        .ok()
        .and_then(|number| Duration::try_from_secs_f64(number).ok());
    let refusal = || Error::Invalid("`wait` must be a number of seconds".to_owned());
    Ok(wait.ok_or_else(refusal)?.min(LONGEST_WAIT))
}

async fn whole_body(request: Request, limit: usize) -> Result<Bytes, Error> {
    let broken = || Error::Invalid("the body broke off, or took over a minute".to_owned());
    let reading = async {
        let (mut pieces, mut body, mut place) =
            (request.into_body().into_data_stream(), Vec::new(), None);
        while let Some(piece) = pieces.next().await {
            body.extend_from_slice(&piece.map_err(|_| broken())?);
            if body.len() > limit {
                return Err(Error::TooLarge(limit >> 20));
            }
            if body.len() > SMALL_BODY && place.is_none() {
                place = LARGE_BODIES.acquire().await.ok();
            }
        }
        Ok(body.into())
    };
    (tokio::time::timeout(LONGEST_UPLOAD, reading).await).map_err(|_| broken())?
}

async fn report_within(
    app: &App,
    run: &Authorized<RunRecord>,
    wait: Duration,
) -> Result<Report, Error> {
    let mut follower = app.view.follow(run, 0).await?;
    let at_rest = async {
        while let Ok(
            FeedItem::Draft(..)
            | FeedItem::Events {
                is_at_rest: false, ..
            },
        ) = follower.next().await
        {}
    };
    let _ = tokio::time::timeout(wait, app.stopping.run_until_cancelled(at_rest)).await;
    app.view.report(run).await
}
