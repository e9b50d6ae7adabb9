//! Who may see and answer one question.

use baton_api::assignee_names;
use baton_engine::Key;
use baton_store::{QuestionStanding, RunId, RunRecord, Tray, UserId};

use super::{Access, Admin, Authorized, Ground, Member, grant, is_author};
use crate::error::{Error, Result};
use crate::identity::Actor;

/// A question that the actor may see: it is theirs to answer, or its run is theirs to see.
pub struct AuthorizedQuestion {
    /// For an assignee it grants nothing, and serves only to find the question and the messages.
    pub(crate) run: Authorized<RunRecord>,
    pub(crate) key: Key,
    standing: QuestionStanding,
}

/// No question has the key 0.
fn number(key: &str) -> Key {
    key.parse().unwrap_or(0)
}

/// What they go by as an assignee.
pub(crate) fn names_of(actor: &Actor) -> Vec<String> {
    let email = actor.person().map(|user| user.email.as_str());
    assignee_names(email, &actor.groups())
}

/// A limited key is nobody's assignee.
pub(crate) fn is_assignee(actor: &Actor, assignees: &[String]) -> bool {
    !assignees.is_empty()
        && actor.scope().is_none()
        && names_of(actor).iter().any(|name| assignees.contains(name))
}

/// What their inbox is made of. With no accounts, there is nobody else to assign anything to.
pub(crate) fn trays(member: &Member) -> Vec<Tray> {
    // What a trigger started has no owner to ask, so it is every author's.
    let trigger = is_author(member).then(UserId::trigger);
    let owners = member.owners().into_iter().chain(trigger);
    let mut trays: Vec<_> = owners.map(Tray::Own).collect();
    match member.has_company() {
        true => trays.extend(names_of(member).into_iter().map(Tray::To)),
        false => trays.extend([member.owner(), UserId::trigger()].map(Tray::From)),
    }
    trays
}

impl AuthorizedQuestion {
    pub(crate) fn may_open_run(&self) -> bool {
        self.run.ground != Ground::Assigned
    }

    pub(crate) fn wants_file(&self) -> bool {
        self.standing.wants_file
    }

    pub(crate) fn may_answer(&self) -> Result<()> {
        let (actor, assignees) = (&self.run.actor, &self.standing.assignees);
        if assignees.is_empty() {
            return self.run.to_steer().map(drop);
        }
        Member::try_from(actor)?;
        if is_assignee(actor, assignees) || Admin::try_from(actor).is_ok() {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "this question is for {}; only they, or an admin, may answer it",
            assignees.join(", ")
        )))
    }

    /// A question that is not open is refused here, and not left to the run: by the time that the
    /// answer was handled, one with that key might have been opened for somebody else.
    pub(crate) fn to_answer(&self) -> Result<&Authorized<RunRecord>> {
        self.may_answer()?;
        match self.standing.is_open {
            true => Ok(&self.run),
            false => Err(baton_engine::Refusal::NotOpen.into()),
        }
    }
}

impl Access {
    /// Being an admin opens no run that is otherwise closed.
    pub async fn question(
        &self,
        actor: &Actor,
        id: &RunId,
        key: &str,
    ) -> Result<AuthorizedQuestion> {
        let key = number(key);
        let standing = self.store.question_standing(id, key).await?;
        let run = match self.run(actor, id).await {
            Err(Error::NotFound(_)) if is_assignee(actor, &standing.assignees) => {
                let record = self.store.run(id).await?;
                let record = record.ok_or_else(|| Error::not_found("run"))?;
                grant(actor, record.into(), Ground::Assigned)
            }
            run => run?,
        };
        Ok(AuthorizedQuestion { run, key, standing })
    }

    pub(crate) async fn question_of(
        &self,
        run: &Authorized<RunRecord>,
        key: &str,
    ) -> Result<AuthorizedQuestion> {
        let (run, key) = (run.clone(), number(key));
        let standing = self.store.question_standing(&run.id, key).await?;
        Ok(AuthorizedQuestion { run, key, standing })
    }
}
