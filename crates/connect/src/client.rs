//! What every HTTP client here starts from.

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
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("baton/", env!("CARGO_PKG_VERSION")))
}

/// The root of an error's chain, which is the part that says what went wrong.
pub(crate) fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}

/// The body, unless it is longer than `limit` bytes.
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
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}
