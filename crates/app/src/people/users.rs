//! Adding and changing accounts.

use baton_api::{NewUser, Role, User, UserChange};
use baton_store::{AuditRecord, CredentialKind, CredentialRecord, UserEdit, UserId, UserRecord};

use super::{A_DAY, People, fields, new_credential};
use crate::access::Admin;
use crate::audit::entry;
use crate::authentication::put_in_force;
use crate::error::{Error, Result};
use crate::identity::role_of;
use crate::ids::new_id;

pub struct Added {
    pub id: UserId,
    /// The secret of their invitation, if they have no password.
    pub invitation: Option<String>,
}

fn stored(role: Role) -> baton_store::Role {
    match role {
        Role::Member => baton_store::Role::Member,
        Role::Author => baton_store::Role::Author,
        Role::Admin => baton_store::Role::Admin,
    }
}

pub(super) fn new_account(email: &str, name: &str, role: Role) -> Result<UserRecord> {
    let email = fields::email(email)?;
    Ok(UserRecord {
        id: new_id(),
        name: fields::name_or_email(name, &email)?,
        email,
        role: stored(role),
        groups: Vec::new(),
        provider_groups: Vec::new(),
        disabled: false,
        password: None,
        identity: None,
        is_first_admin: false,
    })
}

fn is_invited(user: &UserRecord) -> bool {
    user.password.is_none() && user.identity.is_none()
}

fn shown(user: UserRecord) -> User {
    User {
        id: user.id.to_string(),
        role: role_of(&user),
        is_invited: is_invited(&user),
        email: user.email,
        name: user.name,
        groups: user.groups,
        provider_groups: user.provider_groups,
        disabled: user.disabled,
    }
}

/// For the audit log.
fn in_words(change: &UserChange) -> String {
    let groups = change
        .groups
        .as_ref()
        .map(|groups| match groups.is_empty() {
            true => "no groups".to_owned(),
            false => format!("groups {}", groups.join(", ")),
        });
    let parts = [
        change.name.as_ref().map(|name| format!("name {name}")),
        change.role.map(|role| format!("role {}", role.as_str())),
        groups,
        (change.disabled).map(|is_off| if is_off { "disabled" } else { "enabled" }.to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

impl People {
    pub async fn users(&self, _: &Admin) -> Result<Vec<User>> {
        let mut users: Vec<_> = self.store.users().await?.into_iter().map(shown).collect();
        users.sort_by_cached_key(|user| user.name.to_lowercase());
        Ok(users)
    }

    pub async fn add(&self, admin: &Admin, new: NewUser) -> Result<Added> {
        if admin.is_local() && new.role != Role::Admin {
            return Err(Error::invalid(
                "the first account must be an admin, as everybody will then have to sign in",
            ));
        }
        let mut user = new_account(&new.email, &new.name, new.role)?;
        user.groups = fields::groups(&new.groups)?;
        if let Some(password) = new.password {
            user.password = Some(self.passwords.hash(password).await?);
        }
        let invitation = is_invited(&user).then(|| self.new_invitation(&user));
        let (invitation, record) = invitation.transpose()?.unzip();
        let given = UserChange {
            role: Some(new.role),
            groups: Some(user.groups.clone()).filter(|groups| !groups.is_empty()),
            ..UserChange::default()
        };
        let (id, entry) = (
            user.id.clone(),
            entry(admin, "user.add", &user.email, &in_words(&given)),
        );
        self.store_new(user, record.as_ref(), entry).await?;
        Ok(Added { id, invitation })
    }

    /// Only for somebody who has never signed in: a link would open their chats to the admin.
    pub async fn invite_again(&self, admin: &Admin, id: &UserId) -> Result<Added> {
        let user = self.account(id).await?;
        if !is_invited(&user) || user.disabled {
            let reason = "this account is in use, or disabled; the operator can set a password with `baton user password`";
            return Err(Error::Conflict(reason.to_owned()));
        }
        let (secret, record) = self.new_invitation(&user)?;
        let entry = entry(admin, "user.invite", &user.email, "");
        self.store.add_credential(&record, entry).await?;
        Ok(Added {
            id: user.id,
            invitation: Some(secret),
        })
    }

    pub async fn change(&self, admin: &Admin, id: &UserId, change: UserChange) -> Result<User> {
        let user = self.account(id).await?;
        let name = change
            .name
            .as_ref()
            .map(|name| fields::name(name, "an account"));
        let edit = UserEdit {
            name: name.transpose()?,
            role: change.role.map(stored),
            groups: change.groups.as_deref().map(fields::groups).transpose()?,
            disabled: change.disabled,
            ..UserEdit::default()
        };
        let detail = in_words(&change);
        let entry = (!detail.is_empty()).then(|| entry(admin, "user.change", &user.email, &detail));
        Ok(shown(self.edit(id, edit, entry).await?))
    }

    fn new_invitation(&self, user: &UserRecord) -> Result<(String, CredentialRecord)> {
        new_credential(
            &self.token,
            CredentialKind::Invitation,
            &user.id,
            Some(A_DAY * 7),
        )
    }

    async fn account(&self, id: &UserId) -> Result<UserRecord> {
        (self.store.user(id).await?).ok_or_else(|| Error::not_found("account"))
    }

    /// The first account shuts out whoever has not signed in.
    pub(super) async fn store_new(
        &self,
        user: UserRecord,
        invitation: Option<&CredentialRecord>,
        entry: AuditRecord,
    ) -> Result<()> {
        let is_first = !self.store.has_users().await?;
        self.store.add_user(user, invitation, entry).await?;
        if is_first {
            put_in_force(&self.notifications).await;
        }
        Ok(())
    }

    pub(super) async fn edit(
        &self,
        id: &UserId,
        edit: UserEdit,
        entry: Option<AuditRecord>,
    ) -> Result<UserRecord> {
        let user = self.store.edit_user(id, edit, entry).await?;
        put_in_force(&self.notifications).await;
        Ok(user)
    }
}
