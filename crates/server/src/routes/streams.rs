//! Server-sent events: one run's, for programs, and a browser tab's one stream. Both end when the
//! server stops, so that their clients go on at another replica.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use baton_api::{ErrorBody, RunUpdate, StreamEvent};
use baton_app::Member;
use baton_app::{FeedItem, Follower, RunId};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, As, Params, TheRun};
use crate::route::{Route, routes};
use crate::sse::{SseSender, data, stream};

const MOST_RUNS_FOLLOWED: usize = 200;

pub(super) const ROUTES: &[Route] = routes![follow_run, follow_everything];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct After {
    /// The id of the last event seen. `Last-Event-ID` wins over it.
    after: Option<u64>,
}

/// A run's events, until it ends or waits.
///
/// Each stored event has an id, and its data is a list of updates. An event named `draft` has no
/// id, and carries part of a reply that is being written.
#[utoipa::path(get, path = "/api/runs/{id}/events", params(("id" = String, Path), After), responses(
    (status = 200, body = Vec<RunUpdate>, content_type = "text/event-stream"),
    (status = 204, description = "The run is over, and has no later event."),
    (status = 404, body = ErrorBody)))]
async fn follow_run(
    State(app): AppState,
    TheRun(run): TheRun,
    headers: HeaderMap,
    Params(query): Params<After>,
) -> ApiResult<Response> {
    let last_seen = headers.get("last-event-id");
    let last_seen = last_seen.and_then(|value| value.to_str().ok()?.parse().ok());
    let cursor = last_seen.or(query.after).unwrap_or(0);
    let follower = app.view.follow(&run, cursor).await?;
    if follower.had_seen_the_end() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(stream(async move |client| {
        let relaying = relay(&run.id, follower, &client);
        app.stopping.run_until_cancelled(relaying).await
    }))
}

async fn relay(run: &RunId, mut follower: Follower, client: &SseSender) -> ApiResult<()> {
    loop {
        match follower.next().await? {
            FeedItem::Events {
                cursor,
                updates,
                is_at_rest,
            } => {
                for (updates, before) in updates.iter().zip(cursor - updates.len() as u64..cursor) {
                    client
                        .send(data(updates).id((before + 1).to_string()))
                        .await;
                }
                if is_at_rest {
                    return Ok(());
                }
            }
            FeedItem::Draft(draft, offset) => {
                let run = run.to_string();
                let piece = data(&StreamEvent::Draft { run, draft, offset });
                client.send(piece.event("draft")).await;
            }
            FeedItem::Gone => return Ok(()),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Following {
    /// `ID:CURSOR` for each run to follow, parted by commas.
    runs: Option<String>,
}

/// Everything that a browser tab needs to stay in step.
#[utoipa::path(get, path = "/api/stream", params(Following), responses((status = 200, body = StreamEvent, content_type = "text/event-stream")))]
async fn follow_everything(
    State(app): AppState,
    As(member): As<Member>,
    Params(query): Params<Following>,
) -> ApiResult<Response> {
    let parse = |item: &str| {
        let (id, cursor) = item.split_once(':')?;
        Some((RunId::from(id), cursor.parse::<u64>().ok()?))
    };
    let items = query.runs.iter().flat_map(|runs| runs.split(','));
    let runs: Option<Vec<_>> = items.filter(|item| !item.is_empty()).map(parse).collect();
    let runs = runs
        .filter(|runs| runs.len() <= MOST_RUNS_FOLLOWED)
        .ok_or_else(|| {
            let reason = "`runs` must list at most 200 of ID:CURSOR";
            ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, reason)
        })?;
    Ok(stream(async move |client| {
        let send = |event: StreamEvent| client.send(data(&event));
        let following = app.view.follow_everything(&member, runs, send);
        app.stopping.run_until_cancelled(following).await
    }))
}
