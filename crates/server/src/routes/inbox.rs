//! The caller's inbox, and one question of a run.

use axum::Json;
use axum::extract::State;
use baton_api::{ErrorBody, InboxPage, QuestionView};
use baton_app::{Member, RunId};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Caller, InPath, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![list_inbox, get_question];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The `next` of the page before.
    before: Option<String>,
    /// 25 unless set, and at most 200.
    limit: Option<u32>,
}

/// The questions that wait for the caller, the latest first.
#[utoipa::path(get, path = "/api/inbox", params(Page), responses((status = 200, body = InboxPage), (status = 422, body = ErrorBody)))]
async fn list_inbox(
    State(app): AppState,
    As(member): As<Member>,
    Params(Page { before, limit }): Params<Page>,
) -> ApiResult<Json<InboxPage>> {
    Ok(Json(
        app.view.inbox(&member, before.as_deref(), limit).await?,
    ))
}

/// A question with its run's messages, or what became of it. Its assignees may read this too.
#[utoipa::path(get, path = "/api/runs/{id}/questions/{key}", params(("id" = String, Path), ("key" = String, Path)),
    responses((status = 200, body = QuestionView), (status = 404, body = ErrorBody)))]
async fn get_question(
    State(app): AppState,
    Caller(actor): Caller,
    InPath((id, key)): InPath<(RunId, String)>,
) -> ApiResult<Json<QuestionView>> {
    let question = app.access.question(&actor, &id, &key).await?;
    Ok(Json(app.view.question(&question).await?))
}
