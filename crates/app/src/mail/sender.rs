//! Empties the outbox, one mail at a time.

use std::time::Duration;

use baton_connect::mail::{Mailer, SendError};
use baton_runtime::now;
use baton_store::{ClaimedMail, Recipients, Store};

use super::Mail;
use crate::access::{is_assignee, is_author};
use crate::error::Result;
use crate::identity::Who;
use crate::ids::new_id;

/// A replica may die between a commit and sending its mail.
const BETWEEN_LOOKS_MS: i64 = 10_000;
const SHORTEST_SLEEP_MS: i64 = 50;
const CLAIM_MS: i64 = 15_000;
const BETWEEN_RENEWALS: Duration = Duration::from_secs(4);
const LONGEST_BACK_OFF_MS: i64 = 300_000;
/// Between attempts at any mail, while the mail server is down.
const LONGEST_PAUSE_MS: i64 = 30_000;
const AFTER_A_REFUSAL_MS: i64 = 3_600_000;
/// Only a mail that is refused is ever given up.
const GIVE_UP_AFTER_MS: i64 = 7 * 24 * 3_600_000;

/// A second after the first failure, and twice as long after each further one.
fn back_off(failures: u64) -> i64 {
    500 << failures.min(20)
}

fn duration(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.max(SHORTEST_SLEEP_MS) as u64)
}

/// How a look at the outbox went.
enum Round {
    /// With how long there is nothing to do.
    Idle(i64),
    Reached,
    ServerDown,
}

impl Mail {
    /// Goes on for ever, if mail is set up.
    pub(crate) async fn keep_sending(&self) {
        let Some(mailer) = &self.mailer else { return };
        let (store, added) = (&self.queue.store, &self.queue.added);
        // The operator may have restarted the server to mend its settings.
        if let Err(error) = store.hurry_mail(now()).await {
            tracing::error!("{error}");
        }
        let (sender, mut failures) = (Sender { store, mailer }, 0);
        loop {
            match sender.send_next().await {
                Ok(Round::Idle(wait)) => {
                    let _ = tokio::time::timeout(duration(wait), added.notified()).await;
                }
                Ok(Round::Reached) => failures = 0,
                // An error has been logged.
                Ok(Round::ServerDown) | Err(_) => {
                    failures += 1;
                    tokio::time::sleep(duration(back_off(failures).min(LONGEST_PAUSE_MS))).await;
                }
            }
        }
    }
}

struct Sender<'a> {
    store: &'a Store,
    mailer: &'a Mailer,
}

impl Sender<'_> {
    async fn send_next(&self) -> Result<Round> {
        let next = self.store.next_mail_at().await?;
        let wait = next.map_or(BETWEEN_LOOKS_MS, |at| at.saturating_sub(now()));
        let claimed = match wait {
            ..=0 => (self.store.claim_mail(new_id(), now(), now() + CLAIM_MS)).await?,
            _ => None,
        };
        let Some(mut mail) = claimed else {
            return Ok(Round::Idle(wait.min(BETWEEN_LOOKS_MS)));
        };
        let Some(failure) = self.send_copies(&mut mail).await? else {
            self.store.delete_mail(&mail).await?;
            return Ok(Round::Reached);
        };
        let wait = match failure {
            SendError::Refused(_) if now() - mail.created_at > GIVE_UP_AFTER_MS => {
                tracing::error!("a mail is given up after seven days: {failure}");
                self.store.delete_mail(&mail).await?;
                return Ok(Round::Reached);
            }
            SendError::Refused(_) => AFTER_A_REFUSAL_MS,
            _ => back_off(mail.attempts).min(LONGEST_BACK_OFF_MS),
        };
        tracing::warn!("a mail stays in the outbox: {failure}");
        (self
            .store
            .put_off_mail(&mail, now() + wait, &failure.to_string()))
        .await?;
        Ok(match failure {
            SendError::Unreachable(_) => Round::ServerDown,
            _ => Round::Reached,
        })
    }

    /// Gives the failure that is soonest worth another attempt. One bad address keeps the mail from
    /// nobody else.
    async fn send_copies(&self, mail: &mut ClaimedMail) -> Result<Option<SendError>> {
        let (mut addresses, unknown) = self.addresses(&mail.to).await?;
        addresses.retain(|address| !mail.sent_to.contains(address));
        let mut failure = None;
        for address in addresses {
            let sent = tokio::select! {
                sent = self.mailer.send(&mail.id, &address, &mail.letter) => sent,
                () = self.hold(mail) => return Ok(None),
            };
            let about = |reason| format!("{address}: {reason}");
            match sent {
                Ok(()) => mail.sent_to.push(address),
                Err(down @ SendError::Unreachable(_)) => return Ok(Some(down)),
                Err(SendError::Deferred(reason)) => {
                    failure = Some(SendError::Deferred(about(reason)));
                }
                Err(SendError::Refused(reason)) => {
                    failure.get_or_insert(SendError::Refused(about(reason)));
                }
            }
            if !self.store.renew_mail_claim(mail, now() + CLAIM_MS).await? {
                return Ok(None);
            }
        }
        let unknown = (!unknown.is_empty()).then(|| {
            let names = unknown.join(", ");
            SendError::Refused(format!(
                "{names}: no enabled account has this email, or is in this group"
            ))
        });
        Ok(failure.or(unknown))
    }

    /// Renews the claim, and ends if that is lost or the mail's question has closed.
    async fn hold(&self, mail: &ClaimedMail) {
        loop {
            tokio::time::sleep(BETWEEN_RENEWALS).await;
            if let Ok(false) = self.store.renew_mail_claim(mail, now() + CLAIM_MS).await {
                return;
            }
        }
    }

    /// With the assignees that stand for no account.
    async fn addresses(&self, to: &Recipients) -> Result<(Vec<String>, Vec<String>)> {
        let (names, watchers) = match to {
            Recipients::Addresses(addresses) => return Ok((addresses.clone(), Vec::new())),
            Recipients::People(names) => (&names[..], Vec::new()),
            Recipients::Watchers(workflow) => (&[][..], self.store.watchers(workflow).await?),
        };
        let users = self.store.users().await?;
        // With no accounts, the one who uses the server answers everything.
        let mut unknown = if users.is_empty() {
            Vec::new()
        } else {
            names.to_vec()
        };
        let mut addresses = Vec::new();
        for user in users.into_iter().filter(|user| !user.disabled) {
            let (email, is_watching) = (user.email.clone(), watchers.contains(&user.id));
            let person = Who::Person(user.into()).into();
            if is_assignee(&person, names) || is_watching && is_author(&person) {
                unknown.retain(|name| !is_assignee(&person, std::slice::from_ref(name)));
                addresses.push(email);
            }
        }
        addresses.sort();
        Ok((addresses, unknown))
    }
}
