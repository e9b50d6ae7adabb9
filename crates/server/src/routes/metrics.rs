//! `/metrics`, and the timing of requests for it.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use baton_app::Admin;

use crate::error::ApiResult;
use crate::extract::{AppState, As};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn time_request(
    State(app): AppState,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let response = next.run(request).await;
    let status = response.status();
    app.metrics
        .note_request(route.as_str(), status.as_str(), start.elapsed());
    response
}

pub(super) async fn report(State(app): AppState, As(_): As<Admin>) -> ApiResult<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, OPEN_METRICS)],
        app.metrics.report().await?,
    ))
}
