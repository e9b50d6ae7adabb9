//! Finding out who a request is from, and noticing when that no longer holds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use baton_runtime::now;
use baton_store::{CredentialKind, Store, UserId};
use quick_cache::sync::Cache;

use crate::error::Result;
use crate::identity::{Actor, Who};
use crate::notifications::{Change, Notifications};
use crate::sync::locked;
use crate::token::Token;

/// What was read about a caller is used for this long. Whoever takes a right away waits as long
/// before saying so, and then no replica still grants it, whatever notices were lost.
const TRUSTED_FOR: Duration = Duration::from_millis(200);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const MOST_CALLERS_KEPT: usize = 1_000;
/// Each may cost a query.
const MOST_CREDENTIALS: usize = 4;

pub enum Credential {
    /// The token, or a key.
    Bearer(String),
    /// What signing in gave.
    Session(String),
}

pub struct Authenticator {
    store: Store,
    notifications: Arc<Notifications>,
    token: Token,
    /// No account is ever deleted.
    has_accounts: AtomicBool,
    had_none_at: Mutex<Option<Instant>>,
    /// By the hash of their credential, each with the time before it was read.
    callers: Cache<String, (Instant, Actor)>,
}

/// To be awaited between taking a right away and saying that it is done.
pub(crate) async fn put_in_force(notifications: &Notifications) {
    notifications.publish(Change::Access);
    tokio::time::sleep(TRUSTED_FOR).await;
}

impl Authenticator {
    pub(crate) fn new(store: Store, notifications: Arc<Notifications>, token: Token) -> Self {
        Self {
            store,
            notifications,
            token,
            has_accounts: AtomicBool::new(false),
            had_none_at: Mutex::default(),
            callers: Cache::new(MOST_CALLERS_KEPT),
        }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_set()
    }

    pub async fn has_accounts(&self) -> Result<bool> {
        let had_none = locked(&self.had_none_at).is_some_and(|at| at.elapsed() < TRUSTED_FOR);
        if !self.has_accounts.load(Ordering::Relaxed) && !had_none {
            self.look_for_accounts().await?;
        }
        Ok(self.has_accounts.load(Ordering::Relaxed))
    }

    pub async fn needs_sign_in(&self) -> Result<bool> {
        Ok(self.has_token() || self.has_accounts().await?)
    }

    /// The first of the credentials that holds.
    pub async fn authenticate(&self, credentials: Vec<Credential>) -> Result<Option<Actor>> {
        if !self.needs_sign_in().await? {
            return Ok(Some(Who::LocalUser.into()));
        }
        for credential in credentials.into_iter().take(MOST_CREDENTIALS) {
            let (secret, kind) = match &credential {
                Credential::Bearer(secret) if self.token.is(secret) => {
                    let has_accounts = self.has_accounts().await?;
                    return Ok(Some(Who::Token { has_accounts }.into()));
                }
                Credential::Bearer(secret) => (secret, CredentialKind::Key),
                Credential::Session(secret) => (secret, CredentialKind::Session),
            };
            let found = self.recall(self.token.hash_of(secret)).await?;
            let fits = |actor: &Actor| {
                actor
                    .credential
                    .as_ref()
                    .is_some_and(|own| own.kind == kind)
            };
            if let Some(actor) = found.filter(fits) {
                return Ok(Some(actor));
            }
        }
        Ok(None)
    }

    /// Whether an actor who was let in at that time has the same rights now.
    pub async fn still_holds(&self, actor: &Actor, since: Instant) -> bool {
        since.elapsed() < TRUSTED_FOR || self.is_unchanged(actor).await
    }

    async fn is_unchanged(&self, actor: &Actor) -> bool {
        matches!(self.refreshed(actor).await, Ok(Some(fresh)) if fresh.has_the_rights_of(actor))
    }

    /// Ends when the actor is shut out or has other rights, or when that cannot be found out.
    pub async fn until_changed(&self, actor: &Actor) {
        let mut changes = self.notifications.access.subscribe();
        let expiry = actor.credential.as_ref().and_then(|own| own.expires_at);
        // What the request was let in by may be older than the subscription.
        let mut pause = TRUSTED_FOR;
        loop {
            let _ = tokio::time::timeout(pause, changes.changed()).await;
            if !self.is_unchanged(actor).await {
                return;
            }
            pause = expiry.map_or(Duration::MAX, |at| {
                Duration::from_millis((at - now()).max(1) as u64)
            });
        }
    }

    /// Makes up for notices that are lost, or that the command line cannot send. It goes on for ever.
    pub(crate) async fn notice_changes(&self) {
        let mut known = None;
        loop {
            if self.notifications.access.receiver_count() > 0
                && let Ok(revision) = self.store.access_revision().await
                && revision != known
            {
                known = revision;
                self.notifications.publish_locally(Change::Access);
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    }

    async fn look_for_accounts(&self) -> Result<bool> {
        let asked = Instant::now();
        let has_any = self.has_accounts.load(Ordering::Relaxed) || self.store.has_users().await?;
        self.has_accounts.fetch_or(has_any, Ordering::Relaxed);
        *locked(&self.had_none_at) = Some(asked);
        Ok(has_any)
    }

    async fn refreshed(&self, actor: &Actor) -> Result<Option<Actor>> {
        let has_accounts = self.look_for_accounts().await?;
        Ok(match (&actor.credential, &actor.who) {
            (Some(credential), _) => self.read(&credential.hash).await?,
            (None, Who::Token { .. }) => Some(Who::Token { has_accounts }.into()),
            (None, _) => (!has_accounts).then(|| actor.clone()),
        })
    }

    async fn recall(&self, hash: String) -> Result<Option<Actor>> {
        let kept = self.callers.get(&hash);
        if let Some((_, actor)) = kept.filter(|(at, _)| at.elapsed() < TRUSTED_FOR) {
            return Ok(Some(actor).filter(is_unexpired));
        }
        let asked = Instant::now();
        let found = self.read(&hash).await?;
        Ok(found.inspect(|actor| self.callers.insert(hash, (asked, actor.clone()))))
    }

    async fn read(&self, hash: &str) -> Result<Option<Actor>> {
        let Some(credential) = self.store.credential(hash).await? else {
            return Ok(None);
        };
        let who = if credential.owner == UserId::token() {
            let has_accounts = self.look_for_accounts().await?;
            Some(Who::Token { has_accounts })
        } else {
            let user = self.store.user(&credential.owner).await?;
            user.filter(|user| !user.disabled)
                .map(|user| Who::Person(user.into()))
        };
        let credential = Some(credential.into());
        Ok(who
            .map(|who| Actor { who, credential })
            .filter(is_unexpired))
    }
}

fn is_unexpired(actor: &Actor) -> bool {
    let expiry = actor.credential.as_ref().and_then(|own| own.expires_at);
    expiry.is_none_or(|at| now() < at)
}
