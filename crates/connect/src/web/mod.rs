//! A workflow's HTTP requests: only to listed hosts, and to a private address only if the operator
//! has named its host and port.

mod guard;
mod private_host;

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use baton_api::WORKFLOW_HEADER;
use baton_engine::{HttpRequest, HttpResponse, Redactor};
use baton_runtime::{Web, WebError};
use reqwest::RequestBuilder;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::client::{body_within, cause, http_client};
pub use guard::is_public;
use guard::{is_private, reaches};
pub use private_host::{BadPrivateHost, PrivateHost};

const LONGEST_BODY: usize = 10 << 20;
/// With these, a request could be served by another site than the one that was checked.
const RESERVED_HEADERS: [&str; 5] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    WORKFLOW_HEADER,
];

/// Headers by host. A bare host means https; `http://host` must be written out.
pub type SecretHeaders = BTreeMap<String, BTreeMap<String, String>>;

/// Why a request is not sent.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the address is not valid: {0}")]
    Address(#[from] url::ParseError),
    #[error("the address must start with http:// or https://")]
    Scheme,
    #[error("the host `{0}` is not in WORKFLOW_HTTP_ALLOWED_HOSTS")]
    Unlisted(String),
    #[error("the host `{0}` cannot be found: {1}")]
    NotFound(String, io::Error),
    #[error("`{0}` has a private or loopback address, and is not in WORKFLOW_HTTP_PRIVATE_HOSTS")]
    Private(String),
    #[error("the host `{0}` is refused, as it has a link-local, metadata or reserved address")]
    Closed(String),
    #[error("`{0}` is Baton itself, which no workflow may call")]
    Itself(String),
    #[error(
        "the header `{0}` cannot be sent: it is reserved, or holds a character that a header cannot have"
    )]
    Header(String),
    #[error("`{0}` is not an HTTP method")]
    Method(String),
    #[error("{0}")]
    NoClient(String),
}

/// How names are resolved and addresses reached. Tests put their own in its place.
#[async_trait]
trait Network: Send + Sync {
    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>>;

    /// Where a connection to an address that has passed the guard goes.
    fn route(&self, checked: IpAddr) -> IpAddr;
}

struct Internet;

#[async_trait]
impl Network for Internet {
    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        Ok(tokio::net::lookup_host((host, 0))
            .await?
            .map(|address| address.ip())
            .collect())
    }

    fn route(&self, checked: IpAddr) -> IpAddr {
        checked
    }
}

pub struct GuardedWeb {
    allowed_hosts: Vec<String>,
    private_hosts: Vec<PrivateHost>,
    /// Where this process serves, if it does.
    listener: OnceLock<SocketAddr>,
    timeout: Duration,
    secret_headers: SecretHeaders,
    network: Box<dyn Network>,
}

impl GuardedWeb {
    pub fn new(
        allowed_hosts: Vec<String>,
        private_hosts: Vec<PrivateHost>,
        timeout: Duration,
        secret_headers: SecretHeaders,
    ) -> Self {
        Self {
            allowed_hosts,
            private_hosts,
            listener: OnceLock::new(),
            timeout,
            secret_headers,
            network: Box::new(Internet),
        }
    }

    /// Keeps workflows from the server that runs them, which may trust whatever is on its machine.
    pub fn never_reach(&self, listener: SocketAddr) {
        self.listener.get_or_init(|| listener);
    }

    fn may_be_private(&self, url: &Url) -> bool {
        self.private_hosts.iter().any(|host| host.is_that_of(url))
    }

    fn check_listed(&self, url: &Url) -> Result<(), Refusal> {
        let (host, port) = host_and_port(url)?;
        let with_port = format!("{host}:{port}");
        let is_listed = |allowed: &String| {
            *allowed == with_port || Host::parse(allowed).is_ok_and(|allowed| host == allowed)
        };
        match self.may_be_private(url) || self.allowed_hosts.iter().any(is_listed) {
            true => Ok(()),
            false => Err(Refusal::Unlisted(host.to_string())),
        }
    }

    /// The addresses to connect to. The name is resolved here, once, and never again by the client.
    async fn addresses(&self, url: &Url) -> Result<Vec<SocketAddr>, Refusal> {
        let (host, port) = host_and_port(url)?;
        let addresses = match host {
            Host::Domain(name) => (self.network.resolve(name).await)
                .map_err(|error| Refusal::NotFound(name.to_owned(), error))?,
            Host::Ipv4(address) => vec![address.into()],
            Host::Ipv6(address) => vec![address.into()],
        };
        if addresses.is_empty() {
            return Err(Refusal::NotFound(
                host.to_string(),
                io::ErrorKind::NotFound.into(),
            ));
        }
        for address in addresses
            .iter()
            .copied()
            .filter(|address| !is_public(*address))
        {
            if !is_private(address) {
                return Err(Refusal::Closed(host.to_string()));
            } else if !self.may_be_private(url) {
                return Err(Refusal::Private(format!("{host}:{port}")));
            } else if (self.listener.get()).is_some_and(|own| reaches((address, port).into(), *own))
            {
                return Err(Refusal::Itself(format!("{host}:{port}")));
            }
        }
        let routed = |address| SocketAddr::new(self.network.route(address), 0);
        Ok(addresses.into_iter().map(routed).collect())
    }

    /// A client for this address alone, if it passes the guard.
    async fn client_for(&self, url: &Url) -> Result<reqwest::Client, Refusal> {
        let addresses = self.addresses(url).await?;
        let client = http_client().no_proxy();
        let client = client.resolve_to_addrs(url.host_str().unwrap_or(""), &addresses);
        // Another replica, or this one behind a proxy, cannot be told by its address.
        let mark = (
            HeaderName::from_static(WORKFLOW_HEADER),
            HeaderValue::from_static("1"),
        );
        let marks = self.may_be_private(url).then_some(mark).into_iter();
        let built = client.default_headers(marks.collect()).build();
        built.map_err(|error| Refusal::NoClient(cause(&error)))
    }

    fn secrets_for(&self, url: &Url) -> impl Iterator<Item = (&String, &String)> {
        let origin = url.origin().ascii_serialization();
        let secrets = self
            .secret_headers
            .get(&origin)
            .or_else(|| self.secret_headers.get(origin.strip_prefix("https://")?));
        secrets.into_iter().flatten()
    }

    async fn prepare(&self, request: &HttpRequest) -> Result<(RequestBuilder, Url), Refusal> {
        let mut url = Url::parse(&request.url)?;
        if !request.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.query);
        }
        self.check_listed(&url)?;
        let client = self.client_for(&url).await?;
        let mut headers = HeaderMap::new();
        for (name, value) in request
            .headers
            .iter()
            .map(|(name, value)| (name, value))
            .chain(self.secrets_for(&url))
        {
            let header = HeaderName::try_from(name)
                .ok()
                .filter(|name| !RESERVED_HEADERS.contains(&name.as_str()))
                .zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or_else(|| Refusal::Header(name.clone()))?;
            headers.insert(name, value);
        }
        let method = request
            .method
            .parse()
            .map_err(|_| Refusal::Method(request.method.clone()))?;
        let mut call = client.request(method, url.clone()).headers(headers);
        if let Some(body) = &request.body {
            call = call.body(body.clone());
        }
        Ok((call, url))
    }

    async fn exchange(&self, request: &HttpRequest) -> Result<HttpResponse, WebError> {
        let (call, url) =
            (self.prepare(request).await).map_err(|why| WebError::Unsent(why.to_string()))?;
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
        // A service that echoes its request must not hand the operator's secret to the workflow.
        let tokens = self
            .secrets_for(&url)
            .filter_map(|(_, value)| value.split(' ').next_back())
            .filter(|token| token.len() >= 6);
        let redactor = Redactor::new(tokens);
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
}

fn host_and_port(url: &Url) -> Result<(Host<&str>, u16), Refusal> {
    let host = url
        .host()
        .filter(|_| ["http", "https"].contains(&url.scheme()));
    host.zip(url.port_or_known_default()).ok_or(Refusal::Scheme)
}

#[async_trait]
impl Web for GuardedWeb {
    async fn send(&self, request: &HttpRequest) -> Result<HttpResponse, WebError> {
        let limit = request.timeout_ms.map_or(self.timeout, |ms| {
            self.timeout.min(Duration::from_millis(ms))
        });
        tokio::time::timeout(limit, self.exchange(request))
            .await
            .map_err(|_| {
                WebError::Unanswered(format!(
                    "the request timed out after {} ms",
                    limit.as_millis()
                ))
            })?
    }
}

#[cfg(test)]
mod tests;
