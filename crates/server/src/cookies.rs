//! Cookies, none of which a script can read.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, header};
use axum::response::AppendHeaders;
use baton_app::Session;
use cookie::{Cookie, SameSite};

use crate::config::Config;

pub(crate) const SESSION: &str = "baton_session";

/// It tells that the browser has signed in before.
pub(crate) const BROWSER: &str = "baton_browser";
const A_YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) type SetCookie = (HeaderName, String);

pub(crate) fn of_session(
    config: &Config,
    request: &HeaderMap,
    session: &Session,
) -> AppendHeaders<Vec<SetCookie>> {
    let mut all = vec![set(config, request, SESSION, &session.secret, session.life)];
    all.extend((session.browser.as_ref()).map(|mark| set(config, request, BROWSER, mark, A_YEAR)));
    AppendHeaders(all)
}

pub(crate) fn values<'a>(
    request: &'a HeaderMap,
    name: &'a str,
) -> impl Iterator<Item = String> + 'a {
    (request.get_all(header::COOKIE).into_iter())
        .map(|line| String::from_utf8_lossy(line.as_bytes()))
        .flat_map(Cookie::split_parse_encoded)
        .flatten()
        .filter(move |cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}

/// With no time to live, it is removed.
pub(crate) fn set(
    config: &Config,
    request: &HeaderMap,
    name: &str,
    value: &str,
    life: Duration,
) -> SetCookie {
    let cookie = Cookie::build((name, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(config.origin(request).starts_with("https:"))
        .max_age(life.try_into().unwrap_or_default());
    (header::SET_COOKIE, cookie.build().encoded().to_string())
}
