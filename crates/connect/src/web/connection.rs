//! An admin's named address, with the credential for it.

use baton_api::ConnectionAuth;
use reqwest::header::HeaderValue;
use serde::{Deserialize, Serialize};
use url::Url;

use super::refusal::Refusal;
use super::request::header_name;

const LONGEST_NAME: usize = 64;
const LONGEST_FIELD: usize = 8192;

/// As it is stored. It has no `Debug`, as it holds a secret.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub name: String,
    pub base_url: String,
    pub auth: ConnectionAuth,
    pub secret: String,
    /// How often it has been changed.
    pub revision: u32,
}

/// None of these quotes what was given, which may be a secret in the wrong field.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadConnection {
    #[error("a connection's name is 1 to 64 letters, digits, hyphens and underscores")]
    Name,
    #[error(
        "the address must start with https:// or http://, and have no user, password, query or fragment"
    )]
    Address,
    #[error("the token address must start with https:// or http://, and have no user or password")]
    TokenAddress,
    #[error(
        "the header needs a name such as `Authorization` or `X-Api-Key`, and not one that HTTP reserves"
    )]
    HeaderName,
    #[error("the user name must not have a colon in it")]
    Username,
    #[error("the client id is missing")]
    ClientId,
    #[error("the secret is missing, or has a line break in it")]
    Secret,
    #[error("a field is longer than 8,192 bytes")]
    TooLong,
}

fn web_address(text: &str) -> Option<Url> {
    let is_plain = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && url.username().is_empty()
            && url.password().is_none()
    };
    Url::parse(text).ok().filter(is_plain)
}

fn origin_of(address: &str) -> Option<String> {
    Some(web_address(address)?.origin().ascii_serialization())
}

/// Whether a path goes up, as one that is built from somebody's input might. It is read as a URL's
/// parser would, and as a server that decodes it first.
fn climbs(path: &str) -> bool {
    let path = path.split(['?', '#']).next().unwrap_or(path);
    let path = path.replace(['\t', '\n', '\r'], "");
    let decoded = percent_encoding::percent_decode_str(&path).decode_utf8_lossy();
    decoded
        .split(['/', '\\', ';'])
        .any(|part| part.trim_matches(|c| c <= ' ') == "..")
}

impl Connection {
    pub fn check(&self) -> Result<(), BadConnection> {
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let is_word = (self.name.chars()).all(|c| c.is_alphanumeric() || "-_".contains(c));
        let length = self.name.chars().count();
        require(
            is_word && (1..=LONGEST_NAME).contains(&length),
            BadConnection::Name,
        )?;
        let is_base = |url: Url| url.query().is_none() && url.fragment().is_none();
        require(
            web_address(&self.base_url).is_some_and(is_base),
            BadConnection::Address,
        )?;
        let fields = match &self.auth {
            ConnectionAuth::Header { header } => {
                require(header_name(header).is_some(), BadConnection::HeaderName)?;
                vec![header]
            }
            ConnectionAuth::Basic { username } => {
                require(!username.contains(':'), BadConnection::Username)?;
                vec![username]
            }
            ConnectionAuth::OAuth2 {
                token_url,
                client_id,
                scope,
            } => {
                require(
                    web_address(token_url).is_some(),
                    BadConnection::TokenAddress,
                )?;
                require(!client_id.is_empty(), BadConnection::ClientId)?;
                vec![token_url, client_id, scope]
            }
        };
        let is_sendable = !self.secret.is_empty() && HeaderValue::try_from(&self.secret).is_ok();
        require(is_sendable, BadConnection::Secret)?;
        let mut all = fields.into_iter().chain([&self.base_url, &self.secret]);
        require(
            all.all(|field| field.len() <= LONGEST_FIELD),
            BadConnection::TooLong,
        )
    }

    pub fn origin(&self) -> Option<String> {
        origin_of(&self.base_url)
    }

    /// Whether the other's secret would be sent where, and as, this one's is.
    pub fn may_pass_secret_to(&self, other: &Self) -> bool {
        use ConnectionAuth::{Basic, Header, OAuth2};
        self.origin() == other.origin()
            && match (&self.auth, &other.auth) {
                (Header { .. }, Header { .. }) | (Basic { .. }, Basic { .. }) => true,
                (OAuth2 { token_url: old, .. }, OAuth2 { token_url: new, .. }) => old == new,
                _ => false,
            }
    }

    /// A step's address: a path that follows its own, or a whole one at the same origin.
    pub(super) fn address_of(&self, written: &str) -> Result<Url, Refusal> {
        let url = match Url::parse(written) {
            Err(url::ParseError::RelativeUrlWithoutBase)
                if written.is_empty() || written.starts_with('?') =>
            {
                Url::parse(&format!("{}{written}", self.base_url))?
            }
            Err(url::ParseError::RelativeUrlWithoutBase) => {
                let (base, path) = (
                    self.base_url.trim_end_matches('/'),
                    written.trim_start_matches('/'),
                );
                if climbs(path) {
                    return Err(Refusal::Climbs);
                }
                Url::parse(&format!("{base}/{path}"))?
            }
            whole => whole?,
        };
        match self.origin() {
            Some(origin) if origin_of(url.as_str()).as_ref() == Some(&origin) => Ok(url),
            origin => Err(Refusal::OtherOrigin(
                self.name.clone(),
                origin.unwrap_or_default(),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn billing() -> Connection {
        Connection {
            name: "billing".to_owned(),
            base_url: "https://api.test/v1".to_owned(),
            auth: ConnectionAuth::Header {
                header: "X-Api-Key".to_owned(),
            },
            secret: "hush-hush".to_owned(),
            revision: 0,
        }
    }

    #[test]
    fn no_address_leaves_the_origin() {
        for (written, address) in [
            ("/orders?n=1", Some("https://api.test/v1/orders?n=1")),
            ("orders", Some("https://api.test/v1/orders")),
            ("?n=1", Some("https://api.test/v1?n=1")),
            ("//other.test/x", Some("https://api.test/v1/other.test/x")),
            ("@other.test", Some("https://api.test/v1/@other.test")),
            ("https://API.test:443/v2", Some("https://api.test/v2")),
            ("a..b?up=/../", Some("https://api.test/v1/a..b?up=/../")),
            ("orders/../payroll", None),
            ("orders/%2E%2e%2fpayroll", None),
            ("orders\\.\t.\\payroll", None),
            ("http://api.test/v1", None),
            ("https://api.test:8443/v1", None),
            ("https://api.test.other.test/v1", None),
            ("https://api.test@other.test/v1", None),
            ("blob:https://api.test/v1", None),
        ] {
            let found = billing().address_of(written).ok();
            assert_eq!(found.as_ref().map(Url::as_str), address, "{written}");
        }
    }

    #[test]
    fn what_could_not_be_sent_is_not_stored() {
        let fault = |change: fn(&mut Connection)| {
            let mut connection = billing();
            change(&mut connection);
            connection.check().err()
        };
        assert_eq!(fault(|_| ()), None);
        assert_eq!(fault(|c| c.name = "a/b".into()), Some(BadConnection::Name));
        assert_eq!(
            fault(|c| c.base_url = "api.test".into()),
            Some(BadConnection::Address)
        );
        assert_eq!(
            fault(|c| c.base_url += "?key=1"),
            Some(BadConnection::Address)
        );
        assert_eq!(
            fault(|c| c.secret = "a\r\nb".into()),
            Some(BadConnection::Secret)
        );
        assert_eq!(
            fault(|c| c.secret = "a".repeat(9000)),
            Some(BadConnection::TooLong)
        );
        let reserved = fault(|c| {
            c.auth = ConnectionAuth::Header {
                header: "Host".into(),
            }
        });
        assert_eq!(reserved, Some(BadConnection::HeaderName));
    }
}
