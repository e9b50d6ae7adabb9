//! Signing in with a password, an invitation or the token, and signing out.

use std::time::Duration;

use baton_api::{Me, NewPassword, SignIn};
use baton_runtime::now;
use baton_store::{CredentialKind, CredentialRecord, UserEdit, UserId, UserRecord};

use super::attempts::mark_of_browser;
use super::{A_DAY, People, new_credential};
use crate::access::Member;
use crate::audit::entry;
use crate::authentication::put_in_force;
use crate::error::{Error, Result};
use crate::identity::{Actor, Who};

const SESSION_LIFE: Duration = A_DAY.saturating_mul(30);

pub struct Session {
    /// For the cookie.
    pub secret: String,
    pub life: Duration,
    /// For a cookie that outlasts it, to be shown at the next sign-in.
    pub browser: Option<String>,
    pub me: Me,
}

pub(super) fn as_actor(user: &UserRecord) -> Actor {
    Who::Person(user.clone().into()).into()
}

impl People {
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

    /// `browser` is that of an earlier [`Session`].
    pub async fn sign_in(
        &self,
        SignIn { email, password }: SignIn,
        browser: Option<String>,
    ) -> Result<Session> {
        let user = self.check_password(&email, password, browser).await?;
        let wrong = || Error::NotSignedIn("the email or the password is wrong".to_owned());
        self.open_session(&user.ok_or_else(wrong)?, "password", SESSION_LIFE)
            .await
    }

    pub async fn sign_in_with_token(&self, token: &str) -> Result<Session> {
        if !self.token.is(token) {
            return Err(Error::NotSignedIn(
                "that is not this server's token".to_owned(),
            ));
        }
        let (owner, life) = (UserId::token(), SESSION_LIFE);
        let (secret, record) =
            new_credential(&self.token, CredentialKind::Session, &owner, Some(life))?;
        let actor = Who::Token {
            has_accounts: self.store.has_users().await?,
        }
        .into();
        let entry = entry(&actor, "session.sign_in", owner.as_str(), "");
        self.store.add_credential(&record, entry).await?;
        Ok(Session {
            secret,
            life,
            browser: None,
            me: self.describe(&actor),
        })
    }

    pub async fn sign_out(&self, member: &Member) -> Result<()> {
        if let (Some(session), None) = (&member.credential, member.key()) {
            let own = member
                .person()
                .map_or(session.owner.as_str(), |user| &user.email);
            let entry = entry(member, "session.sign_out", own, "");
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
            .check_password(&user.email, new.current, mark_of_browser(user))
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
        self.open_session(&user, "invitation", SESSION_LIFE).await
    }

    pub(super) async fn invitation(&self, secret: &str) -> Result<(CredentialRecord, UserRecord)> {
        let holds = |found: &CredentialRecord| {
            found.kind == CredentialKind::Invitation && found.expires_at > Some(now())
        };
        let gone = || Error::from(baton_store::StoreError::InvitationGone);
        let found = self.store.credential(&self.token.hash_of(secret)).await?;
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
        let actor = as_actor(user);
        let (secret, record) =
            new_credential(&self.token, CredentialKind::Session, &user.id, Some(life))?;
        let entry = entry(&actor, "session.sign_in", &user.email, way);
        if !self.store.add_session(&record, user, entry).await? {
            let reason = match user.disabled {
                true => "this account is disabled",
                false => "this account has just been changed; try again",
            };
            return Err(Error::NotSignedIn(reason.to_owned()));
        }
        Ok(Session {
            secret,
            life,
            browser: mark_of_browser(user),
            me: self.describe(&actor),
        })
    }
}
