//! Chats and their turns.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use baton_api::{Chat, ChatMessage, ChatSummary, ChatTarget, ChatTitle, ErrorBody, RunView};
use baton_runtime::{Launch, now};
use utoipa_axum::routes;

use super::Routes;
use crate::app::{App, AppState, new_id};
use crate::error::{ApiError, ApiResult, Body, Zone};
use crate::feed::Change;
use crate::inspect;
use crate::launch::{self, Occasion};
use crate::replay::Stored;

const LONGEST_TITLE: usize = 200;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_chats, create_chat))
        .routes(routes!(get_chat, delete_chat))
        .routes(routes!(rename_chat))
        .routes(routes!(retarget_chat))
        .routes(routes!(send_message))
}

async fn find(app: &App, id: &str) -> ApiResult<ChatSummary> {
    app.store
        .chat(id)
        .await?
        .ok_or_else(|| ApiError::not_found("chat"))
}

async fn changed(app: &App, id: &str) -> ApiResult<Json<ChatSummary>> {
    app.feeds.tell(Change::Chat(id.to_owned()));
    find(app, id).await.map(Json)
}

fn check_target(app: &App, target: &ChatTarget) -> ApiResult<()> {
    let Some(id) = &target.workflow else {
        return Ok(());
    };
    let is_workflow = launch::workflow(&app.library(), id)?
        .document
        .program()
        .is_some();
    if is_workflow {
        Ok(())
    } else {
        Err(ApiError::unacceptable(format!(
            "`{id}` is an agent, not a workflow"
        )))
    }
}

/// List chats, the latest first.
#[utoipa::path(get, path = "/api/chats", responses((status = 200, body = Vec<ChatSummary>)))]
async fn list_chats(State(app): AppState) -> ApiResult<Json<Vec<ChatSummary>>> {
    Ok(Json(app.store.chats().await?))
}

/// Make an empty chat.
#[utoipa::path(post, path = "/api/chats", request_body = ChatTarget, responses((status = 201, body = ChatSummary)))]
async fn create_chat(
    State(app): AppState,
    Body(target): Body<ChatTarget>,
) -> ApiResult<(StatusCode, Json<ChatSummary>)> {
    check_target(&app, &target)?;
    let chat = ChatSummary {
        id: new_id(),
        title: String::new(),
        workflow: target.workflow,
        updated_at: now(),
    };
    app.store.add_chat(&chat).await?;
    Ok((StatusCode::CREATED, changed(&app, &chat.id).await?))
}

/// A chat with all its turns.
#[utoipa::path(get, path = "/api/chats/{id}", params(("id" = String, Path)), responses((status = 200, body = Chat), (status = 404, body = ErrorBody)))]
async fn get_chat(State(app): AppState, Path(id): Path<String>) -> ApiResult<Json<Chat>> {
    let mut chat = Chat {
        summary: find(&app, &id).await?,
        turns: Vec::new(),
    };
    for run in app.store.turns(&id).await? {
        chat.turns
            .push(inspect::view(&app, &Stored::load(&app, &run).await?));
    }
    Ok(Json(chat))
}

/// Delete a chat and its runs.
#[utoipa::path(delete, path = "/api/chats/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn delete_chat(State(app): AppState, Path(id): Path<String>) -> ApiResult<StatusCode> {
    let runs = app.store.turns(&find(&app, &id).await?.id).await?;
    if let Some(last) = runs.last() {
        super::runs::cancel(&app, last).await?;
    }
    app.store.delete_chat(&id).await?;
    for run in runs {
        app.feeds.tell(Change::RunDeleted(run));
    }
    app.feeds.tell(Change::Chat(id));
    Ok(StatusCode::NO_CONTENT)
}

/// Rename a chat.
#[utoipa::path(put, path = "/api/chats/{id}/title", params(("id" = String, Path)), request_body = ChatTitle, responses((status = 200, body = ChatSummary)))]
async fn rename_chat(
    State(app): AppState,
    Path(id): Path<String>,
    Body(ChatTitle { title }): Body<ChatTitle>,
) -> ApiResult<Json<ChatSummary>> {
    if title.chars().count() > LONGEST_TITLE {
        return Err(ApiError::unacceptable(
            "a title has a limit of 200 characters",
        ));
    }
    app.store.rename_chat(&id, title.trim()).await?;
    changed(&app, &id).await
}

/// Choose the workflow that a chat's messages start, or none for the active agent.
#[utoipa::path(put, path = "/api/chats/{id}/target", params(("id" = String, Path)), request_body = ChatTarget, responses((status = 200, body = ChatSummary)))]
async fn retarget_chat(
    State(app): AppState,
    Path(id): Path<String>,
    Body(target): Body<ChatTarget>,
) -> ApiResult<Json<ChatSummary>> {
    check_target(&app, &target)?;
    app.store
        .retarget_chat(&id, target.workflow.as_deref())
        .await?;
    changed(&app, &id).await
}

/// Start a turn.
#[utoipa::path(post, path = "/api/chats/{id}/messages", params(("id" = String, Path)), request_body = ChatMessage,
    responses((status = 201, body = RunView), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn send_message(
    State(app): AppState,
    Path(id): Path<String>,
    Zone(time_zone): Zone,
    Body(message): Body<ChatMessage>,
) -> ApiResult<(StatusCode, Json<RunView>)> {
    let (chat, memory, library) = (
        find(&app, &id).await?,
        app.store.chat_memory(&id).await?,
        app.library(),
    );
    let launch = Launch {
        message: message.text,
        history: memory.history,
        global: memory.global,
        time_zone,
        ..Launch::default()
    };
    let mut occasion = Occasion {
        chat: Some(id),
        ..Occasion::default()
    };
    let entry = match &chat.workflow {
        Some(workflow) => launch::workflow(&library, workflow)?,
        None => {
            occasion.steering = message.steering;
            &launch::plain_chat(
                &library,
                occasion.agent.insert(app.active_agent(&library).await?),
            )
        }
    };
    let run = launch::start(&app, &library, entry, launch, occasion).await?;
    Ok((
        StatusCode::CREATED,
        Json(inspect::view(&app, &Stored::load(&app, &run).await?)),
    ))
}
