//! Passing an answer on as it is written, in either protocol.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use baton_app::completions::{Answer, Completion};
use futures_util::FutureExt;
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::sse::stream;

/// A stream's status waits this long for the first word, so that a refusal can still have its own.
/// Proxies give up on a longer silence.
const LONGEST_WAIT_FOR_STATUS: Duration = Duration::from_secs(20);

/// How a protocol writes one answer.
pub(super) trait Format: Send {
    fn whole(&self, answer: &Answer) -> Value;
    fn opening(&mut self) -> Vec<Event>;
    fn piece(&mut self, text: &str) -> Event;
    fn closing(&mut self, answer: &Answer) -> Vec<Event>;
    fn failure(&mut self, error: &ApiError) -> Event;
}

pub(super) fn error_body(error: &ApiError) -> Value {
    let kind = match error.status {
        StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
        status if status.is_client_error() => "invalid_request_error",
        _ => "server_error",
    };
    let code = (error.status == StatusCode::NOT_FOUND).then_some("model_not_found");
    json!({"message": error.body.error, "type": kind, "param": null, "code": code})
}

/// What neither protocol has a place for goes under `baton`.
pub(super) fn with_run(mut body: Value, answer: &Answer) -> Value {
    if let Some(report) = &answer.report {
        body["baton"] = json!({"run": report.id, "status": report.status, "release": report.release,
            "outputs": report.outputs, "sources": report.sources, "question": report.question, "cost": report.cost});
    }
    body
}

pub(super) async fn stream_answer(
    completion: Completion,
    mut format: Box<dyn Format>,
) -> ApiResult<Response> {
    let (mut answering, mut written) = (completion.answer, completion.written);
    let first_word = async {
        written
            .wait_for(|written| !written.text.is_empty())
            .await
            .is_ok()
    };
    let early = tokio::select! {
        biased;
        Ok(true) | Err(_) = tokio::time::timeout(LONGEST_WAIT_FOR_STATUS, first_word) => None,
        answer = &mut answering => Some(answer?),
    };
    if let Some(answer) = early {
        answering = std::future::ready(Ok(answer)).boxed();
    }
    Ok(stream(async move |client| {
        for event in format.opening() {
            client.send(event).await;
        }
        // A slow client gets longer pieces, and nothing queues up for it.
        let pieces = async {
            let mut sent = 0;
            written.mark_changed();
            loop {
                let is_last = written.changed().await.is_err();
                let piece = written.borrow_and_update().text[sent..].to_owned();
                sent += piece.len();
                if !piece.is_empty() {
                    client.send(format.piece(&piece)).await;
                }
                if is_last {
                    break;
                }
            }
        };
        let last = match tokio::join!(answering, pieces).0 {
            Ok(answer) => format.closing(&answer),
            Err(error) => vec![format.failure(&error.into())],
        };
        for event in last {
            client.send(event).await;
        }
    }))
}
