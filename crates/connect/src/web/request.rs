//! One request, and its response with the secrets taken out.

use baton_api::WORKFLOW_HEADER;
use baton_engine::{HttpRequest, HttpResponse, Redactor};
use baton_runtime::WebError;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::refusal::Refusal;
use crate::client::{body_within, cause};

pub(super) const LONGEST_BODY: usize = 10 << 20;
/// With these, a request could be served by another site than the one that was checked.
const RESERVED_HEADERS: [&str; 5] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    WORKFLOW_HEADER,
];

pub(super) fn header_name(name: &str) -> Option<HeaderName> {
    let name = HeaderName::try_from(name).ok();
    name.filter(|name| !RESERVED_HEADERS.contains(&name.as_str()))
}

/// The `added` headers take the place of any of the request's own.
pub(super) async fn send(
    client: &reqwest::Client,
    url: &Url,
    request: &HttpRequest,
    added: &[(String, String)],
    redactor: &Redactor,
) -> Result<HttpResponse, WebError> {
    if request.method == "TRACE" && !added.is_empty() {
        return Err(Refusal::Trace.into());
    }
    let mut headers = HeaderMap::new();
    for (name, value) in request.headers.iter().chain(added) {
        let header = header_name(name).zip(HeaderValue::try_from(value).ok());
        let (name, value) = header.ok_or_else(|| Refusal::Header(name.clone()))?;
        headers.insert(name, value);
    }
    let method = (request.method.parse()).map_err(|_| Refusal::Method(request.method.clone()))?;
    let mut call = client.request(method, url.clone()).headers(headers);
    if let Some(body) = &request.body {
        call = call.body(body.clone());
    }
    let failed = |error: reqwest::Error| {
        let (host, is_unsent) = (url.host_str().unwrap_or(""), error.is_connect());
        let cause = format!(
            "the request to `{host}` failed: {}",
            cause(&error.without_url())
        );
        if is_unsent {
            WebError::Unsent(cause)
        } else {
            WebError::Unanswered(cause)
        }
    };
    let response = call.send().await.map_err(failed)?;
    // A service that echoes its request must not hand a secret to the workflow.
    let scrub = |text: &str| redactor.text(text).into_owned();
    let headers = response
        .headers()
        .iter()
        .map(|(name, value)| {
            (
                name.to_string(),
                scrub(&String::from_utf8_lossy(value.as_bytes())),
            )
        })
        .collect();
    let status = response.status().as_u16();
    let body = body_within(response, LONGEST_BODY)
        .await
        .map_err(failed)?
        .ok_or_else(|| {
            WebError::Unanswered("the response is larger than the limit of 10 MiB".to_owned())
        })?;
    Ok(HttpResponse {
        status,
        headers,
        body: scrub(&body),
    })
}
