//! Proof of a role. A use case that needs one takes it as an argument.

use baton_api::Role;

use crate::error::Error;
use crate::identity::Actor;

/// An actor who has at least this role, and whose key is not limited to some workflows.
#[derive(Clone)]
pub struct WithRole<const ROLE: usize>(Actor);

pub type Member = WithRole<{ Role::Member as usize }>;
pub type Author = WithRole<{ Role::Author as usize }>;
pub type Admin = WithRole<{ Role::Admin as usize }>;

impl<const ROLE: usize> std::ops::Deref for WithRole<ROLE> {
    type Target = Actor;

    fn deref(&self) -> &Actor {
        &self.0
    }
}

impl<const ROLE: usize> TryFrom<&Actor> for WithRole<ROLE> {
    type Error = Error;

    fn try_from(actor: &Actor) -> Result<Self, Error> {
        let needed = Role::ALL[ROLE];
        if actor.scope().is_some() {
            Err(beyond_scope())
        } else if actor.role() < needed {
            Err(Error::Forbidden(format!(
                "only an {} may do this",
                needed.as_str()
            )))
        } else {
            Ok(Self(actor.clone()))
        }
    }
}

pub(super) fn beyond_scope() -> Error {
    let reason = "this key may only start its own workflows, and follow the runs that it started";
    Error::Forbidden(reason.to_owned())
}

pub(crate) fn is_author(actor: &Actor) -> bool {
    actor.scope().is_none() && actor.role() >= Role::Author
}
