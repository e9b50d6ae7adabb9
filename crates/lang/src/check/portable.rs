//! What Baton reads or runs, and Microsoft's Python runtime does not.

use baton_api::{LaneRole, Span};

use crate::catalogue::KindStatus;
use crate::problems::Problems;
use crate::yaml::bare_formulas;
use crate::{ActionIx, Document, Program};

const IDLE_STEP: &str = "[{kind: SetVariable, variable: Local.idle, value: true}]";

pub(super) fn check(document: &Document, problems: &mut Problems) {
    problems.action = None;
    if document.is_export {
        let message = "Microsoft's Python runtime does not read Foundry's exports";
        (problems.error(Span::default(), message))
            .hint("Save the agent or workflow under `definition` as a file of its own.");
    }
    let source = &*document.source;
    for range in bare_formulas(source) {
        let quoted = format!("'{}'", source[range.clone()].replace('\'', "''"));
        let span = Span {
            start: range.start,
            end: range.end,
        };
        problems
            .error(span, "standard YAML, as Microsoft's Python runtime reads it, needs quotes around this formula")
            .instead(Some(quoted));
    }
}

pub(super) fn check_kinds(program: &Program, problems: &mut Problems) {
    for (index, action) in program.each_action() {
        if let Some(kind) = action.kind
            && let KindStatus::Retired(now) | KindStatus::Minimal(now) = kind.status
            && now != kind.name
        {
            problems.action = Some(index);
            let message = format!(
                "Microsoft's Python runtime skips the older kind `{}`",
                kind.name
            );
            (problems.error(action.kind_span, message)).hint(format!("Write it as `{now}`."));
        }
    }
}

/// Python's graph has no edge out of a condition's lane that holds no step.
pub(super) fn check_lanes(program: &Program, source: &str, problems: &mut Problems) {
    for lane in &program.lanes {
        let is_dead_end =
            lane.actions.is_empty() && matches!(lane.role, LaneRole::Then | LaneRole::Case);
        let Some(owner) = lane
            .owner
            .filter(|owner| is_dead_end && is_followed(program, *owner))
        else {
            continue;
        };
        problems.action = Some(owner);
        let list = lane
            .span
            .filter(|span| source.get(span.start..span.end) == Some("[]"));
        let message = format!(
            "Microsoft's Python runtime ends the run in the lane “{}”, as it has no steps",
            lane.label
        );
        let problem = problems.error(list.unwrap_or(program[owner].kind_span), message);
        problem.hint(format!(
            "Give it a step that changes nothing: `{IDLE_STEP}`."
        ));
        if let Some(list) = list {
            problem.fix(list, IDLE_STEP);
        }
    }
}

/// Whether the run has more to do after this step.
fn is_followed(program: &Program, step: ActionIx) -> bool {
    let lanes = || {
        program
            .enclosing(program[step].place.lane)
            .map(|lane| &program[lane])
    };
    let mut steps = [step]
        .into_iter()
        .chain(lanes().filter_map(|lane| lane.owner));
    lanes().any(|lane| lane.role == LaneRole::Body && lane.owner.is_some())
        || steps.any(|step| program[program[step].place.lane].actions.last() != Some(&step))
}
