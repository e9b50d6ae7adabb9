//! Signing in, and keeping others out. Listening on loopback does not keep other websites out, so the `Host`
//! and `Origin` of every request are checked too.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use baton_app::{Actor, Credential, Identity};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::error::ApiError;

const SIGN_IN: &str = "/sign-in";
const COOKIE: &str = "baton_session";
const PAGE: &str = include_str!("sign_in.html");
const SECURITY_HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];

pub struct Config {
    pub token: Option<String>,
    /// Names that the server may be reached by, beyond the loopback ones.
    pub allowed_hosts: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("listening on {0} would let other machines in; set BATON_TOKEN first")]
pub struct NeedsToken(IpAddr);

impl Config {
    pub fn check_address(&self, address: IpAddr) -> Result<(), NeedsToken> {
        let is_safe = address.is_loopback() || self.token.is_some();
        is_safe.then_some(()).ok_or(NeedsToken(address))
    }
}

struct Guard {
    identity: Identity,
    hosts: Vec<String>,
}

pub(crate) fn protect(router: Router, config: &Config) -> Router {
    let guard = Arc::new(Guard {
        identity: Identity::new(config.token.as_deref()),
        hosts: config.allowed_hosts.clone(),
    });
    let sign_in = get(|| async { Html(PAGE.replace("{problem}", "")) })
        .post(sign_in)
        .with_state(guard.clone());
    let [policy, sniffing, referrer] = SECURITY_HEADERS.map(|(name, value)| {
        SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
    });
    // As one layer, since each request pays for a boxed copy of every layer.
    let layers = (policy, sniffing, referrer, from_fn_with_state(guard, admit));
    router.route(SIGN_IN, sign_in).layer(layers)
}

impl Guard {
    fn knows_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let name = authority
            .host()
            .trim_matches(['[', ']'])
            .to_ascii_lowercase();
        let is_loopback = name == "localhost"
            || name
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback());
        // A site that points its own name at this server still lacks the cookie.
        is_loopback
            || self.hosts.contains(&name)
            || self.hosts.is_empty() && self.identity.needs_sign_in()
    }

    fn caller(&self, headers: &HeaderMap) -> Option<Actor> {
        let values = |name| {
            headers
                .get_all(name)
                .into_iter()
                .filter_map(|value| value.to_str().ok())
        };
        let bearers = values(header::AUTHORIZATION)
            .filter_map(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| Credential::Token(token));
        let cookies = values(header::COOKIE)
            .flat_map(|value| value.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='))
            .filter(|(name, _)| *name == COOKIE)
            .map(|(_, session)| Credential::Session(session));
        self.identity.authenticate(bearers.chain(cookies))
    }
}

async fn admit(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let (headers, path) = (request.headers(), request.uri().path());
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or(""));
    let host = text(header::HOST).unwrap_or("");
    let is_own = |origin: &str| {
        origin
            .split_once("://")
            .is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
    };
    let refuse = |status, reason: &str| ApiError::new(status, reason).into_response();
    if path == "/healthz" {
        next.run(request).await
    } else if !guard.knows_host(host) {
        refuse(
            StatusCode::FORBIDDEN,
            "this server does not go by that name; its operator can add it to BATON_ALLOWED_HOSTS",
        )
    } else if !text(header::ORIGIN).is_none_or(is_own) {
        refuse(
            StatusCode::FORBIDDEN,
            "requests from other sites are refused",
        )
    } else if let Some(actor) = guard.caller(headers) {
        request.extensions_mut().insert(actor);
        next.run(request).await
    } else if path == SIGN_IN {
        next.run(request).await
    } else if request.method() == Method::GET
        && text(header::ACCEPT).is_some_and(|accept| accept.contains("text/html"))
    {
        Redirect::to(SIGN_IN).into_response()
    } else {
        (
            [(header::WWW_AUTHENTICATE, "Bearer")],
            refuse(
                StatusCode::UNAUTHORIZED,
                "sign in first, or send the token as a Bearer token",
            ),
        )
            .into_response()
    }
}

#[derive(serde::Deserialize)]
struct SignIn {
    token: String,
}

async fn sign_in(
    State(guard): State<Arc<Guard>>,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Response {
    let Some(session) = guard.identity.sign_in(&form.token) else {
        return (
            StatusCode::UNAUTHORIZED,
            Html(PAGE.replace("{problem}", "That is not this server's token.")),
        )
            .into_response();
    };
    let is_https = headers
        .get(header::ORIGIN)
        .is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let cookie = format!(
        "{COOKIE}={session}; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax{}",
        if is_https { "; Secure" } else { "" }
    );
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}
