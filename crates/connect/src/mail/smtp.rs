//! The connection to the mail server.

use std::sync::OnceLock;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_engine::Redactor;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::{Error, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{SendError, SetupError};
use crate::client::{cause, install_tls};

const LONGEST_CONNECTING: Duration = Duration::from_secs(15);
/// The library's own limit covers only connecting.
const LONGEST_SENDING: Duration = Duration::from_secs(120);
const LONGEST_REPLY: usize = 300;
/// The replies that are about the connection or the sign-in, and not about one mail.
const OF_THE_SESSION: [u16; 6] = [421, 454, 530, 534, 535, 538];

type Transport = AsyncSmtpTransport<Tokio1Executor>;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Encryption {
    None,
    StartTls,
    FromTheStart,
}

pub(super) struct Smtp {
    host: String,
    port: u16,
    encryption: Encryption,
    /// The user and the password.
    login: Option<(String, String)>,
    own_domain: String,
    /// Made for the first mail, as that reads the system's certificates.
    transport: OnceLock<Transport>,
}

impl Smtp {
    /// The library reads such addresses too, but takes `smtp://` for no encryption.
    pub fn new(url: &str, own_domain: &str) -> Result<Self, SetupError> {
        let malformed = || {
            SetupError::Url(
                "must be like smtp://user:password@mail.example.com:587, with any `/`, `?`, `#` or `%` in the password percent-encoded",
            )
        };
        let url = Url::parse(url).map_err(|_| malformed())?;
        let is_bare = ["", "/"].contains(&url.path()) && url.fragment().is_none();
        let host = url.host_str().filter(|_| is_bare).ok_or_else(malformed)?;
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        let is_local = host == "localhost"
            || (host.parse::<std::net::IpAddr>()).is_ok_and(|address| address.is_loopback());
        let (encryption, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Encryption::FromTheStart, SUBMISSIONS_PORT),
            ("smtp", None) if is_local => (Encryption::None, SMTP_PORT),
            ("smtp", Some("tls=none")) => (Encryption::None, SMTP_PORT),
            ("smtp", None | Some("tls=required")) => (Encryption::StartTls, SUBMISSION_PORT),
            _ => {
                return Err(SetupError::Url(
                    "must start with smtps:// or smtp://, and only the second may end in ?tls=required or ?tls=none",
                ));
            }
        };
        let decode = |text| {
            let decoded = percent_decode_str(text).decode_utf8();
            decoded.map(String::from).map_err(|_| malformed())
        };
        let login = match (url.username(), url.password()) {
            ("", None) => None,
            ("", _) | (_, None) => {
                return Err(SetupError::Url("needs a user and a password, or neither"));
            }
            (user, Some(password)) => Some((decode(user)?, decode(password)?)),
        };
        Ok(Self {
            host,
            port: url.port().unwrap_or(usual_port),
            encryption,
            login,
            own_domain: own_domain.to_owned(),
            transport: OnceLock::new(),
        })
    }

    pub fn name(&self) -> String {
        match self.host.contains(':') {
            true => format!("[{}]:{}", self.host, self.port),
            false => format!("{}:{}", self.host, self.port),
        }
    }

    pub fn is_encrypted(&self) -> bool {
        self.encryption != Encryption::None
    }

    pub async fn send(&self, message: Message) -> Result<(), SendError> {
        let is_ascii = |to: &lettre::Address| to.user().is_ascii() && to.domain().is_ascii();
        let is_unusual = !message.envelope().to().iter().all(is_ascii);
        let sending = async { self.transport()?.send(message).await };
        match tokio::time::timeout(LONGEST_SENDING, sending).await {
            // Not every server takes such an address, and that says nothing of the next one.
            Ok(Err(error)) if is_unusual && error.is_client() => {
                Err(SendError::Refused(cause(&error)))
            }
            Ok(sent) => sent.map(drop).map_err(|error| self.explain(&error)),
            Err(_) => Err(SendError::Unreachable(
                "the mail server did not answer within two minutes".to_owned(),
            )),
        }
    }

    fn transport(&self) -> Result<&Transport, Error> {
        if let Some(transport) = self.transport.get() {
            return Ok(transport);
        }
        install_tls();
        let parameters = || TlsParameters::new(self.host.clone());
        let mut builder = Transport::builder_dangerous(&self.host)
            .port(self.port)
            .timeout(Some(LONGEST_CONNECTING))
            .hello_name(ClientId::Domain(self.own_domain.clone()))
            .tls(match self.encryption {
                Encryption::None => Tls::None,
                Encryption::StartTls => Tls::Required(parameters()?),
                Encryption::FromTheStart => Tls::Wrapper(parameters()?),
            });
        if let Some((user, password)) = self.login.clone() {
            builder = builder.credentials(Credentials::new(user, password));
        }
        Ok(self.transport.get_or_init(|| builder.build()))
    }

    fn explain(&self, error: &Error) -> SendError {
        let said = self.without_password(&cause(error));
        let said = format!("{said:.LONGEST_REPLY$}");
        let Some(code) = error.status().map(u16::from) else {
            return SendError::Unreachable(format!("the mail server cannot be used: {said}"));
        };
        let reason = format!("the mail server said: {code} {said}");
        match code {
            _ if OF_THE_SESSION.contains(&code) => SendError::Unreachable(reason),
            500.. => SendError::Refused(reason),
            _ => SendError::Deferred(reason),
        }
    }

    /// A server may quote what it refuses, in either of the forms that it was sent in.
    fn without_password(&self, text: &str) -> String {
        let Some((user, password)) = &self.login else {
            return text.to_owned();
        };
        let forms = [
            password.clone(),
            STANDARD.encode(password),
            STANDARD.encode(format!("\0{user}\0{password}")),
        ];
        let redactor = Redactor::new(forms.iter().map(String::as_str));
        redactor.text(text).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Encryption::*;
    use super::*;

    #[test]
    fn only_loopback_is_unencrypted_unless_the_address_says_so() {
        for (url, name, encryption) in [
            ("smtp://mail.example.com", "mail.example.com:587", StartTls),
            ("smtp://u:p@10.0.0.5:25", "10.0.0.5:25", StartTls),
            (
                "smtps://Mail.example.com",
                "mail.example.com:465",
                FromTheStart,
            ),
            ("smtp://relay?tls=none", "relay:25", None),
            ("smtp://localhost", "localhost:25", None),
            ("smtp://[::1]:2525", "[::1]:2525", None),
            ("smtp://127.0.0.1?tls=required", "127.0.0.1:587", StartTls),
        ] {
            let smtp = Smtp::new(url, "example.com").unwrap();
            assert_eq!(
                (&*smtp.name(), smtp.encryption),
                (name, encryption),
                "{url}"
            );
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_being_quoted() {
        for url in [
            "user:hush@mail.example.com",
            "https://user:hush@mail.example.com",
            "smtp://user:12/hush@mail.example.com",
            "smtp://user:12#hush@mail.example.com",
            "smtp://user:12?hush@mail.example.com",
            "smtp://user:hush@mail.example.com?tls=maybe",
            "smtp://hush@mail.example.com",
            "smtp://",
        ] {
            let refusal = Smtp::new(url, "example.com").err().expect(url).to_string();
            assert!(!refusal.contains("hush"), "{refusal}");
        }
    }
}
