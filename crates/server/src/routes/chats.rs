//! Chats and their turns.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{Chat, ChatMessage, ChatSummary, ChatTarget, ChatTitle, ErrorBody, RunView};
use utoipa_axum::routes;

use super::Routes;
use crate::error::ApiResult;
use crate::extract::{AppState, Body, Caller, TheChat, Zone};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_chats, create_chat))
        .routes(routes!(get_chat, delete_chat))
        .routes(routes!(rename_chat))
        .routes(routes!(retarget_chat))
        .routes(routes!(send_message))
}

/// List chats, the latest first.
#[utoipa::path(get, path = "/api/chats", responses((status = 200, body = Vec<ChatSummary>)))]
async fn list_chats(State(app): AppState) -> ApiResult<Json<Vec<ChatSummary>>> {
    Ok(Json(app.view.chats().await?))
}

/// Make an empty chat.
#[utoipa::path(post, path = "/api/chats", request_body = ChatTarget, responses((status = 201, body = ChatSummary)))]
async fn create_chat(
    State(app): AppState,
    Body(target): Body<ChatTarget>,
) -> ApiResult<(StatusCode, Json<ChatSummary>)> {
    let chat = app.chats.create(target.workflow).await?;
    Ok((StatusCode::CREATED, Json(chat)))
}

/// A chat with all its turns.
#[utoipa::path(get, path = "/api/chats/{id}", params(("id" = String, Path)), responses((status = 200, body = Chat), (status = 404, body = ErrorBody)))]
async fn get_chat(State(app): AppState, TheChat(chat): TheChat) -> ApiResult<Json<Chat>> {
    Ok(Json(app.view.chat(&chat).await?))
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
    Caller(actor): Caller,
    TheChat(chat): TheChat,
    Zone(time_zone): Zone,
    Body(message): Body<ChatMessage>,
) -> ApiResult<(StatusCode, Json<RunView>)> {
    let turn = app.chats.send(&actor, chat, message, time_zone).await?;
    Ok((StatusCode::CREATED, Json(app.view.run(&turn).await?)))
}
