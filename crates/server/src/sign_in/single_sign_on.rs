//! The way to the provider, and back. A cookie holds the attempt, so any replica can finish it, and
//! only in the browser that began it.

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use baton_app::{Actor, App, Attempt, Return, Session};
use serde::{Deserialize, Serialize};

use super::page::Page;
use super::{START, own_page};
use crate::Config;
use crate::cookies;
use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, Params, ServerConfig};

const LONGEST_ATTEMPT: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
struct Journey {
    attempt: Attempt,
    next: String,
    invitation: Option<String>,
}

/// One for each attempt, as several tabs may set out at once.
fn cookie_name(state: &str) -> String {
    format!("baton_attempt_{state}")
}

async fn refusal(app: &App, problem: ApiError) -> Response {
    let problem = Some(problem);
    Page {
        problem,
        ..Page::default()
    }
    .respond(app)
    .await
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Departure {
    next: String,
    invitation: Option<String>,
    /// Behind a proxy that changes `Host`, no request seems to have come to the public address.
    moved: bool,
}

impl Departure {
    /// The provider sends the browser back to the public address, where a cookie of another host is not sent.
    fn public_address(&self, config: &Config, headers: &HeaderMap) -> Option<String> {
        let origin = config.public_url.as_deref().filter(|_| !self.moved)?;
        let host = headers.get(header::HOST)?.to_str().ok()?;
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs([("moved", "true"), ("next", &self.next)]);
        query.extend_pairs(self.invitation.iter().map(|own| ("invitation", own)));
        (!origin.split_once("://")?.1.eq_ignore_ascii_case(host))
            .then(|| format!("{origin}{START}?{}", query.finish()))
    }
}

pub(super) async fn start(
    State(app): AppState,
    config: ServerConfig,
    headers: HeaderMap,
    Params(departure): Params<Departure>,
) -> Response {
    if let Some(address) = departure.public_address(&config, &headers) {
        return Redirect::to(&address).into_response();
    }
    let Departure {
        next, invitation, ..
    } = departure;
    let (address, attempt) = match app.people.begin_single_sign_on().await {
        Ok(begun) => begun,
        Err(error) => return refusal(&app, error.into()).await,
    };
    let (name, next) = (cookie_name(&attempt.state), own_page(&next).to_owned());
    let journey = serde_json::json!(Journey {
        attempt,
        next,
        invitation
    });
    let cookie = cookies::set(
        &config,
        &headers,
        &name,
        &journey.to_string(),
        LONGEST_ATTEMPT,
    );
    ([cookie], Redirect::to(&address)).into_response()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    state: String,
    code: Option<String>,
}

pub(super) async fn finish(
    State(app): AppState,
    config: ServerConfig,
    caller: Option<Extension<Actor>>,
    headers: HeaderMap,
    Params(reply): Params<Reply>,
) -> Response {
    let name = cookie_name(&reply.state);
    let journeys =
        cookies::values(&headers, &name).filter_map(|json| serde_json::from_str(&json).ok());
    let Some(journey) = journeys
        .filter(|own: &Journey| own.attempt.state == reply.state)
        .last()
    else {
        let reason = "this sign-in did not begin in this browser, or took too long; try again";
        return refusal(&app, ApiError::new(StatusCode::UNAUTHORIZED, reason)).await;
    };
    let used_up = cookies::set(&config, &headers, &name, "", Duration::ZERO);
    let next = own_page(&journey.next).to_owned();
    match open_session(&app, journey, reply.code, caller.map(|own| own.0)).await {
        Ok(session) => {
            let cookies = cookies::of_session(&config, &headers, &session);
            ([used_up], cookies, Redirect::to(&next)).into_response()
        }
        Err(problem) => ([used_up], refusal(&app, problem).await).into_response(),
    }
}

async fn open_session(
    app: &App,
    journey: Journey,
    code: Option<String>,
    caller: Option<Actor>,
) -> ApiResult<Session> {
    let declined = || ApiError::new(StatusCode::UNAUTHORIZED, "the provider did not sign you in");
    let back = Return {
        attempt: journey.attempt,
        code: code.ok_or_else(declined)?,
        invitation: journey.invitation,
        caller,
    };
    Ok(app.people.finish_single_sign_on(back).await?)
}
