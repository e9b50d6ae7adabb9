//! How the steps of a view stand to each other.

use std::collections::HashSet;

use baton_api::{RunView, Step, StepState};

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

/// When the first of the run's `Wait` steps ends, if no step is at work meanwhile.
pub fn waits_until(view: &RunView) -> Option<i64> {
    let open = || view.steps.iter().filter(|step| step.ended_at.is_none());
    let first = open().filter_map(|step| step.waits_until).min()?;
    let containers: HashSet<u32> = open().filter_map(|step| step.parent).collect();
    let is_at_work = |step: &Step| {
        step.state == StepState::Running
            && step.waits_until.is_none()
            && !containers.contains(&step.index)
    };
    (!open().any(is_at_work)).then_some(first)
}
