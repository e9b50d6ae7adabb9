use serde_json::json;

use crate::*;

const TWO_BRANCHES: &str = "
- kind: Parallel
  branches:
    - actions:
        - {kind: SetVariable, variable: a, value: 1}
        - {kind: InvokeAzureAgent, id: left, agent: Echo}
        - {kind: InvokeAzureAgent, id: left_again, agent: Echo}
    - actions:
        - {kind: SendActivity, activity: asking}
        - {kind: Question, id: right, question: Well?, variable: b}
  onError: [{kind: SendActivity, activity: '{System.Error.ActionId} [{Local.a}]'}]";

#[test]
fn a_branch_does_not_wait_for_its_sibling() {
    let mut play = play(TWO_BRANCHES);
    assert_eq!(
        play.settle(reply("AAA")).run.status(),
        baton_api::RunStatus::Running
    );
    assert_eq!(
        play.settle(reply("BBB")).run.status(),
        baton_api::RunStatus::Waiting
    );
    assert_eq!(play.answer("x").messages(), ["AAA", "BBB", "asking"]);
    assert_eq!(play.local(), json!({"a": 1, "b": "x"}));
}

#[test]
fn a_failure_cancels_the_other_branches_and_discards_all_writes() {
    let mut play = play(TWO_BRANCHES);
    assert_eq!(
        play.settle(Outcome::Failed("down".into())).messages(),
        ["asking", "left []"]
    );
    assert!(
        play.log
            .iter()
            .any(|event| event.dropped.len() == 1 && event.abandoned.len() == 1)
    );
}

#[test]
fn no_more_branches_run_at_once_than_allowed() {
    let mut play = play(
        "- {kind: Foreach, mode: Parallel, maxParallelism: 2, source: [a, b, c], actions: [{kind: Question, question: =item, variable: last}]}",
    );
    let asked = |play: &Play| {
        play.report()
            .questions
            .into_iter()
            .map(|question| question.text)
            .collect::<Vec<_>>()
    };
    assert_eq!(asked(&play), ["a", "b"]);
    assert_eq!(
        asked(play.settle_at(1, Outcome::Answer("B".into()))),
        ["a", "c"]
    );
    assert_eq!(
        play.settle_at(1, Outcome::Answer("C".into()))
            .answer("A")
            .local(),
        json!({"item": "c", "last": "C"})
    );
}

#[test]
fn attempts_back_off_and_cost_one_step() {
    let mut play = play(
        "- {kind: InvokeAzureAgent, id: call, agent: Echo, input: hi, timeoutInMilliseconds: 9, retry: {attempts: 3, delayInMilliseconds: 100, backoff: 3}}",
    );
    let first = play.prompt();
    assert_eq!(
        play.settle(Outcome::Failed("down".into())).pending()[0].deadline,
        Some(100)
    );
    assert_eq!(
        play.settle(Outcome::Elapsed)
            .settle(Outcome::Elapsed)
            .pending()[0]
            .deadline,
        Some(300)
    );
    assert_eq!(play.settle(Outcome::Elapsed).prompt(), first);
    assert_eq!(
        play.settle(Outcome::Elapsed).error(),
        "call: it took longer than its time limit of 9 ms"
    );
    assert_eq!(play.report().steps, ["call"]);
}

#[test]
fn a_handler_that_fails_passes_its_failure_outwards() {
    let play = play(
        "- {kind: SendActivity, activity: =1/0, onError: [{kind: SendActivity, id: handler, activity: =1/0}]}",
    );
    assert!(play.error().starts_with("handler: "));
}

#[test]
fn an_invoked_workflow_is_retried_and_held_to_its_time_limit() {
    let inner = "actions: [{kind: SendActivity, activity: hush}, {kind: Question, question: Name?, variable: Workflow.Outputs.name}]";
    let outer = "actions: [{kind: InvokeWorkflow, workflow: inner, timeoutInMilliseconds: 9, retry: {attempts: 2}, output: {result: got, autoSend: false}}]";
    let mut play = Play::new(plan(outer, &[("inner", inner)]), true);
    assert_eq!(play.request(), Request::Watch);
    assert_eq!(play.settle(Outcome::Elapsed).pending().len(), 1);
    play.settle(Outcome::Elapsed)
        .settle_at(1, Outcome::Answer("Oak".into()));
    assert_eq!(
        (play.local(), play.messages()),
        (json!({"got": {"name": "Oak"}}), vec![])
    );
}
