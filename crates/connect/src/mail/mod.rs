//! Mail: the operator's SMTP server, and the function `send_email`.

mod address;
mod message;
mod send_email;
mod smtp;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use baton_api::MailSetup;
use baton_runtime::{Function, Letter};
use lettre::message::Mailbox;

use send_email::SendEmail;
use smtp::Smtp;

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// It never quotes the address, which may hold a password.
    #[error("BATON_SMTP_URL {0}")]
    Url(&'static str),
    #[error(
        "BATON_MAIL_FROM must be one address, such as baton@example.com or Baton <baton@example.com>"
    )]
    From,
    #[error("BATON_MAIL_ALLOWED_DOMAINS must list whole domains, such as example.com, not `{0}`")]
    Domain(String),
}

/// Neither holds the password.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// Any other mail would fail too.
    #[error("{0}")]
    Unreachable(String),
    /// This mail was put off.
    #[error("{0}")]
    Deferred(String),
    /// Trying again is unlikely to help.
    #[error("{0}")]
    Refused(String),
}

/// Keeps a mail until it has been sent.
#[async_trait]
pub trait Outbox: Send + Sync {
    async fn add(&self, addresses: Vec<String>, letter: Letter) -> Result<(), String>;
}

pub struct Mailer {
    smtp: Smtp,
    from: Mailbox,
    allowed_domains: Vec<String>,
    /// Without one, `send_email` waits for the mail server.
    outbox: OnceLock<Box<dyn Outbox>>,
}

impl std::fmt::Debug for Mailer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.setup().fmt(f)
    }
}

impl Mailer {
    /// Nothing is contacted until there is a mail.
    pub fn new(url: &str, from: &str, allowed_domains: &[String]) -> Result<Self, SetupError> {
        let from: Mailbox = from.parse().map_err(|_| SetupError::From)?;
        let domain = |written: &String| {
            let domain = Some(written.to_ascii_lowercase()).filter(|own| address::is_domain(own));
            domain.ok_or_else(|| SetupError::Domain(written.clone()))
        };
        Ok(Self {
            smtp: Smtp::new(url, from.email.domain())?,
            from,
            allowed_domains: (allowed_domains.iter().map(domain)).collect::<Result<_, _>>()?,
            outbox: OnceLock::new(),
        })
    }

    pub fn setup(&self) -> MailSetup {
        MailSetup {
            server: self.smtp.name(),
            is_encrypted: self.smtp.is_encrypted(),
            from: self.from.to_string(),
            allowed_domains: self.allowed_domains.clone(),
        }
    }

    /// Only the first call counts.
    pub fn use_outbox(&self, outbox: impl Outbox + 'static) {
        let _ = self.outbox.set(Box::new(outbox));
    }

    /// One copy, for one person. The same `id` and address give the same `Message-ID`.
    pub async fn send(&self, id: &str, to: &str, letter: &Letter) -> Result<(), SendError> {
        let message = message::compose(&self.from, id, to, letter)?;
        self.smtp.send(message).await
    }

    /// `send_email`, if it may reach anybody.
    pub(crate) fn function(self: &Arc<Self>) -> Option<Arc<dyn Function>> {
        (!self.allowed_domains.is_empty()).then(|| Arc::new(SendEmail(self.clone())) as _)
    }
}
