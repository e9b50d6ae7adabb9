//! Chats and their turns.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use baton_api::{Chat, ChatMessage, ChatSummary, ChatTarget, ChatTitle, ErrorBody, RunView};
use baton_app::Member;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, Key, Params, TheChat, Zone};
use crate::long_json::long_json;
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    list_chats,
    create_chat,
    get_chat,
    delete_chat,
    rename_chat,
    retarget_chat,
    send_message
];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Latest {
    /// How many chats to give. Without it, all of them.
    limit: Option<u32>,
}

/// List chats, the latest first.
#[utoipa::path(get, path = "/api/chats", params(Latest), responses((status = 200, body = Vec<ChatSummary>)))]
async fn list_chats(
    State(app): AppState,
    As(member): As<Member>,
    Params(latest): Params<Latest>,
) -> ApiResult<Json<Vec<ChatSummary>>> {
    Ok(Json(app.view.chats(&member, latest.limit).await?))
}

/// Make an empty chat.
#[utoipa::path(post, path = "/api/chats", request_body = ChatTarget, responses((status = 201, body = ChatSummary)))]
async fn create_chat(
    State(app): AppState,
    As(member): As<Member>,
    Body(target): Body<ChatTarget>,
) -> ApiResult<(StatusCode, Json<ChatSummary>)> {
    let chat = app.chats.create(&member, target.workflow).await?;
    Ok((StatusCode::CREATED, Json(chat)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Turns {
    /// The `next` of a later page. Without it, the latest turns.
    before: Option<i64>,
    /// How many turns to give: 20 unless set, and at most 200.
    limit: Option<u32>,
}

/// A chat with a page of its turns.
#[utoipa::path(get, path = "/api/chats/{id}", params(("id" = String, Path), Turns), responses((status = 200, body = Chat), (status = 404, body = ErrorBody)))]
async fn get_chat(
    State(app): AppState,
    TheChat(chat): TheChat,
    Params(page): Params<Turns>,
) -> ApiResult<Response> {
    long_json(app.view.chat(&chat, page.before, page.limit).await?).await
}

/// Delete a chat and its runs.
#[utoipa::path(delete, path = "/api/chats/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn delete_chat(State(app): AppState, TheChat(chat): TheChat) -> ApiResult<StatusCode> {
    app.chats.delete(&chat).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Rename a chat.
#[utoipa::path(put, path = "/api/chats/{id}/title", params(("id" = String, Path)), request_body = ChatTitle, responses((status = 200, body = ChatSummary)))]
async fn rename_chat(
    State(app): AppState,
    TheChat(chat): TheChat,
    Body(ChatTitle { title }): Body<ChatTitle>,
) -> ApiResult<Json<ChatSummary>> {
    Ok(Json(app.chats.rename(&chat, &title).await?))
}

/// Choose the workflow that a chat's messages start, or none for the active agent.
#[utoipa::path(put, path = "/api/chats/{id}/target", params(("id" = String, Path)), request_body = ChatTarget, responses((status = 200, body = ChatSummary)))]
async fn retarget_chat(
    State(app): AppState,
    TheChat(chat): TheChat,
    Body(ChatTarget { workflow }): Body<ChatTarget>,
) -> ApiResult<Json<ChatSummary>> {
    Ok(Json(app.chats.retarget(&chat, workflow.as_deref()).await?))
}

/// Start a turn.
#[utoipa::path(post, path = "/api/chats/{id}/messages", params(("id" = String, Path)), request_body = ChatMessage,
    responses((status = 201, body = RunView), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn send_message(
    State(app): AppState,
    TheChat(chat): TheChat,
    Zone(time_zone): Zone,
    Key(key): Key,
    Body(message): Body<ChatMessage>,
) -> ApiResult<(StatusCode, Json<RunView>)> {
    let turn = app.chats.send(chat, message, time_zone, key).await?;
    Ok((StatusCode::CREATED, Json(app.view.run(&turn).await?)))
}
