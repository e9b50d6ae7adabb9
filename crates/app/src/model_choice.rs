//! Whether a model or the offline stand-in answers for a run's agents. The command line asks too.

use baton_connect::models::NO_MODEL;
use baton_runtime::{Entry, Library};

use crate::sources::is_bundled_example;

#[derive(Debug, thiserror::Error)]
#[error("{NO_MODEL}")]
pub struct NoModel;

/// Unless it is asked for, the stand-in serves only the examples as shipped, and only while no
/// model is connected.
pub fn uses_stand_in(
    library: &Library,
    entry: &Entry,
    has_model: bool,
    is_asked_for: bool,
) -> Result<bool, NoModel> {
    if has_model && !is_asked_for || !library.needs_model(entry) {
        return Ok(false);
    }
    let is_as_shipped = |entry: &&Entry| is_bundled_example(&entry.document);
    let may_stand_in = is_asked_for || library.closure(entry).iter().all(is_as_shipped);
    may_stand_in.then_some(true).ok_or(NoModel)
}
