//! Every rule of permission. Whatever reads or changes a run or a chat takes an [`Authorized`] one,
//! which only this module can make. What is not the actor's is not found; what their role lacks is
//! forbidden.

mod questions;
mod roles;
mod workflows;

use std::path::Path;
use std::sync::Arc;

use baton_api::RunRights;
use baton_store::{ChatId, ChatRecord, RunId, RunRecord, Sharing, Store, Visibility};

use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::notifications::Notifications;
use crate::sources::Sources;
pub use questions::AuthorizedQuestion;
pub(crate) use questions::{is_assignee, names_of, trays};
pub(crate) use roles::is_author;
pub use roles::{Admin, Author, Member};
pub(crate) use workflows::{is_in_scope, is_open_to, refusal_for, workflow_for};

/// Something that the actor who asked for it may see.
#[derive(Clone)]
pub struct Authorized<T> {
    record: Arc<T>,
    pub(crate) actor: Actor,
    ground: Ground,
}

/// Why they may.
#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Own,
    /// They called it as a model or a tool, and come by that protocol again. Even a limited key then steers it.
    Caller,
    /// It is a job, and they are an author.
    Job,
    Shared,
    /// One of its questions is theirs, and nothing else of it.
    Assigned,
}

impl<T> std::ops::Deref for Authorized<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl Authorized<RunRecord> {
    pub(crate) fn rights(&self) -> RunRights {
        RunRights {
            inspect: is_author(&self.actor) && self.ground != Ground::Assigned,
            steer: self.ground == Ground::Caller
                || matches!(self.ground, Ground::Own | Ground::Job) && self.actor.scope().is_none(),
        }
    }

    pub(crate) fn is_own(&self) -> bool {
        matches!(self.ground, Ground::Own | Ground::Caller)
    }

    /// For its source, logs and variables, and whatever is made of them.
    pub(crate) fn to_inspect(&self) -> Result<&Self> {
        Author::try_from(&self.actor)?;
        let inspected = self.rights().inspect.then_some(self);
        inspected.ok_or_else(|| Error::not_found("run"))
    }

    /// For cancelling and deleting it, and answering what is assigned to nobody.
    pub(crate) fn to_steer(&self) -> Result<&Self> {
        if self.ground != Ground::Caller {
            Member::try_from(&self.actor)?;
        }
        let refusal = || Error::Forbidden("only the owner of a shared run may do this".to_owned());
        self.rights().steer.then_some(self).ok_or_else(refusal)
    }
}

pub struct Access {
    pub(crate) store: Store,
    pub(crate) sources: Arc<Sources>,
    pub(crate) notifications: Arc<Notifications>,
}

fn grant<T>(actor: &Actor, record: Arc<T>, ground: Ground) -> Authorized<T> {
    let actor = actor.clone();
    Authorized {
        record,
        actor,
        ground,
    }
}

fn owns(actor: &Actor, run: &RunRecord) -> bool {
    match (actor.scope(), actor.key()) {
        (Some(_), Some(key)) => run.key.as_ref() == Some(&key.id),
        (Some(scope), None) => run.owner == actor.owner() && scope.contains(&run.workflow),
        (None, _) => actor.owners().contains(&run.owner),
    }
}

fn ground_for(actor: &Actor, run: &RunRecord, sharing: Sharing) -> Option<Ground> {
    match sharing {
        _ if owns(actor, run) => Some(Ground::Own),
        Sharing::Open if is_author(actor) => Some(Ground::Job),
        Sharing::Shared if is_author(actor) => Some(Ground::Shared),
        _ => None,
    }
}

/// The runs that their lists and counts may hold.
pub(crate) fn visibility(member: &Member) -> Visibility {
    match is_author(member) {
        true => Visibility::OwnAndOpen(member.owners()),
        false => Visibility::Own(member.owners()),
    }
}

/// A run that a list has given, checked once more.
pub(crate) fn listed_run(
    actor: &Actor,
    run: RunRecord,
    sharing: Sharing,
) -> Option<Authorized<RunRecord>> {
    let ground = ground_for(actor, &run, sharing)?;
    Some(grant(actor, run.into(), ground))
}

impl Access {
    pub async fn run(&self, actor: &Actor, id: &RunId) -> Result<Authorized<RunRecord>> {
        let record = match self.notifications.driven_here(id) {
            Some(record) => Some(record),
            None => self.store.run(id).await?.map(Arc::new),
        };
        let record = record.ok_or_else(|| Error::not_found("run"))?;
        let sharing = match is_author(actor) && !owns(actor, &record) {
            true => self.store.sharing(id).await?,
            false => Sharing::Private,
        };
        let ground = ground_for(actor, &record, sharing);
        Ok(grant(
            actor,
            record,
            ground.ok_or_else(|| Error::not_found("run"))?,
        ))
    }

    /// A run that the actor has called as a model or a tool.
    pub(crate) async fn called_run(
        &self,
        actor: &Actor,
        id: &RunId,
    ) -> Result<Authorized<RunRecord>> {
        let run = self.run(actor, id).await?;
        let is_theirs = run.is_own() && run.is_called;
        (is_theirs.then(|| grant(actor, run.record, Ground::Caller)))
            .ok_or_else(|| Error::not_found("run"))
    }

    /// Ends when a run that the actor sees only because it is shared no longer is.
    pub async fn until_withdrawn(&self, run: &Authorized<RunRecord>) {
        if run.ground != Ground::Shared {
            return std::future::pending().await;
        }
        let mut changes = self.notifications.access.subscribe();
        while matches!(self.store.sharing(&run.id).await, Ok(Sharing::Shared))
            && changes.changed().await.is_ok()
        {}
    }

    pub async fn chat(&self, member: &Member, id: &ChatId) -> Result<Authorized<ChatRecord>> {
        let record = self.store.chat(id).await?;
        let record = record.filter(|chat| member.owners().contains(&chat.owner));
        let record = record.ok_or_else(|| Error::not_found("chat"))?;
        Ok(grant(member, record.into(), Ground::Own))
    }

    /// A chat's runs, the oldest first. They belong to whoever has the chat.
    pub(crate) async fn turns(
        &self,
        chat: &Authorized<ChatRecord>,
    ) -> Result<Vec<Authorized<RunRecord>>> {
        let turns = self.store.turns(&chat.id).await?.into_iter();
        Ok(turns.filter_map(|turn| self.turn_of(chat, turn)).collect())
    }

    /// A run that was read as one of the chat's turns.
    pub(crate) fn turn_of(
        &self,
        chat: &Authorized<ChatRecord>,
        turn: RunRecord,
    ) -> Option<Authorized<RunRecord>> {
        (turn.chat.as_ref() == Some(&chat.id)).then(|| grant(&chat.actor, turn.into(), Ground::Own))
    }

    /// A run that the actor is starting.
    pub(crate) fn new_run(&self, actor: &Actor, record: RunRecord) -> Authorized<RunRecord> {
        grant(actor, record.into(), Ground::Own)
    }

    /// Whether a new run is kept from the authors: all but a job that holds nothing of a private run.
    pub(crate) async fn is_private(&self, new: &RunRecord) -> Result<bool> {
        Ok(match &new.origin {
            _ if new.chat.is_some() || new.test => true,
            Some(origin) => self.store.sharing(origin).await? != Sharing::Open,
            None => false,
        })
    }

    /// The agents folder, if files can be written in it. Where they cannot, nobody may run a
    /// workflow of their own making either.
    pub(crate) fn authoring(&self, _: &Author) -> Result<&Path> {
        (self.sources.writable()).map_err(|reason| Error::Forbidden(reason.to_string()))
    }
}
