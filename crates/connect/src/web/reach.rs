//! Where a workflow's requests may go: to listed hosts, and to a private address only if the
//! operator has named its host and port.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;

use async_trait::async_trait;
use baton_api::WORKFLOW_HEADER;
use reqwest::header::{HeaderName, HeaderValue};
use url::{Host, Url};

use super::guard::{is_private, is_public, reaches};
use super::private_host::PrivateHost;
use super::refusal::Refusal;
use crate::client::{cause, http_client};

/// How names are resolved and addresses reached. Tests put their own in its place.
#[async_trait]
pub(super) trait Network: Send + Sync {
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

pub struct Reach {
    allowed_hosts: Vec<String>,
    private_hosts: Vec<PrivateHost>,
    /// Where this process serves, if it does.
    listener: OnceLock<SocketAddr>,
    pub(super) network: Box<dyn Network>,
}

impl Reach {
    pub fn new(allowed_hosts: Vec<String>, private_hosts: Vec<PrivateHost>) -> Self {
        Self {
            allowed_hosts,
            private_hosts,
            listener: OnceLock::new(),
            network: Box::new(Internet),
        }
    }

    /// Whether the operator has listed its host. Nothing is looked up.
    pub fn lists(&self, address: &str) -> bool {
        Url::parse(address).is_ok_and(|url| self.check_listed(&url).is_ok())
    }

    /// Keeps workflows from the server that runs them, which may trust whatever is on its machine.
    pub fn never_reach(&self, listener: SocketAddr) {
        self.listener.get_or_init(|| listener);
    }

    fn may_be_private(&self, url: &Url) -> bool {
        self.private_hosts.iter().any(|host| host.is_that_of(url))
    }

    pub(super) fn check_listed(&self, url: &Url) -> Result<(), Refusal> {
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
        for address in addresses.iter().copied() {
            let is_own = |own: &SocketAddr| reaches((address, port).into(), *own);
            if !is_public(address) && !is_private(address) {
                return Err(Refusal::Closed(host.to_string()));
            } else if !is_public(address) && !self.may_be_private(url) {
                return Err(Refusal::Private(format!("{host}:{port}")));
            } else if self.listener.get().is_some_and(is_own) {
                return Err(Refusal::Itself(format!("{host}:{port}")));
            }
        }
        let routed = |address| SocketAddr::new(self.network.route(address), 0);
        Ok(addresses.into_iter().map(routed).collect())
    }

    /// A client for this address alone, if it passes the guard.
    pub(super) async fn client_for(&self, url: &Url) -> Result<reqwest::Client, Refusal> {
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
        built.map_err(|error| Refusal::Failed(cause(&error)))
    }
}

fn host_and_port(url: &Url) -> Result<(Host<&str>, u16), Refusal> {
    let host = url
        .host()
        .filter(|_| ["http", "https"].contains(&url.scheme()));
    host.zip(url.port_or_known_default()).ok_or(Refusal::Scheme)
}
