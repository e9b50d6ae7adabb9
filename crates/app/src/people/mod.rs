//! Accounts, and the ways to sign in to them.

mod attempts;
mod command_line;
mod fields;
mod keys;
mod passwords;
mod sessions;
mod single_sign_on;
mod users;

use std::sync::Arc;
use std::time::Duration;

use baton_connect::oidc::Provider;
use baton_runtime::now;
use baton_store::{CredentialKind, CredentialRecord, Store, UserId};

use crate::error::{Error, Result};
use crate::ids::{new_id, new_secret};
use crate::notifications::Notifications;
use crate::token::Token;
pub use command_line::CommandLine;
pub use keys::Keys;
use passwords::Passwords;
pub use sessions::Session;
pub use single_sign_on::Return;
pub use users::Added;

const A_DAY: Duration = Duration::from_secs(24 * 3600);
const BETWEEN_CLEANINGS: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct People {
    store: Store,
    notifications: Arc<Notifications>,
    passwords: Arc<Passwords>,
    provider: Option<Arc<Provider>>,
    token: Token,
}

impl People {
    pub(crate) fn new(
        store: Store,
        notifications: Arc<Notifications>,
        provider: Option<Provider>,
        token: Token,
    ) -> Self {
        Self {
            store,
            notifications,
            passwords: Arc::default(),
            provider: provider.map(Arc::new),
            token,
        }
    }

    /// Goes on for ever.
    pub(crate) async fn tidy_up(&self) {
        loop {
            tokio::time::sleep(BETWEEN_CLEANINGS).await;
            // The next round tries again.
            let _ = self.store.forget_expired_credentials(now()).await;
            let _ = self.store.forget_failed_sign_ins(now()).await;
        }
    }
}

/// Gives its secret, which is not stored.
fn new_credential(
    token: &Token,
    kind: CredentialKind,
    owner: &UserId,
    life: Option<Duration>,
) -> Result<(String, CredentialRecord)> {
    // By this a person, or a scanner of leaks, knows a key.
    let prefix = if kind == CredentialKind::Key {
        "baton_"
    } else {
        ""
    };
    let mut secret = format!("{prefix}{}", new_secret().map_err(Error::internal)?);
    if *owner == UserId::token() {
        secret = Token::mark(secret);
    }
    let record = CredentialRecord {
        hash: token.hash_of(&secret),
        id: new_id(),
        kind,
        owner: owner.clone(),
        name: String::new(),
        workflows: None,
        created_at: now(),
        expires_at: life.map(|life| now() + life.as_millis() as i64),
    };
    Ok((secret, record))
}
