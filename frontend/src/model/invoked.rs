//! The part of a run that belongs to one invoked workflow.

use baton_api::{RunStatus, RunView, StepState};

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
    let mut view = RunView {
        graph: outer.subgraphs.get(workflow)?.clone(),
        ..outer.clone()
    };
    for other in &mut view.steps {
        if other.call.as_ref().is_some_and(|(by, _)| *by == step) {
            other.call = None;
            other
                .passes
                .drain(..caller.passes.len().min(other.passes.len()));
        } else {
            other
                .call
                .get_or_insert((u32::MAX, outer.info.workflow.clone()));
        }
    }
    let within = [&caller.branch[..], &[step]].concat();
    let is_inside = |index: u32| {
        outer
            .steps
            .get(index as usize)
            .is_some_and(|other| other.branch.starts_with(&within))
    };
    view.questions.retain(|question| is_inside(question.step));
    view.parts.retain(|part| is_inside(part.step));
    view.info.workflow = workflow.to_owned();
    view.status = match caller.state {
        StepState::Done => RunStatus::Completed,
        StepState::Failed => RunStatus::Failed,
        StepState::Cancelled => RunStatus::Cancelled,
        _ => outer.status,
    };
    Some(view)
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
        }
        let nodes = vec![leaf("first"), leaf("second")];
        run.0.subgraphs.insert("inner".to_owned(), Graph { nodes });
        let states = RunStates::new(&view_inside(&run.0, 2).unwrap(), None);
        assert_eq!(
            (states.state("first"), states.state("second")),
            (NodeState::Pending, NodeState::Done)
        );
        assert_eq!(view_inside(&run.0, 1), None);
    }
}
