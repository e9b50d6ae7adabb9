//! How the steps of a view stand to each other.

use baton_api::{RunView, Step};

/// Stands for the caller of a step that is outside a view.
pub(super) const OUTSIDE: u32 = u32::MAX;

/// The file id of the invoked workflow that a step is in. Absent for a step of the view's own.
pub fn workflow_of(step: &Step) -> Option<&str> {
    step.call.as_ref().map(|(_, workflow)| workflow.as_str())
}

/// Whether the step is no part of the invocation that its view shows.
pub fn is_outside(step: &Step) -> bool {
    step.call.as_ref().is_some_and(|(by, _)| *by == OUTSIDE)
}

/// The indexes of the steps of one action of one file, up to this one.
pub fn executions_up_to(view: &RunView, last: &Step) -> Vec<u32> {
    let steps = view.steps.iter().take(last.index as usize + 1);
    steps
        .filter(|step| step.action == last.action && workflow_of(step) == workflow_of(last))
        .map(|step| step.index)
        .collect()
}

/// A step and those of the view that are around it, the innermost first.
pub fn lineage(view: &RunView, step: u32) -> impl Iterator<Item = &Step> {
    // A parent starts before its child; insisting on that keeps the walk finite.
    let parent = |step: &&Step| {
        let parent = view.steps.get(step.parent? as usize)?;
        (parent.index < step.index && !is_outside(parent)).then_some(parent)
    };
    std::iter::successors(view.steps.get(step as usize), parent)
}
