//! The connection to the mail server.

use std::sync::OnceLock;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_engine::Redactor;
use lettre::Message;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::{Error, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use percent_encoding::percent_decode_str;
use tokio::time::timeout;
use url::Url;

use super::{SendError, SetupError};
use crate::client::{cause, install_tls};

/// With the greeting and the sign-in.
const LONGEST_CONNECTING: Duration = Duration::from_secs(45);
const LONGEST_SENDING: Duration = Duration::from_secs(120);
const LONGEST_FAREWELL: Duration = Duration::from_secs(2);
const LONGEST_REPLY: usize = 300;
/// The replies to a mail that say that the server is closing, or wants a sign-in.
const OF_THE_SESSION: [u16; 2] = [421, 530];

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
    tls: OnceLock<TlsParameters>,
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
            tls: OnceLock::new(),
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

    /// The library's own transport would not tell a server that is down from one that dislikes a
    /// mail, and counts a mail as sent only after the farewell.
    pub async fn send(&self, message: Message) -> Result<(), SendError> {
        let silence = || "the mail server did not answer in time".to_owned();
        let mut connection = (timeout(LONGEST_CONNECTING, self.connect()).await)
            .map_err(|_| SendError::Unreachable(silence()))?
            .map_err(|error| SendError::Unreachable(self.explain(&error)))?;
        let text = message.formatted();
        let sent = timeout(LONGEST_SENDING, connection.send(message.envelope(), &text)).await;
        let Err(error) = sent.map_err(|_| SendError::Deferred(silence()))? else {
            let _ = timeout(LONGEST_FAREWELL, connection.quit()).await;
            return Ok(());
        };
        let reason = self.explain(&error);
        Err(match error.status().map(u16::from) {
            Some(code) if OF_THE_SESSION.contains(&code) => SendError::Unreachable(reason),
            // The second is a server that takes no address beyond ASCII.
            _ if error.is_permanent() || error.is_client() => SendError::Refused(reason),
            _ => SendError::Deferred(reason),
        })
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let name = ClientId::Domain(self.own_domain.clone());
        let tls = (self.encryption == Encryption::FromTheStart).then(|| self.tls());
        let server = (self.host.as_str(), self.port);
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(server, None, &name, tls.transpose()?, None)
                .await?;
        if self.encryption == Encryption::StartTls {
            connection.starttls(self.tls()?, &name).await?;
        }
        if let Some((user, password)) = self.login.clone() {
            connection
                .auth(DEFAULT_MECHANISMS, &Credentials::new(user, password))
                .await?;
        }
        Ok(connection)
    }

    fn tls(&self) -> Result<TlsParameters, Error> {
        if let Some(known) = self.tls.get() {
            return Ok(known.clone());
        }
        install_tls();
        let made = TlsParameters::new(self.host.clone())?;
        Ok(self.tls.get_or_init(|| made).clone())
    }

    fn explain(&self, error: &Error) -> String {
        let said = self.without_password(&cause(error));
        match error.status() {
            Some(code) => format!("the mail server said: {code} {said:.LONGEST_REPLY$}"),
            None => format!("the mail server cannot be used: {said:.LONGEST_REPLY$}"),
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
