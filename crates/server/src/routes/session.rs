//! Signing in and out, and the caller's own account.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use baton_api::{ErrorBody, Me, NewPassword, SignIn};
use baton_app::Member;

use crate::cookies::{self, BROWSER, SESSION};
use crate::error::ApiResult;
use crate::extract::{AppState, As, Body, ServerConfig};
use crate::route::{Route, routes};

pub(super) const ROUTES: &[Route] = routes![sign_in, sign_out, get_me, change_password];

/// Sign in, with a cookie.
#[utoipa::path(post, path = "/api/session", request_body = SignIn, responses((status = 200, body = Me), (status = 401, body = ErrorBody), (status = 429, body = ErrorBody)))]
async fn sign_in(
    State(app): AppState,
    config: ServerConfig,
    headers: HeaderMap,
    Body(request): Body<SignIn>,
) -> ApiResult<impl IntoResponse> {
    let browser = cookies::values(&headers, BROWSER).next();
    let session = app.people.sign_in(request, browser).await?;
    Ok((
        cookies::of_session(&config, &headers, &session),
        Json(session.me),
    ))
}

/// End this session, and its streams.
#[utoipa::path(delete, path = "/api/session", responses((status = 204)))]
async fn sign_out(
    State(app): AppState,
    As(member): As<Member>,
    config: ServerConfig,
    headers: HeaderMap,
) -> ApiResult<impl IntoResponse> {
    app.people.sign_out(&member).await?;
    let cookie = cookies::set(&config, &headers, SESSION, "", Duration::ZERO);
    Ok((StatusCode::NO_CONTENT, [cookie]))
}

/// Who the caller is.
#[utoipa::path(get, path = "/api/me", responses((status = 200, body = Me)))]
async fn get_me(State(app): AppState, As(member): As<Member>) -> Json<Me> {
    Json(app.people.me(&member))
}

/// Change the caller's password, and end their other sessions.
#[utoipa::path(put, path = "/api/me/password", request_body = NewPassword, responses((status = 204), (status = 422, body = ErrorBody), (status = 429, body = ErrorBody)))]
async fn change_password(
    State(app): AppState,
    As(member): As<Member>,
    Body(new): Body<NewPassword>,
) -> ApiResult<StatusCode> {
    app.people.change_password(&member, new).await?;
    Ok(StatusCode::NO_CONTENT)
}
