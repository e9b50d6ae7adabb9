//! Signing in with a password or an invitation, and signing out.

use std::time::Duration;

use baton_api::{Me, NewPassword, SignIn};
use baton_runtime::now;
use baton_store::{AuditRecord, CredentialKind, CredentialRecord, UserEdit, UserRecord, hash};

use super::{A_DAY, People, fields, new_credential};
use crate::access::Member;
use crate::audit::entry;
use crate::authentication::put_in_force;
use crate::error::{Error, Result};
use crate::identity::{Actor, Who};
use crate::sync::to_the_end;

const FAILURES_WITHOUT_A_WAIT: i64 = 5;
const LONGEST_WAIT_SECONDS: i64 = 60;

pub struct Session {
    /// For the cookie.
    pub secret: String,
    pub life: Duration,
    pub me: Me,
}

pub(super) fn as_actor(user: &UserRecord) -> Actor {
    Who::Person(user.clone().into()).into()
}

impl People {
    pub const SESSION_LIFE: Duration = A_DAY.saturating_mul(30);

    pub fn me(&self, member: &Member) -> Me {
        self.describe(member)
    }

    fn describe(&self, actor: &Actor) -> Me {
        let user = actor.person();
        Me {
            id: user.map(|user| user.id.to_string()),
            email: user.map(|user| user.email.clone()),
            name: actor.name().to_owned(),
            role: actor.role(),
            groups: actor.groups(),
            is_signed_in: !actor.is_local(),
            has_password: user.is_some_and(|user| user.password.is_some()),
            may_connect: self.provider.is_some()
                && user.is_some_and(|user| user.identity.is_none()),
        }
    }

    pub async fn sign_in(&self, SignIn { email, password }: SignIn) -> Result<Session> {
        let user = self.check_password(&email, password).await?;
        let wrong = || Error::NotSignedIn("the email or the password is wrong".to_owned());
        self.open_session(&user.ok_or_else(wrong)?, "password", Self::SESSION_LIFE)
            .await
    }

    pub async fn sign_out(&self, member: &Member) -> Result<()> {
        if let (Some(user), Some(session), None) =
            (member.person(), &member.credential, member.key())
        {
            let entry = entry(member, "session.sign_out", &user.email, "");
            self.store.delete_credential(&session.id, entry).await?;
            put_in_force(&self.notifications).await;
        }
        Ok(())
    }

    /// It ends the account's other sessions.
    pub async fn change_password(&self, member: &Member, new: NewPassword) -> Result<()> {
        let user = member
            .person()
            .filter(|user| user.password.is_some() && member.key().is_none());
        let reason = "only somebody who has signed in to an account with a password can change it";
        let user = user.ok_or_else(|| Error::Forbidden(reason.to_owned()))?;
        if self
            .check_password(&user.email, new.current)
            .await?
            .is_none()
        {
            return Err(Error::invalid("the current password is wrong"));
        }
        let edit = UserEdit {
            password: Some(self.passwords.hash(new.password).await?),
            spared_session: member.credential.as_ref().map(|own| own.id.clone()),
            ..UserEdit::default()
        };
        let entry = entry(member, "user.password", &user.email, "");
        self.edit(&user.id, edit, Some(entry)).await.map(drop)
    }

    /// The email that an invitation is for.
    pub async fn invited_email(&self, invitation: &str) -> Result<String> {
        Ok(self.invitation(invitation).await?.1.email)
    }

    pub async fn accept_invitation(&self, invitation: &str, password: String) -> Result<Session> {
        let (invitation, user) = self.invitation(invitation).await?;
        let edit = UserEdit {
            password: Some(self.passwords.hash(password).await?),
            invitation: Some(invitation.id),
            ..UserEdit::default()
        };
        let user = self.store.edit_user(&user.id, edit, None).await?;
        self.open_session(&user, "invitation", Self::SESSION_LIFE)
            .await
    }

    pub(super) async fn invitation(&self, secret: &str) -> Result<(CredentialRecord, UserRecord)> {
        let holds = |found: &CredentialRecord| {
            found.kind == CredentialKind::Invitation && found.expires_at > Some(now())
        };
        let gone = || Error::from(baton_store::StoreError::InvitationGone);
        let found = self.store.credential(&hash(secret)).await?;
        let invitation = found.filter(holds).ok_or_else(gone)?;
        let user = self.store.user(&invitation.owner).await?.ok_or_else(gone)?;
        Ok((invitation, user))
    }

    pub(super) async fn open_session(
        &self,
        user: &UserRecord,
        way: &str,
        life: Duration,
    ) -> Result<Session> {
        if user.disabled {
            return Err(Error::NotSignedIn("this account is disabled".to_owned()));
        }
        let actor = as_actor(user);
        let (secret, record) = new_credential(CredentialKind::Session, &user.id, Some(life))?;
        let entry = entry(&actor, "session.sign_in", &user.email, way);
        self.store.add_credential(&record, entry).await?;
        let me = self.describe(&actor);
        Ok(Session { secret, life, me })
    }

    /// An attempt counts even if its request is dropped.
    async fn check_password(&self, email: &str, password: String) -> Result<Option<UserRecord>> {
        let (people, email) = (self.clone(), fields::plain_email(email));
        self.refuse_if_too_soon(&email).await?;
        let mut turn = self.passwords.turn().await?;
        to_the_end(async move {
            let store = &people.store;
            // Attempts that were ahead in the queue may have failed meanwhile.
            let has_failed = people.refuse_if_too_soon(&email).await?;
            let user = store.user_with_email(&email).await?;
            let hash = user.as_ref().and_then(|user| user.password.clone());
            if turn.verify(password, hash).await? {
                if has_failed {
                    store.clear_failed_sign_ins(&email).await?;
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
            let counted = store.add_failed_sign_in(&email, entry).await;
            turn.rest();
            Ok(counted.map(|()| None)?)
        })
        .await
    }

    /// The wait doubles with each failure. Gives whether there has been one.
    async fn refuse_if_too_soon(&self, email: &str) -> Result<bool> {
        let (count, last) = self.store.failed_sign_ins(email).await?;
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
