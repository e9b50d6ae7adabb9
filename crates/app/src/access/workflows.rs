//! Who may see and start a workflow.

use baton_api::{Diagnostic, Span};
use baton_runtime::{Entry, Library, refusal};

use super::roles::{beyond_scope, is_author};
use crate::error::{Error, Result};
use crate::identity::Actor;
use crate::sources::{no_such_workflow, workflow};

/// A file that cannot be read has an unknown audience.
pub(crate) fn is_open_to(actor: &Actor, entry: &Entry) -> bool {
    let is_in_audience = |audience: &[String]| {
        let groups = actor.groups();
        let same = |one: &String, other: &String| one.to_lowercase() == other.to_lowercase();
        (audience.iter()).any(|wanted| groups.iter().any(|own| same(own, wanted)))
    };
    let program = entry.document.program().filter(|_| entry.document.parsed);
    actor.role() >= baton_api::Role::Author
        || actor.is_trigger()
        || program.is_some_and(|program| program.audience.as_deref().is_none_or(is_in_audience))
}

pub(crate) fn is_in_scope(actor: &Actor, id: &str) -> bool {
    actor
        .scope()
        .is_none_or(|scope| scope.iter().any(|own| own == id))
}

/// One that is not for the actor is refused just as one that does not exist.
pub(crate) fn workflow_for<'a>(actor: &Actor, library: &'a Library, id: &str) -> Result<&'a Entry> {
    if !is_in_scope(actor, id) {
        return Err(beyond_scope());
    }
    let entry = Some(workflow(library, id)?).filter(|entry| is_open_to(actor, entry));
    entry.ok_or_else(|| no_such_workflow(id))
}

/// Takes out of a refusal to start what only the file's readers may know.
pub(crate) fn refusal_for(actor: &Actor, error: Error) -> Error {
    let is_of_the_request = |problem: &Diagnostic| problem.span == Span::default();
    match error {
        _ if is_author(actor) => error,
        Error::CannotStart(mut problems) => {
            problems.retain(Diagnostic::is_blocking);
            if !problems.iter().all(is_of_the_request) {
                problems = vec![refusal("it has a problem that one of its authors must fix")];
            }
            Error::CannotStart(problems)
        }
        Error::WouldRepeat(_) => {
            Error::WouldRepeat(vec!["what it did in other systems".to_owned()])
        }
        _ => error,
    }
}
