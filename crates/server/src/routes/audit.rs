//! The audit log.

use axum::Json;
use axum::extract::State;
use baton_api::AuditPage;
use baton_app::Admin;

use crate::error::ApiResult;
use crate::extract::{AppState, As, Paging, Params};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![list_audit];

/// Who signed in, saved, answered and changed settings, people and keys. The latest first.
#[utoipa::path(get, path = "/api/audit", params(Paging), responses((status = 200, body = AuditPage)))]
async fn list_audit(
    State(app): AppState,
    As(admin): As<Admin>,
    Params(Paging { before, limit }): Params<Paging>,
) -> ApiResult<Json<AuditPage>> {
    Ok(Json(app.audit.page(&admin, before, limit).await?))
}
