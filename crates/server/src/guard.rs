//! Keeping others out. Listening on loopback does not keep other websites out, so the `Host` and
//! `Origin` of every request are checked too.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use baton_app::{Actor, App, Credential};
use futures_util::{StreamExt, stream};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::config::Config;
use crate::cookies;
use crate::error::{ApiError, ApiResult};

pub(crate) const SIGN_IN: &str = "/sign-in";
const SECURITY_HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];

#[derive(Clone)]
struct Guard {
    app: Arc<App>,
    config: Arc<Config>,
}

pub(crate) fn protect(router: Router, app: &Arc<App>, config: Config) -> Router {
    let (app, config) = (app.clone(), Arc::new(config));
    let [policy, sniffing, referrer] = SECURITY_HEADERS.map(|(name, value)| {
        SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
    });
    // What one person was shown must not come out of a cache for the next.
    let no_store = HeaderValue::from_static("no-store");
    let caching = SetResponseHeaderLayer::if_not_present(header::CACHE_CONTROL, no_store);
    // As one layer, since each request pays for a boxed copy of every layer.
    router.layer((
        policy,
        sniffing,
        referrer,
        caching,
        from_fn_with_state(Guard { app, config }, admit),
    ))
}

/// The value of a query's parameter.
pub(crate) fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or(""))
}

impl Guard {
    async fn knows_host(&self, host: &str) -> ApiResult<bool> {
        let Ok(authority) = host.parse::<Authority>() else {
            return Ok(false);
        };
        let name = authority
            .host()
            .trim_matches(['[', ']'])
            .to_ascii_lowercase();
        let is_loopback = name == "localhost"
            || name
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback());
        let hosts = &self.config.allowed_hosts;
        // A site that points its own name at this server still lacks the cookie.
        Ok(is_loopback
            || hosts.contains(&name)
            || hosts.is_empty() && self.app.authenticator.needs_sign_in().await?)
    }

    async fn check_site(&self, headers: &HeaderMap) -> ApiResult<()> {
        let host = text(headers, header::HOST).unwrap_or("");
        let is_own = |origin: &str| {
            origin
                .split_once("://")
                .is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
        };
        let reason = if !self.knows_host(host).await? {
            "this server does not go by that name; its operator can add it to BATON_ALLOWED_HOSTS"
        } else if !text(headers, header::ORIGIN).is_none_or(is_own) {
            "requests from other sites are refused"
        } else {
            return Ok(());
        };
        Err(ApiError::new(StatusCode::FORBIDDEN, reason))
    }

    /// A body can be held back until its sender has lost a right, so they are checked at its end.
    fn checked_at_its_end(&self, actor: &Actor, body: Body) -> Body {
        if body.is_end_stream() {
            return body;
        }
        let (app, actor, since) = (self.app.clone(), actor.clone(), Instant::now());
        let verdict = async move {
            match app.authenticator.still_holds(&actor, since).await {
                true => Ok(Bytes::new()),
                false => Err(axum::Error::new("your rights have changed meanwhile")),
            }
        };
        Body::from_stream(body.into_data_stream().chain(stream::once(verdict)))
    }

    /// A response that is still being made stops when its reader loses a right. A download then
    /// breaks off, so that it cannot pass for a whole one.
    fn while_allowed(self, actor: Actor, response: Response) -> Response {
        if response.body().size_hint().exact().is_some() {
            return response;
        }
        let are_events =
            text(response.headers(), header::CONTENT_TYPE) == Some("text/event-stream");
        let changed = Box::pin(async move { self.app.authenticator.until_changed(&actor).await });
        response.map(|body| {
            let mut allowed = body.into_data_stream().take_until(changed);
            Body::from_stream(stream::poll_fn(move |context| {
                allowed.poll_next_unpin(context).map(|piece| {
                    let is_cut = piece.is_none() && !are_events && allowed.take_result().is_some();
                    piece.or_else(|| {
                        is_cut.then(|| Err(axum::Error::new("the reader has lost access")))
                    })
                })
            }))
        })
    }
}

fn credentials(headers: &HeaderMap) -> Vec<Credential> {
    let bearers = (headers.get_all(header::AUTHORIZATION).into_iter())
        .filter_map(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, secret)| Credential::Bearer(secret.to_owned()));
    let sessions = cookies::values(headers, cookies::SESSION).map(Credential::Session);
    bearers.chain(sessions).collect()
}

async fn admit(
    State(guard): State<Guard>,
    mut request: Request,
    next: Next,
) -> ApiResult<Response> {
    // A delivery's proof is its own secret, whatever name or site it comes by.
    let hook = request.uri().path().strip_prefix("/hooks/");
    if request.uri().path() == "/healthz" || hook.is_some_and(|id| !id.is_empty()) {
        return Ok(next.run(request).await);
    }
    guard.check_site(request.headers()).await?;
    let caller = guard
        .app
        .authenticator
        .authenticate(credentials(request.headers()))
        .await?;
    request.extensions_mut().insert(guard.config.clone());
    let (path, method) = (request.uri().path(), request.method());
    let signs_in = path
        .strip_prefix(SIGN_IN)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        || path == "/api/session" && method == Method::POST;
    let wants_a_page = method == Method::GET
        && text(request.headers(), header::ACCEPT)
            .is_some_and(|accept| accept.contains("text/html"));
    Ok(match caller {
        Some(actor) => {
            request.extensions_mut().insert(actor.clone());
            let request = request.map(|body| guard.checked_at_its_end(&actor, body));
            let response = next.run(request).await;
            guard.while_allowed(actor, response)
        }
        None if signs_in => next.run(request).await,
        None if wants_a_page => match request
            .uri()
            .path_and_query()
            .map_or("/", |own| own.as_str())
        {
            "/" => Redirect::to(SIGN_IN).into_response(),
            page => Redirect::to(&format!("{SIGN_IN}?next={}", encoded(page))).into_response(),
        },
        None => {
            let reason = "sign in first, or send a key or the token as a Bearer token";
            ApiError::new(StatusCode::UNAUTHORIZED, reason).into_response()
        }
    })
}
