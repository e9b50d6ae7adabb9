use baton_api::RunUpdate;

use super::NodeState::{Done, Failed, Pending, Running, Skipped};
use super::*;
use crate::model::fixtures::{Run, container, fork, goto, leaf};
use crate::model::layout::Layout;

fn states(run: &Run, until: Option<u32>) -> Vec<NodeState> {
    RunStates::new(&run.0, until)
        .nodes
        .iter()
        .map(|node| node.state)
        .collect()
}

/// A run that has entered the `then` lane of its first step.
fn branching() -> Run {
    let otherwise = vec![fork("inner", vec![leaf("deep")], vec![])];
    let mut run = Run::new(vec![
        fork("if", vec![leaf("a"), leaf("b")], otherwise),
        leaf("last"),
    ]);
    let step = run.start("if", None, &[]);
    run.0.apply(RunUpdate::LaneChosen { step, lane: 0 });
    run.start("a", Some(step), &[]);
    run
}

#[test]
fn everything_is_pending_before_the_first_step() {
    let run = Run::new(vec![fork("if", vec![leaf("a")], vec![])]);
    assert_eq!(states(&run, None), [Pending, Pending]);
    assert_eq!(RunStates::new(&run.0, None).tally(), "0 of 2 steps");
}

#[test]
fn an_untaken_branch_is_skipped_at_every_depth() {
    assert_eq!(
        states(&branching(), None),
        [Running, Running, Pending, Skipped, Skipped, Pending]
    );
}

#[test]
fn edges_follow_the_lane_that_was_taken() {
    let run = branching();
    let (states, layout) = (
        RunStates::new(&run.0, None),
        Layout::new(&run.0.graph, &HashSet::new()),
    );
    let into = |id: &str| {
        let edge = layout
            .edges
            .iter()
            .find(|edge| edge.to == Anchor::Node(id.to_owned()));
        states.edge(edge.unwrap())
    };
    assert_eq!(["a", "b", "inner"].map(into), [Done, Pending, Skipped]);
}

#[test]
fn a_failure_is_told_once_and_leaves_the_rest_unreached() {
    let mut run = branching();
    run.end(1, StepState::Failed);
    run.end(0, StepState::Failed);
    run.finish(RunStatus::Failed);
    assert_eq!(
        states(&run, None),
        [Failed, Failed, Pending, Skipped, Skipped, Pending]
    );
    let states = RunStates::new(&run.0, None);
    let errors: Vec<_> = states
        .nodes
        .iter()
        .filter(|node| node.error.is_some())
        .collect();
    assert_eq!(errors, [states.node("a").unwrap()]);
    assert_eq!(states.active.as_deref(), Some("a"));
}

#[test]
fn what_a_completed_run_jumped_over_is_skipped() {
    let mut run = Run::new(vec![goto("go", "last"), leaf("over"), leaf("last")]);
    run.complete("go", None, &[]);
    run.complete("last", None, &[]);
    run.finish(RunStatus::Completed);
    assert_eq!(states(&run, None), [Done, Skipped, Done]);
    assert_eq!(states(&run, Some(0)), [Done, Pending, Pending]);
    assert_eq!(RunStates::new(&run.0, None).tally(), "2 steps, 1 skipped");
}

#[test]
fn looking_back_reopens_a_loop_at_that_pass() {
    let each = container("each", vec![(LaneRole::Body, vec![leaf("work")])]);
    let mut run = Run::new(vec![each, leaf("last")]);
    let step = run.start("each", None, &[]);
    for pass in 0..3 {
        run.0.apply(RunUpdate::Progress {
            step,
            started: pass + 1,
            total: 3,
        });
        run.complete("work", Some(step), &[pass]);
    }
    run.end(step, StepState::Done);
    run.complete("last", None, &[]);

    let counter = |id, until| RunStates::new(&run.0, until).node(id).unwrap().counter();
    assert_eq!(counter("each", None).as_deref(), Some("3/3"));
    assert_eq!(counter("each", Some(2)).as_deref(), Some("2/3"));
    assert_eq!(counter("work", Some(2)).as_deref(), Some("×2"));
    assert_eq!(states(&run, Some(0)), [Running, Pending, Pending]);
    assert_eq!(states(&run, Some(2)), [Running, Done, Pending]);
    assert_eq!(executions(&run.0, "work", Some(2)), [1, 2]);
}

#[test]
fn steps_of_an_invoked_workflow_do_not_light_their_namesakes() {
    let mut run = Run::new(vec![leaf("call"), leaf("work")]);
    let call = run.start("call", None, &[]);
    run.complete("work", Some(call), &[]);
    run.0.steps[1].call = Some((call, "other".to_owned()));
    assert_eq!(states(&run, None), [Running, Pending]);
}
