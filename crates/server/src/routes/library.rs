//! The list of agents and workflows, and the choice of the active agent.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use baton_api::{ActivateAgent, ErrorBody, Graph, Library};
use baton_app::{Author, Member};

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] =
    routes![get_library, get_graph, activate_agent, get_check_context];

/// The agents and workflows, each with its problems.
#[utoipa::path(get, path = "/api/library", responses((status = 200, body = Library)))]
async fn get_library(State(app): AppState, As(member): As<Member>) -> ApiResult<Json<Library>> {
    Ok(Json(app.library.list(&member).await?))
}

/// A workflow's steps, as it would run now.
#[utoipa::path(get, path = "/api/graphs/{*id}", params(("id" = String, Path)), responses((status = 200, body = Graph), (status = 404, body = ErrorBody)))]
async fn get_graph(
    State(app): AppState,
    As(member): As<Member>,
    Path(id): Path<String>,
) -> ApiResult<Json<Graph>> {
    Ok(Json(app.library.graph(&member, &id).await?))
}

/// Choose the agent that answers plain chat.
#[utoipa::path(put, path = "/api/active-agent", request_body = ActivateAgent, responses((status = 204), (status = 404, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn activate_agent(
    State(app): AppState,
    As(author): As<Author>,
    Body(ActivateAgent { id }): Body<ActivateAgent>,
) -> ApiResult<StatusCode> {
    app.active_agent.choose(&author, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// What the checker needs to know beyond one file.
#[utoipa::path(get, path = "/api/surroundings", responses((status = 200, body = Object)))]
async fn get_check_context(
    State(app): AppState,
    As(author): As<Author>,
) -> ApiResult<impl IntoResponse> {
    Ok(Json(app.library.check_context(&author).await?))
}
