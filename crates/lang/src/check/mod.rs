//! Checks that need the whole file, or more than the file.

mod assignees;
mod calls;
mod choices;
mod files;
mod flow;
mod formulas;
mod links;
mod loops;
mod max_cost;
mod names;
mod parallel;
mod portable;
mod prompts;
mod questions;
mod step_cap;
mod texts;

pub use links::HTTP_METHODS;

use baton_api::Topic;

use crate::problems::Problems;
use crate::{CheckContext, Document, Shapes};

pub(crate) fn all(
    document: &Document,
    check_context: &CheckContext,
    shapes: &Shapes,
    problems: &mut Problems,
) {
    problems.topic = Topic::Reference;
    links::check(document, check_context, problems);
    problems.topic = Topic::Name;
    names::check(document, &check_context.policy, problems);
    if let Some(program) = document
        .program()
        .filter(|program| !program.lanes.is_empty())
    {
        problems.topic = Topic::Flow;
        flow::check(program, &document.facts, problems);
        questions::check(program, &document.facts, problems);
        step_cap::check(program, &document.facts, &check_context.policy, problems);
        max_cost::check(program, &document.facts, &check_context.policy, problems);
        if check_context.portable {
            portable::check_kinds(program, problems);
            portable::check_lanes(program, &document.source, problems);
        }
        problems.topic = Topic::Parallel;
        parallel::check(program, &document.facts, problems);
        problems.topic = Topic::Data;
        formulas::check(document, program, shapes, problems);
        choices::check(document, program, shapes, problems);
        calls::check(document, program, shapes, check_context, problems);
        files::check(document, program, shapes, problems);
        loops::check(document, program, shapes, problems);
        assignees::check(program, &check_context.policy, problems);
        problems.topic = Topic::Prompt;
        prompts::check(program, &document.facts, problems);
        problems.topic = Topic::Text;
        texts::check(document, shapes, problems);
    }
    if check_context.portable && document.parsed {
        problems.topic = Topic::Yaml;
        portable::check(document, problems);
    }
}
