//! How the server is reached.

use axum::http::{HeaderMap, header};

pub struct Config {
    /// Names that the server may be reached by, beyond the loopback ones.
    pub allowed_hosts: Vec<String>,
    /// Its origin as people see it, with no slash at the end.
    pub public_url: Option<String>,
}

impl Config {
    /// For links and cookies. The guard has checked the request's `Origin` and `Host`.
    pub(crate) fn origin(&self, request: &HeaderMap) -> String {
        let text = |name| request.get(name).and_then(|value| value.to_str().ok());
        match self.public_url.as_deref().or(text(header::ORIGIN)) {
            Some(origin) => origin.to_owned(),
            None => format!("http://{}", text(header::HOST).unwrap_or_default()),
        }
    }
}
