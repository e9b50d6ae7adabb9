//! Checks that need the whole file, or more than the file.

mod flow;
mod links;
pub(crate) mod names;
mod parallel;
mod portable;
mod questions;

use crate::problems::Problems;
use crate::{CheckContext, Document};

pub(crate) fn all(document: &Document, check_context: &CheckContext, problems: &mut Problems) {
    links::check(document, check_context, problems);
    names::check(document, &check_context.policy, problems);
    if let Some(program) = document
        .program()
        .filter(|program| !program.lanes.is_empty())
    {
        flow::check(program, &document.facts, problems);
        parallel::check(program, &document.facts, problems);
        questions::check(program, &document.facts, problems);
    }
    if check_context.portable && document.parsed {
        portable::check(&document.source, problems);
    }
}
