//! The operator's models, and which tools are switched on.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use baton_api::{EnableTools, ErrorBody, ModelEntry, ModelList, ModelTest, ToolList};
use baton_app::{Admin, Author};

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![
    list_models,
    replace_models,
    test_model,
    list_tools,
    enable_tools
];

/// The models, without their keys.
#[utoipa::path(get, path = "/api/models", responses((status = 200, body = ModelList)))]
async fn list_models(State(app): AppState, As(admin): As<Admin>) -> ApiResult<Json<ModelList>> {
    Ok(Json(app.settings.models(&admin).await?))
}

/// Replace the models that can be edited.
#[utoipa::path(put, path = "/api/models", request_body = ModelList, responses((status = 200, body = ModelList), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn replace_models(
    State(app): AppState,
    As(admin): As<Admin>,
    Body(list): Body<ModelList>,
) -> ApiResult<Json<ModelList>> {
    Ok(Json(app.settings.replace_models(&admin, list).await?))
}

/// Ask a model for a word just as plain chat would, tools and all, to see that it answers.
#[utoipa::path(post, path = "/api/models/test", request_body = ModelEntry, responses((status = 200, body = ModelTest), (status = 422, body = ErrorBody)))]
async fn test_model(
    State(app): AppState,
    As(admin): As<Admin>,
    Body(entry): Body<ModelEntry>,
) -> ApiResult<Json<ModelTest>> {
    Ok(Json(app.settings.test_model(&admin, entry).await?))
}

/// The built-in functions, and every tool of every MCP server.
#[utoipa::path(get, path = "/api/tools", responses((status = 200, body = ToolList)))]
async fn list_tools(State(app): AppState, As(author): As<Author>) -> ApiResult<Json<ToolList>> {
    Ok(Json(app.settings.tools(&author).await?))
}

/// Switch these tools of an MCP server on, and its others off.
#[utoipa::path(put, path = "/api/tools", request_body = EnableTools, responses((status = 204), (status = 422, body = ErrorBody)))]
async fn enable_tools(
    State(app): AppState,
    As(admin): As<Admin>,
    Body(tools): Body<EnableTools>,
) -> ApiResult<StatusCode> {
    app.settings.enable_tools(&admin, tools).await?;
    Ok(StatusCode::NO_CONTENT)
}
