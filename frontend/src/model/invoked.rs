//! The part of a run that belongs to one invoked workflow.

use baton_api::{RunError, RunStatus, RunView, Step, StepState};

use super::steps::OUTSIDE;

/// The file id of the workflow that this step invoked, once that has taken a step.
pub fn workflow_invoked_by(view: &RunView, step: u32) -> Option<&str> {
    let calls = view
        .steps
        .iter()
        .skip(step as usize)
        .filter_map(|other| other.call.as_ref());
    calls
        .into_iter()
        .find(|(caller, _)| *caller == step)
        .map(|(_, workflow)| workflow.as_str())
}

/// The run as if the invoked workflow were its own. Steps keep their indexes, so logs still match.
pub fn view_inside(outer: &RunView, step: u32) -> Option<RunView> {
    let (caller, workflow) = (
        outer.steps.get(step as usize)?,
        workflow_invoked_by(outer, step)?,
    );
    let within = [&caller.branch[..], &[step]].concat();
    let is_inside = |index: u32| {
        let other = outer.steps.get(index as usize);
        other.is_some_and(|other| other.branch.starts_with(&within))
    };
    let mut view = RunView {
        graph: outer.subgraphs.get(workflow)?.clone(),
        ..outer.clone()
    };
    for other in &mut view.steps {
        if !is_inside(other.index) {
            other.call = Some((OUTSIDE, String::new()));
            continue;
        }
        other.call.take_if(|(by, _)| *by == step);
        let outer_passes = caller.passes.len().min(other.passes.len());
        other.passes.drain(..outer_passes);
    }
    view.questions.retain(|question| is_inside(question.step));
    view.parts.retain(|part| is_inside(part.step));
    view.drafts.retain(|draft| is_inside(draft.step));
    (view.info.workflow, view.info.message) = (workflow.to_owned(), String::new());
    let is_in_error_lane = |other: &Step| other.parent == Some(step) && !is_inside(other.index);
    view.status = match caller.state {
        StepState::Done => RunStatus::Completed,
        StepState::Failed => RunStatus::Failed,
        _ if outer.steps.iter().any(is_in_error_lane) => RunStatus::Failed,
        StepState::Cancelled => RunStatus::Cancelled,
        _ => outer.status,
    };
    let (error, cause) = (view.status == RunStatus::Failed)
        .then(|| failure(&view, caller))
        .flatten()
        .unzip();
    view.error = error;
    view.failed_step = outer.failed_step.filter(|step| is_inside(*step)).or(cause);
    view.ended_at = caller.ended_at;
    Some(view)
}

/// What ended the workflow: the last of its own steps to fail, or else the caller's time limit.
fn failure(inside: &RunView, caller: &Step) -> Option<(RunError, u32)> {
    let own = inside.steps.iter().filter(|step| step.call.is_none());
    let failed = own.filter(|step| step.error.is_some());
    let cause = failed.max_by_key(|step| (step.ended_at, step.index));
    let error = RunError {
        action: cause.map(|step| step.action.clone()),
        message: cause.unwrap_or(caller).error.clone()?,
    };
    Some((error, cause.unwrap_or(caller).index))
}

#[cfg(test)]
mod tests {
    use baton_api::Graph;

    use super::*;
    use crate::model::fixtures::{Run, leaf};
    use crate::model::states::{NodeState, RunStates};

    #[test]
    fn each_invocation_has_only_its_own_steps() {
        let mut run = Run::new(vec![leaf("call")]);
        for inner in ["first", "second"] {
            let call = run.start("call", None, &[]);
            let step = run.complete(inner, Some(call), &[]);
            run.0.steps[step as usize].call = Some((call, "inner".to_owned()));
            run.0.steps[step as usize].branch = vec![call, 0];
        }
        let nodes = vec![leaf("first"), leaf("second")];
        run.0.subgraphs.insert(
            "inner".to_owned(),
            Graph {
                nodes,
                ..Graph::default()
            },
        );
        let states = RunStates::new(&view_inside(&run.0, 2).unwrap(), None);
        assert_eq!(
            (states.state("first"), states.state("second")),
            (NodeState::Pending, NodeState::Done)
        );
        assert_eq!(view_inside(&run.0, 1), None);
    }
}
