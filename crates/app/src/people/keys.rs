//! Keys for programs. One acts as its owner does, unless it is limited to some workflows.

use std::collections::HashMap;
use std::sync::Arc;

use baton_api::{CreatedKey, Key, NewKey};
use baton_runtime::now;
use baton_store::{CredentialKind, CredentialRecord, Store, UserId};
use jiff::Timestamp;
use serde_json::Value;

use super::{fields, new_credential};
use crate::access::{Admin, Member, workflow_for};
use crate::audit::entry;
use crate::authentication::put_in_force;
use crate::error::{Error, Result};
use crate::notifications::Notifications;
use crate::sources::Sources;
use crate::token::Token;

const MOST_KEYS: usize = 100;
const MOST_WORKFLOWS: usize = 200;

pub struct Keys {
    pub(crate) store: Store,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) token: Token,
}

fn owner(member: &Member) -> UserId {
    member
        .person()
        .map_or_else(UserId::token, |user| user.id.clone())
}

fn expiry(written: &Value) -> Result<i64> {
    let time = match written {
        Value::String(text) => text.parse().ok(),
        other => other
            .as_i64()
            .and_then(|ms| Timestamp::from_millisecond(ms).ok()),
    };
    let reason = "`expires_at` must be in the future: milliseconds since 1970, or text such as 2030-03-31T12:00:00Z";
    let time = time.map(Timestamp::as_millisecond).filter(|at| *at > now());
    time.ok_or_else(|| Error::invalid(reason))
}

impl Keys {
    /// The latest first.
    pub async fn list(&self, member: &Member) -> Result<Vec<Key>> {
        let keys = self.within_reach(member).await?;
        let own = owner(member);
        let mut names = HashMap::from([(UserId::token(), "Token".to_owned())]);
        names.insert(own.clone(), member.name().to_owned());
        if keys.iter().any(|key| !names.contains_key(&key.owner)) {
            let users = self.store.users().await?.into_iter();
            names.extend(users.map(|user| (user.id, user.name)));
        }
        let shown = |key: CredentialRecord| Key {
            owner: names.get(&key.owner).cloned().unwrap_or_default(),
            is_own: key.owner == own,
            id: key.id,
            name: key.name,
            workflows: key.workflows,
            created_at: key.created_at,
            expires_at: key.expires_at,
        };
        Ok(keys.into_iter().map(shown).collect())
    }

    pub async fn create(&self, member: &Member, new: NewKey) -> Result<CreatedKey> {
        if member.key().is_some() {
            let reason = "a key cannot make another, which would outlast it; sign in to make one";
            return Err(Error::Forbidden(reason.to_owned()));
        }
        if member.is_local() {
            let reason =
                "this server lets everybody in, so a key would limit nothing; add an account first";
            return Err(Error::Conflict(reason.to_owned()));
        }
        let (key, mut record) =
            new_credential(&self.token, CredentialKind::Key, &owner(member), None)?;
        record.name = fields::name(&new.name, "a key")?;
        record.expires_at = new.expires_at.as_ref().map(expiry).transpose()?;
        if let Some(workflows) = &new.workflows {
            self.check_scope(member, workflows).await?;
        }
        if self.store.keys(Some(&record.owner)).await?.len() >= MOST_KEYS {
            let reason = format!("you have {MOST_KEYS} keys, which is the limit; delete one first");
            return Err(Error::Conflict(reason));
        }
        let scope = (new.workflows.as_ref()).map(|ids| format!("only {}", ids.join(", ")));
        record.workflows = new.workflows;
        let entry = entry(
            member,
            "key.create",
            &record.name,
            &scope.unwrap_or_default(),
        );
        self.store.add_credential(&record, entry).await?;
        Ok(CreatedKey { id: record.id, key })
    }

    pub async fn delete(&self, member: &Member, id: &str) -> Result<()> {
        let mut keys = self.within_reach(member).await?.into_iter();
        let key = (keys.find(|key| key.id == id)).ok_or_else(|| Error::not_found("key"))?;
        let entry = entry(member, "key.delete", &key.name, "");
        self.store.delete_credential(id, entry).await?;
        put_in_force(&self.notifications).await;
        Ok(())
    }

    /// An admin can withdraw anybody's.
    async fn within_reach(&self, member: &Member) -> Result<Vec<CredentialRecord>> {
        let only = Admin::try_from(&**member).is_err().then(|| owner(member));
        Ok(self.store.keys(only.as_ref()).await?)
    }

    async fn check_scope(&self, member: &Member, workflows: &[String]) -> Result<()> {
        if !(1..=MOST_WORKFLOWS).contains(&workflows.len()) {
            let reason =
                format!("a limited key needs at least one workflow, and at most {MOST_WORKFLOWS}");
            return Err(Error::Invalid(reason));
        }
        for id in workflows {
            let live = self.sources.live(id).await?;
            workflow_for(member, &live.library, id).map_err(Error::invalid)?;
        }
        Ok(())
    }
}
