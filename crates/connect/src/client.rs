//! What every HTTP client here starts from.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use url::Url;

const MOST_REDIRECTS: usize = 5;
const LONGEST_SHORT_REPLY: usize = 1 << 20;

/// Chooses the cryptography of every TLS client in the process.
pub fn install_tls() {
    // This fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "the provider with post-quantum key exchange takes minutes to build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// It follows no redirect, since that could carry a key to another host.
pub fn http_client() -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder()
        .redirect(Policy::none())
        .user_agent(concat!("baton/", env!("CARGO_PKG_VERSION")))
}

/// A client for a server that the operator has named. It follows a redirect that keeps the request
/// as it is and stays at that server, such as one that adds a slash.
pub(crate) fn client_for_server() -> reqwest::Result<reqwest::Client> {
    let policy = Policy::custom(|attempt| {
        let stays = |from: &Url| from.origin() == attempt.url().origin();
        if [307, 308].contains(&attempt.status().as_u16())
            && attempt.previous().len() <= MOST_REDIRECTS
            && attempt.previous().iter().all(stays)
        {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    http_client()
        .redirect(policy)
        .connect_timeout(Duration::from_secs(15))
        .build()
}

/// The root of an error's chain, which is the part that says what went wrong.
pub(crate) fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}

/// The body, read as its byte order mark or its charset says, unless it is longer than `limit` bytes.
pub(crate) async fn body_within(
    mut response: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Option<String>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > limit {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    let declared = || {
        let kind: mime::Mime = response
            .headers()
            .get(CONTENT_TYPE)?
            .to_str()
            .ok()?
            .parse()
            .ok()?;
        Encoding::for_label_no_replacement(kind.get_param(mime::CHARSET)?.as_str().as_bytes())
    };
    Ok(Some(
        declared().unwrap_or(UTF_8).decode(&bytes).0.into_owned(),
    ))
}

/// Sends a request of the libraries for OAuth 2 and OpenID Connect, whose replies are small.
pub(crate) async fn short_exchange(
    client: reqwest::Client,
    request: http::Request<Vec<u8>>,
) -> std::io::Result<http::Response<Vec<u8>>> {
    let failed = |error: reqwest::Error| std::io::Error::other(cause(&error.without_url()));
    let sent = client.execute(request.try_into().map_err(failed)?).await;
    let (response, mut reply) = (sent.map_err(failed)?, http::Response::<Vec<u8>>::default());
    (*reply.status_mut(), *reply.headers_mut()) = (response.status(), response.headers().clone());
    let body = body_within(response, LONGEST_SHORT_REPLY)
        .await
        .map_err(failed)?;
    *reply.body_mut() =
        (body.ok_or_else(|| std::io::Error::other("its reply is over 1 MiB"))?).into();
    Ok(reply)
}
