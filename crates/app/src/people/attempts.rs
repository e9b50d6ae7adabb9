//! Checking a password, ever more slowly for whoever keeps getting it wrong.

use baton_runtime::now;
use baton_store::{AuditRecord, UserRecord, hash};
use subtle::ConstantTimeEq;

use super::{People, fields};
use crate::error::{Error, Result};
use crate::sync::to_the_end;

const FAILURES_WITHOUT_A_WAIT: i64 = 5;
const LONGEST_WAIT_SECONDS: i64 = 60;

/// What a browser keeps as proof that it has signed in with this password. Such browsers have a
/// count of their own, so a stranger's guesses cannot keep the account's owner out.
pub(super) fn mark_of_browser(user: &UserRecord) -> Option<String> {
    Some(hash(&format!("known browser {}", user.password.as_ref()?)))
}

impl People {
    /// An attempt counts even if its request is dropped.
    pub(super) async fn check_password(
        &self,
        email: &str,
        password: String,
        browser: Option<String>,
    ) -> Result<Option<UserRecord>> {
        let (people, email) = (self.clone(), fields::plain_email(email));
        let user = self.store.user_with_email(&email).await?;
        let marks = user.as_ref().and_then(mark_of_browser).zip(browser);
        let counter =
            match marks.is_some_and(|(own, shown)| own.as_bytes().ct_eq(shown.as_bytes()).into()) {
                // No email has a capital, once it is plain.
                true => format!("Known {email}"),
                false => email,
            };
        self.refuse_if_too_soon(&counter).await?;
        let mut turn = self.passwords.turn().await?;
        to_the_end(async move {
            // Attempts that were ahead in the queue may have failed meanwhile.
            let has_failed = people.refuse_if_too_soon(&counter).await?;
            let hash = user.as_ref().and_then(|user| user.password.clone());
            if turn.verify(password, hash).await? {
                if has_failed {
                    people.store.clear_failed_sign_ins(&counter).await?;
                }
                return Ok(user);
            }
            let entry = AuditRecord {
                at: now(),
                actor: "unknown".to_owned(),
                action: "session.refuse".to_owned(),
                target: user.map(|user| user.email).unwrap_or_default(),
                detail: String::new(),
            };
            let counted = people.store.add_failed_sign_in(&counter, entry).await;
            turn.rest();
            Ok(counted.map(|()| None)?)
        })
        .await
    }

    /// The wait doubles with each failure. Gives whether there has been one.
    async fn refuse_if_too_soon(&self, counter: &str) -> Result<bool> {
        let (count, last) = self.store.failed_sign_ins(counter).await?;
        let wait = match count - FAILURES_WITHOUT_A_WAIT {
            ..0 => return Ok(count > 0),
            beyond => (1 << beyond.min(16)).min(LONGEST_WAIT_SECONDS),
        };
        match u64::try_from(last + wait * 1000 - now()) {
            Ok(left @ 1..) => Err(Error::TooManyAttempts {
                seconds: left.div_ceil(1000),
            }),
            _ => Ok(true),
        }
    }
}
