//! From what a provider vouches for to an account. An email alone never opens one.

use baton_api::Role;
use baton_connect::oidc::{Attempt, Claims, OidcError, Provider};
use baton_store::{Identity, UserEdit, UserRecord};

use super::sessions::as_actor;
use super::users::new_account;
use super::{A_DAY, People, Session, fields};
use crate::audit::entry;
use crate::error::{Error, Result};
use crate::identity::Actor;

/// What a browser brings back from the provider.
pub struct Return {
    pub attempt: Attempt,
    pub code: String,
    /// The secret of the invitation that it set out from.
    pub invitation: Option<String>,
    /// Whoever is signed in there already.
    pub caller: Option<Actor>,
}

impl From<OidcError> for Error {
    fn from(error: OidcError) -> Self {
        tracing::error!("single sign-on: {error}");
        match error {
            OidcError::Unusable(_) => Self::ProviderDown,
            OidcError::Refused(_) => Self::NotSignedIn(
                "the provider's answer could not be accepted; the server's log has the cause"
                    .to_owned(),
            ),
        }
    }
}

impl People {
    pub fn has_single_sign_on(&self) -> bool {
        self.provider.is_some()
    }

    fn provider(&self) -> Result<&Provider> {
        (self.provider.as_deref()).ok_or_else(|| Error::not_found("server's single sign-on"))
    }

    /// Gives the address to send the browser to.
    pub async fn begin_single_sign_on(&self) -> Result<(String, Attempt)> {
        Ok(self.provider()?.begin().await?)
    }

    /// The session is short, so that what the provider says of somebody is soon heard again.
    pub async fn finish_single_sign_on(&self, back: Return) -> Result<Session> {
        let claims = self.provider()?.finish(back.attempt, back.code).await?;
        let identity = Identity {
            issuer: claims.issuer.clone(),
            subject: claims.subject.clone(),
        };
        let email = claims
            .email
            .as_deref()
            .filter(|_| claims.email_verified != Some(false));
        let email = email.and_then(|email| fields::email(email).ok());
        // An email is the right to answer what is assigned to it, so an account gets only one that
        // the provider vouches for. Some let people type their own, and then say nothing.
        let verified = (email.clone()).filter(|_| claims.email_verified == Some(true));
        let mut edit = UserEdit {
            provider_groups: Some(fields::groups(&claims.groups)?),
            ..UserEdit::default()
        };
        let caller = back.caller.as_ref().filter(|caller| caller.key().is_none());
        let own = caller.and_then(Actor::person);
        let own = own.filter(|own| own.identity.is_none());
        let user = match (
            self.store.user_with_identity(&identity).await?,
            back.invitation,
            own,
        ) {
            (Some(known), ..) => {
                let email = verified;
                self.bring_up_to_date(known, UserEdit { email, ..edit })
                    .await?
            }
            (None, Some(invitation), _) => {
                let (invitation, user) = self.invitation(&invitation).await?;
                edit.invitation = Some(invitation.id);
                self.connect(&user, identity, edit).await?
            }
            (None, None, Some(own)) if Some(&own.email) != email.as_ref() => {
                let reason = "the provider knows you by another email than this account's; to get a second account, sign out first";
                return Err(Error::Forbidden(reason.to_owned()));
            }
            (None, None, Some(own)) => self.connect(own, identity, edit).await?,
            (None, None, None) => self.welcome(&claims, identity, verified).await?,
        };
        self.open_session(&user, "single sign-on", A_DAY).await
    }

    async fn bring_up_to_date(&self, user: UserRecord, edit: UserEdit) -> Result<UserRecord> {
        let has_new_email = edit
            .email
            .as_ref()
            .is_some_and(|email| *email != user.email);
        if !has_new_email && edit.provider_groups.as_ref() == Some(&user.provider_groups) {
            return Ok(user);
        }
        let entry = entry(
            &as_actor(&user),
            "user.change",
            &user.email,
            "email or groups, by single sign-on",
        );
        self.edit(&user.id, edit, Some(entry)).await
    }

    async fn connect(
        &self,
        user: &UserRecord,
        identity: Identity,
        edit: UserEdit,
    ) -> Result<UserRecord> {
        let entry = entry(
            &as_actor(user),
            "user.connect",
            &user.email,
            &identity.issuer,
        );
        let identity = Some(identity);
        self.edit(&user.id, UserEdit { identity, ..edit }, Some(entry))
            .await
    }

    async fn welcome(
        &self,
        claims: &Claims,
        identity: Identity,
        email: Option<String>,
    ) -> Result<UserRecord> {
        let refuse = |reason: &str| Error::Forbidden(reason.to_owned());
        let email = email.ok_or_else(|| {
            refuse("the provider gave no verified email for you; ask an admin for an invitation")
        })?;
        let name = claims
            .name
            .as_deref()
            .and_then(|name| fields::name(name, "").ok());
        let mut user = new_account(&email, name.as_deref().unwrap_or(""), Role::Member)?;
        user.provider_groups = fields::groups(&claims.groups)?;
        user.identity = Some(identity.clone());
        let entry = entry(
            &as_actor(&user),
            "user.add",
            &email,
            "role member; single sign-on",
        );
        match self.store_new(user.clone(), None, entry).await {
            // Unless another of their tabs was quicker.
            Err(Error::Conflict(_)) => self.store.user_with_identity(&identity).await?.ok_or_else(|| refuse(
                "an account with your email exists already. Open its invitation, or sign in with its password and connect single sign-on from your menu",
            )),
            added => added.map(|()| user),
        }
    }
}
