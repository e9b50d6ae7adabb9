//! Describing a workflow in words.

use axum::Json;
use axum::extract::State;
use baton_api::{Draft, DraftRequest, ErrorBody};
use baton_app::Author;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Body};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![draft_workflow];

/// Have the default model draft a workflow, or a change of one. Nothing is saved or run.
#[utoipa::path(post, path = "/api/drafts", request_body = DraftRequest, responses(
    (status = 200, body = Draft), (status = 403, body = ErrorBody), (status = 422, body = ErrorBody),
    (status = 502, description = "The model failed, or gave no workflow.", body = ErrorBody)))]
async fn draft_workflow(
    State(app): AppState,
    As(author): As<Author>,
    Body(request): Body<DraftRequest>,
) -> ApiResult<Json<Draft>> {
    Ok(Json(app.drafting.draft(&author, request).await?))
}
