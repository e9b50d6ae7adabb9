//! The active agent behind OpenAI's Chat Completions protocol. Nothing of these runs is stored.

mod request;

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::sse::Event as SseEvent;
use axum::response::{IntoResponse, Response};
use baton_app::App;
use baton_app::Member;
use baton_app::completions::{Answer, Written};
use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::sync::watch;
use utoipa_axum::routes;

use super::Routes;
use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, As, Body};
use crate::sse::{SseSender, data, stream};
use request::Request;

/// A stream's status waits this long for the first word, so that a refusal can still have its own.
/// Proxies give up on a longer silence.
const LONGEST_WAIT_FOR_STATUS: Duration = Duration::from_secs(20);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agent_as_model))
        .routes(routes!(get_agent_as_model))
        .routes(routes!(complete_chat))
}

fn error_body(error: &ApiError) -> Value {
    let kind = match error.status {
        StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
        status if status.is_client_error() => "invalid_request_error",
        _ => "server_error",
    };
    let code = (error.status == StatusCode::NOT_FOUND).then_some("model_not_found");
    json!({"error": {"message": error.body.error, "type": kind, "param": null, "code": code}})
}

fn respond(result: ApiResult<impl IntoResponse>) -> Response {
    result
        .map_err(|error| (error.status, Json(error_body(&error))))
        .into_response()
}

async fn active_model(app: &App, member: &Member) -> ApiResult<Value> {
    let id = app.active_agent.id(member).await?;
    Ok(json!({"id": id, "object": "model", "created": 0, "owned_by": "baton"}))
}

/// The active agent, as the one model.
#[utoipa::path(get, path = "/v1/models", responses((status = 200, body = Object)))]
async fn list_agent_as_model(State(app): AppState, As(member): As<Member>) -> Response {
    let list = |model| Json(json!({"object": "list", "data": [model]}));
    respond(active_model(&app, &member).await.map(list))
}

/// The active agent, if this is its id.
#[utoipa::path(get, path = "/v1/models/{*id}", params(("id" = String, Path)), responses((status = 200, body = Object), (status = 404, body = Object)))]
async fn get_agent_as_model(
    State(app): AppState,
    As(member): As<Member>,
    Path(id): Path<String>,
) -> Response {
    respond(
        active_model(&app, &member)
            .await
            .and_then(|model| match model["id"] == id {
                true => Ok(Json(model)),
                false => Err(ApiError::new(
                    StatusCode::NOT_FOUND,
                    format!(
                        "there is no model `{id}`; the one model is the active agent, {}",
                        model["id"]
                    ),
                )),
            }),
    )
}

/// Ask the active agent, whatever `model` says.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = Object, responses((status = 200, body = Object)))]
async fn complete_chat(
    State(app): AppState,
    As(member): As<Member>,
    request: ApiResult<Body<Request>>,
) -> Response {
    respond(async { complete(&app, &member, request?.0).await }.await)
}

async fn complete(app: &App, member: &Member, request: Request) -> ApiResult<Response> {
    let completion = app.completions.ask(member, request.conversation()?).await?;
    let (mut answering, mut written) = (completion.answer, completion.written);
    let envelope = Envelope {
        id: format!("chatcmpl-{}", completion.id),
        created: completion.created_at / 1000,
        model: completion.agent,
    };
    if request.stream != Some(true) {
        let reply = answering.await?;
        let choice = json!({"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": finish_reason(&reply)});
        let body = envelope.around("chat.completion", json!([choice]), usage(&reply));
        return Ok(Json(body).into_response());
    }
    let first_word = async {
        written
            .wait_for(|written| !written.text.is_empty())
            .await
            .is_ok()
    };
    let early = tokio::select! {
        biased;
        Ok(true) | Err(_) = tokio::time::timeout(LONGEST_WAIT_FOR_STATUS, first_word) => None,
        reply = &mut answering => Some(reply?),
    };
    if let Some(reply) = early {
        answering = std::future::ready(Ok(reply)).boxed();
    }
    let with_usage = request.stream_options["include_usage"] == true;
    Ok(stream(async move |client| {
        relay(&client, &envelope, answering, written, with_usage).await
    }))
}

async fn relay(
    client: &SseSender,
    envelope: &Envelope,
    answering: impl Future<Output = baton_app::Result<Answer>>,
    mut written: watch::Receiver<Written>,
    with_usage: bool,
) {
    let send = |choices, usage| {
        client.send(data(&envelope.around(
            "chat.completion.chunk",
            choices,
            usage,
        )))
    };
    let send_delta = |delta: Value, reason: Option<&str>| {
        send(
            json!([{"index": 0, "delta": delta, "finish_reason": reason}]),
            Value::Null,
        )
    };
    send_delta(json!({"role": "assistant", "content": ""}), None).await;
    // A slow client gets longer pieces, and nothing queues up for it.
    let pieces = async {
        let mut sent = 0;
        written.mark_changed();
        while written.changed().await.is_ok() {
            let piece = written.borrow_and_update().text[sent..].to_owned();
            sent += piece.len();
            if !piece.is_empty() {
                send_delta(json!({"content": piece}), None).await;
            }
        }
    };
    let reply = match tokio::join!(answering, pieces).0 {
        Ok(reply) => reply,
        Err(error) => return client.send(data(&error_body(&error.into()))).await,
    };
    send_delta(json!({}), Some(finish_reason(&reply))).await;
    if with_usage {
        send(json!([]), usage(&reply)).await;
    }
    client.send(SseEvent::default().data("[DONE]")).await;
}

struct Envelope {
    id: String,
    created: i64,
    model: String,
}

impl Envelope {
    fn around(&self, object: &str, choices: Value, usage: Value) -> Value {
        json!({"id": self.id, "object": object, "created": self.created, "model": self.model, "choices": choices, "usage": usage})
    }
}

fn finish_reason(reply: &Answer) -> &'static str {
    if reply.cut { "length" } else { "stop" }
}

fn usage(reply: &Answer) -> Value {
    let total = reply.input_tokens.saturating_add(reply.output_tokens);
    json!({"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens, "total_tokens": total})
}
