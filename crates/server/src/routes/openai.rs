//! The active agent behind OpenAI's Chat Completions protocol. Nothing of these runs is stored.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::sse::Event as SseEvent;
use axum::response::{IntoResponse, Response};
use baton_api::RunStatus;
use baton_engine::{Event, Outcome, REJECT, Reply, Run};
use baton_fx::{Message, Role};
use baton_runtime::{Driver, Launch, OnDraft, Services, StandIn, now};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use utoipa_axum::routes;

use super::Routes;
use super::streams::{data, stream};
use crate::app::{App, AppState, new_id};
use crate::error::{ApiError, ApiResult, Body};
use crate::launch;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agent_as_model))
        .routes(routes!(complete_chat))
}

#[derive(Deserialize)]
struct Completion {
    messages: Vec<Said>,
    stream: Option<bool>,
    #[serde(default)]
    stream_options: Value,
}

#[derive(Deserialize)]
struct Said {
    role: String,
    #[serde(default)]
    content: Value,
}

impl Said {
    fn message(&self) -> Message {
        let role = match self.role.as_str() {
            "system" | "developer" => Role::System,
            "user" => Role::User,
            _ => Role::Assistant,
        };
        let parts = self
            .content
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|part| part["text"].as_str());
        Message::new(
            role,
            &self
                .content
                .as_str()
                .into_iter()
                .chain(parts)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

fn error_body(error: &ApiError) -> Value {
    let kind = if error.status.is_client_error() {
        "invalid_request_error"
    } else {
        "server_error"
    };
    json!({"error": {"message": error.body.error, "type": kind, "param": null, "code": null}})
}

fn respond(result: ApiResult<Response>) -> Response {
    result.unwrap_or_else(|error| (error.status, Json(error_body(&error))).into_response())
}

/// The active agent, as the one model.
#[utoipa::path(get, path = "/v1/models", responses((status = 200, body = Object)))]
async fn list_agent_as_model(State(app): AppState) -> Response {
    let list = |id| {
        Json(json!({"object": "list", "data": [{"id": id, "object": "model", "created": 0, "owned_by": "baton"}]})).into_response()
    };
    respond(
        app.active_agent(&app.library())
            .await
            .map(list)
            .map_err(ApiError::from),
    )
}

/// Ask the active agent, whatever `model` says.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = Object, responses((status = 200, body = Object)))]
async fn complete_chat(State(app): AppState, request: ApiResult<Body<Completion>>) -> Response {
    respond(async { complete(&app, request?.0).await }.await)
}

async fn complete(app: &App, request: Completion) -> ApiResult<Response> {
    let mut history: Vec<Message> = request.messages.iter().map(Said::message).collect();
    let last = history.pop().filter(|last| last.role == Role::User);
    let message = last
        .ok_or_else(|| {
            ApiError::new(
                StatusCode::BAD_REQUEST,
                "`messages` must end with one of the role `user`",
            )
        })?
        .text();
    let library = app.library();
    let agent = app.active_agent(&library).await?;
    let entry = launch::plain_chat(&library, &agent);
    let (run, _) = library
        .launch(
            &entry,
            Launch {
                message,
                history,
                ..Launch::default()
            },
        )
        .map_err(ApiError::cannot_start)?;
    let services = app
        .connections
        .services(launch::choose_stand_in(app, &library, &entry, false)?.then(StandIn::default));
    let (id, created) = (format!("chatcmpl-{}", new_id()), now() / 1000);
    let envelope = move |object: &str, choices: Value, usage: Value| json!({"id": id, "object": object, "created": created, "model": agent, "choices": choices, "usage": usage});
    if request.stream != Some(true) {
        let reply = answer(run, services, Arc::new(|_| ())).await?;
        let choice = json!([{"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}]);
        return Ok(Json(envelope("chat.completion", choice, usage(&reply))).into_response());
    }
    Ok(stream(app, async move |outlet| {
        let chunk = |delta: Value, reason: Value| {
            data(&envelope(
                "chat.completion.chunk",
                json!([{"index": 0, "delta": delta, "finish_reason": reason}]),
                Value::Null,
            ))
        };
        outlet
            .send(chunk(
                json!({"role": "assistant", "content": ""}),
                Value::Null,
            ))
            .await;
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let relay = async {
            while let Some(text) = pieces.recv().await {
                outlet
                    .send(chunk(json!({"content": text}), Value::Null))
                    .await;
            }
        };
        let on_draft: OnDraft = Arc::new(move |piece| drop(sender.send(piece.text.to_owned())));
        let reply = match tokio::join!(answer(run, services, on_draft), relay).0 {
            Ok(reply) => reply,
            Err(error) => return outlet.send(data(&error_body(&error))).await,
        };
        outlet.send(chunk(json!({}), "stop".into())).await;
        if request.stream_options["include_usage"] == true {
            outlet
                .send(data(&envelope(
                    "chat.completion.chunk",
                    json!([]),
                    usage(&reply),
                )))
                .await;
        }
        outlet.send(SseEvent::default().data("[DONE]")).await;
    }))
}

fn usage(reply: &Reply) -> Value {
    json!({"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens, "total_tokens": reply.tokens()})
}

/// Nobody is there to approve a tool call, so each that needs it is rejected.
async fn answer(run: Run, services: Services, on_draft: OnDraft) -> ApiResult<Reply> {
    let mut total = Reply::default();
    let count = |event: &Event| {
        if let Some((_, Outcome::Reply(reply))) = event.settled.as_deref() {
            total.input_tokens = total.input_tokens.saturating_add(reply.input_tokens);
            total.output_tokens = total.output_tokens.saturating_add(reply.output_tokens);
        }
    };
    let mut driver = Driver::new(run, Arc::new(services), count);
    driver.on_draft = on_draft;
    driver.drive().await?;
    while let Some(question) = driver.run().questions().pop() {
        driver.answer(&question.key, REJECT).await?;
        driver.drive().await?;
    }
    let report = driver.run().report();
    drop(driver);
    match report.status {
        RunStatus::Completed => Ok(Reply {
            text: report.messages.join("\n\n"),
            ..total
        }),
        _ => Err(ApiError::new(
            StatusCode::BAD_GATEWAY,
            report.error.map(|error| error.message).unwrap_or_default(),
        )),
    }
}
