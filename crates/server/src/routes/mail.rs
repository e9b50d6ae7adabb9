//! How the server's mail is doing.

use axum::Json;
use axum::extract::State;
use baton_api::MailStatus;
use baton_app::Admin;

use crate::error::ApiResult;
use crate::extract::{AppState, As};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![get_mail];

/// Whether mail is set up, and what has not been sent and why.
#[utoipa::path(get, path = "/api/mail", responses((status = 200, body = MailStatus)))]
async fn get_mail(State(app): AppState, As(admin): As<Admin>) -> ApiResult<Json<MailStatus>> {
    Ok(Json(app.mail.status(&admin).await?))
}
