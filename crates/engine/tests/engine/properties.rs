//! Generated workflows: a restart changes nothing, and neither does the order of outcomes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::*;

/// Inside a branch, a step may only add to the shared table; elsewhere it may also set and jump.
fn actions(depth: u32, in_branch: bool) -> BoxedStrategy<Value> {
    let mut leaves = vec![
        json!({"kind": "SendActivity", "activity": "{Local.item} {Local.n} {Agent.text} {System.LastMessageText}"}),
        json!({"kind": "EditTableV2", "table": "rows", "item": "={id: GUID(), at: Today(), x: Rand(), item: Local.item}"}),
        json!({"kind": "InvokeAzureAgent", "agent": "Echo"}),
        json!({"kind": "InvokeAzureAgent", "agent": "Echo", "input": "=Local.item & Rand()"}),
        json!({"kind": "InvokeWorkflow", "workflow": "inner"}),
        json!({"kind": "SendActivity", "activity": "=1/0", "onError": [{"kind": "SendActivity", "activity": "caught"}]}),
    ];
    if !in_branch {
        leaves.extend([
            json!({"kind": "SetVariable", "variable": "n", "value": "=Local.n + 1.50"}),
            json!({"kind": "Question", "question": "Well?", "variable": "answer"}),
            json!({"kind": "If", "condition": "=Rand() < 0.3", "then": [{"kind": "GotoAction", "actionId": "top"}]}),
        ]);
    }
    let leaf = proptest::sample::select(leaves).boxed();
    let action = if depth == 0 {
        leaf
    } else {
        let (inner, branch) = (
            || actions(depth - 1, in_branch),
            || actions(depth - 1, true),
        );
        prop_oneof![
            3 => leaf,
            1 => (inner(), inner()).prop_map(|(then, otherwise)| json!({"kind": "If", "condition": "=Rand() < 0.5", "then": then, "else": otherwise})),
            1 => inner().prop_map(|body| json!({"kind": "Foreach", "source": [1, 2], "actions": body})),
            1 => branch().prop_map(|body| json!({"kind": "Foreach", "mode": "Parallel", "maxParallelism": 2, "source": [1, 2, 3], "actions": body})),
            1 => (branch(), branch()).prop_map(|(a, b)| json!({"kind": "Parallel", "branches": [{"actions": a}, {"actions": b}]})),
        ]
        .boxed()
    };
    proptest::collection::vec(action, 0..4)
        .prop_map(Value::from)
        .boxed()
}

fn plan_of(body: &Value) -> Plan {
    let top = json!({"kind": "If", "id": "top", "condition": true, "then": body});
    let inner = "actions: [{kind: Question, question: Name?, variable: name}, {kind: SendActivity, activity: =name}]";
    plan(&json!({"actions": [top]}).to_string(), &[("inner", inner)])
}

fn play_out(body: &Value, restarts: bool, picks: &[usize]) -> Play {
    finish(Play::new(plan_of(body), restarts), picks)
}

/// Plays to the end. `picks` say which open request is settled next.
fn finish(mut play: Play, picks: &[usize]) -> Play {
    play.advance();
    for pick in picks.iter().cycle() {
        let pending = play.pending();
        let Some(place) = pick.checked_rem(pending.len()) else {
            break;
        };
        let outcome = match play.run.prompt(pending[place].key) {
            Some(prompt) => reply(&format!(
                "{} after {:.20}",
                prompt.messages.len(),
                prompt.messages.last().unwrap().text
            )),
            None => Outcome::Answer("yes".into()),
        };
        play.settle_at(place, outcome);
    }
    play
}

/// A parallel loop may not read the `item` that a loop inside it sets later.
fn is_legal(body: &Value) -> bool {
    let source = json!({"actions": [{"kind": "If", "id": "top", "condition": true, "then": body}]})
        .to_string();
    Document::read("test", &source, &|_| Err(String::new()))
        .check(&CheckContext::default())
        .iter()
        .all(|found| !found.message.contains("earlier pass"))
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_run_rebuilt_after_every_event_gives_the_same_events(body in actions(2, false).prop_filter("legal", is_legal), picks in proptest::collection::vec(0..9usize, 1..9)) {
        let (straight, restarted) = (play_out(&body, false, &picks), play_out(&body, true, &picks));
        prop_assert!(straight.run.status().is_finished());
        prop_assert_eq!(straight.log, restarted.log);
    }

    #[test]
    fn a_successful_run_does_not_depend_on_the_order_of_outcomes(body in actions(3, false).prop_filter("legal", is_legal), picks in proptest::collection::vec(0..9usize, 1..9)) {
        let (in_order, shuffled) = (play_out(&body, false, &[0]).report(), play_out(&body, false, &picks).report());
        prop_assert_eq!(in_order.status, shuffled.status);
        if in_order.error.is_none() {
            prop_assert_eq!(in_order, shuffled);
        }
    }

    #[test]
    fn a_rerun_from_any_step_ends_as_its_origin_did(body in actions(3, false).prop_filter("legal", is_legal), picks in proptest::collection::vec(0..9usize, 1..9), steps in proptest::array::uniform3(0..1000u32)) {
        let mut old = play_out(&body, false, &picks);
        let (expected, mut plans) = (old.report(), 1);
        // Each is a rerun of the one before.
        for step in steps.into_iter().filter(|_| expected.error.is_none()) {
            let fresh = |count| {
                let plans = (0..count).map(|_| plan_of(&body)).reduce(|earlier, later| later.after(earlier));
                Run::new(Arc::new(plans.unwrap()), old.run.setup().clone())
            };
            let step = step % old.log.iter().filter(|event| event.start.is_some()).count() as u32;
            let inheritance = Inheritance::new(&fresh(plans), &old.log, Some(step)).unwrap();
            plans = inheritance.generation() + 2;
            let no_edits = |_: &Run, _| Ok::<_, RerunError>(Vec::new());
            let (run, log) = inheritance.hand_over(&fresh(plans), no_edits, 0).unwrap();
            old = finish(Play { run, log, restarts: false }, &picks);
            prop_assert_eq!(&old.report(), &expected);
        }
    }
}
