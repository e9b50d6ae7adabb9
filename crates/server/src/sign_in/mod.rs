//! Signing in from a browser: with a password, an invitation, the token or single sign-on.

mod page;
mod single_sign_on;

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use baton_api::SignIn;
use baton_app::{App, Session};
use serde::Deserialize;

use crate::cookies::{self, BROWSER};
use crate::error::ApiResult;
use crate::extract::{AppState, Params, ServerConfig};
use crate::guard::SIGN_IN;
use page::Page;

const START: &str = "/sign-in/oidc";
/// Where the provider sends a browser back to.
pub const CALLBACK: &str = "/sign-in/oidc/callback";
const LONGEST_NEXT: usize = 1_000;

pub(crate) fn router(app: &Arc<App>) -> Router {
    Router::new()
        .route(SIGN_IN, get(show).post(submit))
        .route(START, get(single_sign_on::start))
        .route(CALLBACK, get(single_sign_on::finish))
        .with_state(app.clone())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    next: String,
    email: String,
    password: String,
    token: Option<String>,
    invitation: Option<String>,
}

/// Only a page of this server, or a link could send somebody who signs in anywhere.
fn own_page(next: &str) -> &str {
    let is_plain = next
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let is_own = next.starts_with('/') && !next.starts_with("//") && is_plain;
    if is_own && next.len() <= LONGEST_NEXT {
        next
    } else {
        "/"
    }
}

async fn show(State(app): AppState, Params(fields): Params<Fields>) -> ApiResult<Response> {
    if !app.authenticator.needs_sign_in().await? {
        return Ok(Redirect::to(own_page(&fields.next)).into_response());
    }
    let page = Page {
        next: fields.next,
        invitation: fields.invitation,
        ..Page::default()
    };
    Ok(page.respond(&app).await)
}

async fn submit(
    State(app): AppState,
    config: ServerConfig,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Response {
    let browser = cookies::values(&headers, BROWSER).next();
    match open_session(&app, &fields, browser).await {
        Ok(session) => {
            let cookies = cookies::of_session(&config, &headers, &session);
            (cookies, Redirect::to(own_page(&fields.next))).into_response()
        }
        Err(problem) => {
            let page = Page {
                next: fields.next,
                email: fields.email,
                tried_token: fields.token.is_some(),
                invitation: fields.invitation,
                problem: Some(problem),
            };
            page.respond(&app).await
        }
    }
}

async fn open_session(app: &App, fields: &Fields, browser: Option<String>) -> ApiResult<Session> {
    let (email, password) = (fields.email.clone(), fields.password.clone());
    Ok(match (&fields.token, &fields.invitation) {
        (Some(token), _) => app.people.sign_in_with_token(token).await?,
        (_, Some(invitation)) => app.people.accept_invitation(invitation, password).await?,
        _ => {
            app.people
                .sign_in(SignIn { email, password }, browser)
                .await?
        }
    })
}
