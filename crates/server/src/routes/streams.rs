//! Server-sent events: one run's, for programs, and a browser tab's one stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use baton_api::{ErrorBody, RunStatus, RunUpdate, StreamEvent};
use baton_engine::Then;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::app::{App, AppState};
use crate::error::{ApiError, ApiResult, Params};
use crate::feed::{Follower, News};
use crate::inspect;

const MOST_RUNS_FOLLOWED: usize = 200;
/// A busy server's changes to the run history are told this often at most.
const HISTORY_INTERVAL: Duration = Duration::from_millis(200);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(follow_run))
        .routes(routes!(follow_everything))
}

/// The sending end of a stream. Sending waits for a slow client.
#[derive(Clone)]
pub(super) struct Outlet(mpsc::Sender<Event>);

impl Outlet {
    pub async fn send(&self, event: Event) {
        // Once the client has gone, the producer is dropped.
        let _ = self.0.send(event).await;
    }
}

pub(super) fn data(value: &impl Serialize) -> Event {
    Event::default().data(serde_json::to_string(value).unwrap_or_default())
}

/// A stream that ends when `produce` does. That is dropped if the client goes or the server stops.
pub(super) fn stream<F: Future<Output: Send> + Send + 'static>(
    app: &App,
    produce: impl FnOnce(Outlet) -> F,
) -> Response {
    let (sender, mut receiver) = mpsc::channel(16);
    let (producing, stopping) = (produce(Outlet(sender.clone())), app.stopping.clone());
    tokio::spawn(async move {
        tokio::select! {
            _ = producing => {}
            () = sender.closed() => {}
            () = stopping.cancelled() => {}
        }
    });
    let events = futures_util::stream::poll_fn(move |context| {
        receiver
            .poll_recv(context)
            .map(|event| event.map(Ok::<_, Infallible>))
    });
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    )
        .into_response()
}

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
    Path(id): Path<String>,
    headers: HeaderMap,
    Params(query): Params<After>,
) -> ApiResult<Response> {
    let last_seen = headers
        .get("last-event-id")
        .and_then(|value| value.to_str().ok()?.parse().ok());
    let mut follower = Follower::new(
        app.clone(),
        id.clone(),
        last_seen.or(query.after).unwrap_or(0),
    )
    .await?;
    let status = follower
        .status_on_arrival()
        .ok_or_else(|| ApiError::not_found("run"))?;
    let mut news = follower.next().await?;
    if status.is_finished() && matches!(&news, News::Events(_, events) if events.is_empty()) {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(stream(&app, async move |outlet| -> ApiResult<()> {
        loop {
            match news {
                News::Events(cursor, events) => {
                    for (event, number) in events.iter().zip(cursor - events.len() as u64..) {
                        outlet
                            .send(data(&inspect::updates(event)).id((number + 1).to_string()))
                            .await;
                    }
                    if events.last().map_or(status == RunStatus::Waiting, |last| {
                        matches!(last.then, Then::Pause | Then::End(_))
                    }) {
                        return Ok(());
                    }
                }
                News::Draft(draft, offset) => {
                    outlet
                        .send(
                            data(&StreamEvent::Draft {
                                run: id.clone(),
                                draft,
                                offset,
                            })
                            .event("draft"),
                        )
                        .await
                }
                News::Gone => return Ok(()),
            }
            news = follower.next().await?;
        }
    }))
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
    Params(query): Params<Following>,
) -> ApiResult<Response> {
    let parse = |item: &str| {
        item.split_once(':')
            .and_then(|(id, cursor)| Some((id.to_owned(), cursor.parse::<u64>().ok()?)))
    };
    let runs: Option<Vec<_>> = query
        .runs
        .iter()
        .flat_map(|runs| runs.split(','))
        .filter(|item| !item.is_empty())
        .map(parse)
        .collect();
    let runs = runs
        .filter(|runs| runs.len() <= MOST_RUNS_FOLLOWED)
        .ok_or_else(|| ApiError::unacceptable("`runs` must list at most 200 of ID:CURSOR"))?;
    Ok(stream(&app.clone(), async move |outlet| -> ApiResult<()> {
        let (mut history, mut library, mut chats) = (
            app.feeds.history.subscribe(),
            app.feeds.library.subscribe(),
            app.feeds.chats.subscribe(),
        );
        let tell_history = async || {
            outlet
                .send(data(&StreamEvent::RunsChanged {
                    waiting: app.store.count(RunStatus::Waiting).await?,
                }))
                .await;
            ApiResult::Ok(())
        };
        tell_history().await?;
        let relays = futures_util::future::try_join_all(
            runs.into_iter()
                .map(|(id, cursor)| relay_run(app.clone(), id, cursor, outlet.clone())),
        );
        let of_history = async {
            while history.changed().await.is_ok() {
                tell_history().await?;
                tokio::time::sleep(HISTORY_INTERVAL).await;
            }
            ApiResult::Ok(())
        };
        let of_the_rest = async {
            while let Ok(event) = tokio::select! {
                _ = library.changed() => Ok(StreamEvent::LibraryChanged),
                chat = chats.recv() => chat.map(|chat| StreamEvent::ChatChanged { chat }),
            } {
                outlet.send(data(&event)).await;
            }
            // A client that has missed something reconnects, and reads everything again.
            ApiResult::<()>::Err(ApiError::conflict("the client fell behind"))
        };
        tokio::try_join!(relays, of_history, of_the_rest).map(|(_, (), ())| ())
    }))
}

async fn relay_run(app: Arc<App>, run: String, cursor: u64, outlet: Outlet) -> ApiResult<()> {
    let mut follower = Follower::new(app, run.clone(), cursor).await?;
    loop {
        let run = run.clone();
        let event = match follower.next().await? {
            News::Events(_, events) if events.is_empty() => continue,
            News::Events(cursor, events) => StreamEvent::Run {
                run,
                cursor,
                updates: events.iter().flat_map(inspect::updates).collect(),
            },
            News::Draft(draft, offset) => StreamEvent::Draft { run, draft, offset },
            News::Gone => StreamEvent::RunGone { run },
        };
        outlet.send(data(&event)).await;
        if matches!(event, StreamEvent::RunGone { .. }) {
            return Ok(());
        }
    }
}
