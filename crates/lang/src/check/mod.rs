//! Checks that need the whole file, or more than the file.

mod flow;
mod links;
pub(crate) mod names;
mod parallel;
mod portable;
mod questions;

use crate::problems::Problems;
use crate::{Document, Surroundings};

pub(crate) fn all(document: &Document, surroundings: &Surroundings, problems: &mut Problems) {
    links::check(document, surroundings, problems);
    names::check(document, &surroundings.policy, problems);
    if let Some(program) = document
        .program()
        .filter(|program| !program.lanes.is_empty())
    {
        flow::check(program, &document.facts, problems);
        parallel::check(program, &document.facts, problems);
        questions::check(program, &document.facts, problems);
    }
    if surroundings.portable && document.parsed {
        portable::check(&document.source, problems);
    }
}
