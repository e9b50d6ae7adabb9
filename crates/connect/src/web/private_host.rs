//! One of the operator's own services, which may have a private address.

use std::net::IpAddr;

use url::{Host, Url};

use super::guard::{is_private, is_public};

#[derive(Debug, Clone, PartialEq)]
pub struct PrivateHost {
    host: Host,
    port: u16,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadPrivateHost {
    #[error("`{0}` is not an exact host and port, such as billing.internal:8080")]
    Shape(String),
    #[error("`{0}` is a link-local, metadata or reserved address, which no setting opens")]
    Closed(String),
}

impl PrivateHost {
    pub(super) fn is_that_of(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| host == self.host)
            && url.port_or_known_default() == Some(self.port)
    }
}

impl std::str::FromStr for PrivateHost {
    type Err = BadPrivateHost;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (host, port) = text.rsplit_once(':').filter(|_| !text.contains('*'))?;
            Some(Self {
                host: Host::parse(host).ok()?,
                port: port.parse().ok().filter(|port| *port > 0)?,
            })
        };
        let own = read().ok_or_else(|| BadPrivateHost::Shape(text.to_owned()))?;
        let address: IpAddr = match own.host {
            Host::Domain(_) => return Ok(own),
            Host::Ipv4(address) => address.into(),
            Host::Ipv6(address) => address.into(),
        };
        match is_private(address) || is_public(address) {
            true => Ok(own),
            false => Err(BadPrivateHost::Closed(text.to_owned())),
        }
    }
}

impl std::fmt::Display for PrivateHost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exact_host_and_port_is_taken() {
        for good in ["Billing.internal:8080", "10.0.0.7:80", "[::1]:9000"] {
            assert_eq!(
                good.parse::<PrivateHost>().unwrap().to_string(),
                good.to_lowercase()
            );
        }
        for bad in [
            "billing",
            "billing:",
            ":80",
            "a:0",
            "a:99999",
            "*.internal:80",
            "10.0.0.0/8:80",
            "http://a:80",
            "::1",
        ] {
            assert_eq!(
                bad.parse::<PrivateHost>(),
                Err(BadPrivateHost::Shape(bad.to_owned()))
            );
        }
        for closed in [
            "169.254.169.254:80",
            "0xa9fea9fe:80",
            "[fd00:ec2::254]:80",
            "0.0.0.0:80",
        ] {
            assert_eq!(
                closed.parse::<PrivateHost>(),
                Err(BadPrivateHost::Closed(closed.to_owned()))
            );
        }
    }
}
