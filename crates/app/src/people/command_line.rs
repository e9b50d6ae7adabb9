//! What the operator can do to accounts without signing in, whether or not a server is running.

use baton_api::NewUser;
use baton_store::{Database, Store, StoreError, UserEdit};

use super::{People, fields};
use crate::access::Admin;
use crate::audit::entry;
use crate::error::{Error, Result};
use crate::identity::{Actor, Who};
use crate::notifications::Notifications;

pub struct CommandLine {
    people: People,
    actor: Actor,
}

impl CommandLine {
    pub async fn open(database: &Database) -> std::result::Result<Self, StoreError> {
        let store = Store::open_as_guest(database).await?;
        Ok(Self {
            people: People::new(
                store,
                Notifications::unconnected(),
                None,
                Default::default(),
            ),
            actor: Who::CommandLine.into(),
        })
    }

    pub async fn add(&self, user: NewUser) -> Result<()> {
        let admin = Admin::try_from(&self.actor)?;
        self.people.add(&admin, user).await.map(drop)
    }

    /// It ends their sessions. Gives whether the account is disabled, which it stays.
    pub async fn set_password(&self, email: &str, password: String) -> Result<bool> {
        let (people, email) = (&self.people, fields::plain_email(email));
        let user = people.store.user_with_email(&email).await?;
        let user =
            user.ok_or_else(|| Error::invalid(format!("there is no account for {email}")))?;
        let edit = UserEdit {
            password: Some(people.passwords.hash(password).await?),
            ..UserEdit::default()
        };
        people.store.clear_failed_sign_ins(&email).await?;
        let entry = entry(&self.actor, "user.password", &email, "");
        Ok(people.edit(&user.id, edit, Some(entry)).await?.disabled)
    }

    pub async fn close(self) {
        self.people.store.close().await;
    }
}
