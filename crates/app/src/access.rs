//! Every rule of permission. Whatever reads or changes a run or a chat takes an [`Authorized`] one,
//! which only this module can make.

use std::path::Path;
use std::sync::Arc;

use baton_store::{ChatId, ChatRecord, RunId, RunRecord, Store};

use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::notifications::Notifications;
use crate::sources::Sources;

/// Something that the actor who asked for it may see and change.
#[derive(Clone)]
pub struct Authorized<T>(Arc<T>);

impl<T> std::ops::Deref for Authorized<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct Access {
    pub(crate) store: Store,
    pub(crate) sources: Arc<Sources>,
    pub(crate) notifications: Arc<Notifications>,
}

/// A server has no accounts, so whoever gets in owns all that is on it.
fn grant<T>(actor: &Actor, record: Arc<T>) -> Authorized<T> {
    match actor {
        Actor::LocalUser | Actor::Token => Authorized(record),
    }
}

impl Access {
    pub async fn run(&self, actor: &Actor, id: &RunId) -> Result<Authorized<RunRecord>> {
        let record = match self.notifications.driven_here(id) {
            Some(record) => Some(record),
            None => self.store.run(id).await?.map(Arc::new),
        };
        Ok(grant(actor, record.ok_or_else(|| Error::not_found("run"))?))
    }

    pub async fn chat(&self, actor: &Actor, id: &ChatId) -> Result<Authorized<ChatRecord>> {
        let record = self.store.chat(id).await?;
        let record = record.ok_or_else(|| Error::not_found("chat"))?;
        Ok(grant(actor, record.into()))
    }

    /// A chat's runs, the oldest first. They belong to whoever has the chat.
    pub(crate) async fn turns(
        &self,
        chat: &Authorized<ChatRecord>,
    ) -> Result<Vec<Authorized<RunRecord>>> {
        let turns = self.store.turns(&chat.id).await?.into_iter();
        Ok(turns.map(|turn| Authorized(turn.into())).collect())
    }

    /// A run that was read as one of the chat's turns.
    pub(crate) fn turn_of(
        &self,
        chat: &Authorized<ChatRecord>,
        turn: RunRecord,
    ) -> Option<Authorized<RunRecord>> {
        (turn.chat.as_ref() == Some(&chat.id)).then(|| Authorized(turn.into()))
    }

    /// A run that the actor is starting.
    pub(crate) fn new_run(&self, actor: &Actor, record: RunRecord) -> Authorized<RunRecord> {
        grant(actor, record.into())
    }

    /// The agents folder, if the actor may write files in it. Where nobody may, nobody may run a
    /// workflow of their own making either.
    pub(crate) fn authoring(&self, actor: &Actor) -> Result<&Path> {
        match actor {
            Actor::LocalUser | Actor::Token => {
                (self.sources.writable()).map_err(|reason| Error::Forbidden(reason.to_string()))
            }
        }
    }
}
