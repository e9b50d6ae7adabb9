use crate::*;

#[test]
fn a_pass_ends_before_the_next_starts() {
    let mut play = play(
        "
- kind: Foreach
  source: [a, b]
  actions:
    - {kind: InvokeAzureAgent, agent: Echo, input: =Local.item}
    - {kind: SendActivity, activity: =item}",
    );
    assert_eq!(play.pending().len(), 1);
    assert_eq!(
        play.settle(reply("A")).settle(reply("B")).messages(),
        ["A", "a", "B", "b"]
    );
}

#[test]
fn nested_loops() {
    let play = play(
        "
- kind: Foreach
  source: [1, 2]
  itemName: n
  actions:
    - {kind: Foreach, source: [x, y], actions: [{kind: SendActivity, activity: '{n}{item}'}]}",
    );
    assert_eq!(play.messages(), ["1x", "1y", "2x", "2y"]);
}

#[test]
fn a_group_that_a_jump_leaves_still_ends() {
    let play = play("
- {kind: ConditionGroup, id: group, conditions: [{condition: true, actions: [{kind: GotoAction, actionId: out}]}]}
- {kind: SendActivity, activity: passed over}
- {kind: SendActivity, id: out, activity: out}");
    let finished = play.log.iter().filter(|event| {
        matches!(
            event.then,
            Transition::Finish {
                mark: StepResult::Done,
                ..
            }
        )
    });
    assert_eq!(
        finished.map(|event| event.step).collect::<Vec<_>>(),
        [1, 0, 2]
    );
    assert_eq!(play.messages(), ["out"]);
}

#[test]
fn a_jump_into_a_branch_costs_nothing_for_its_container() {
    let play = play("
- {kind: GotoAction, id: jump, actionId: inner}
- kind: If
  condition: =1/0
  then: [{kind: SendActivity, id: other, activity: other}]
  else: [{kind: SendActivity, id: inner, activity: inner}, {kind: GotoAction, id: across, actionId: other}]
- {kind: SendActivity, id: off, activity: no, disabled: true}
- {kind: EndWorkflow, id: end}");
    assert_eq!(
        play.report().steps,
        ["jump", "inner", "across", "other", "end"]
    );
}

#[test]
fn break_and_continue_reach_through_containers() {
    let play = play("
- kind: Foreach
  source: =Sequence(5)
  actions:
    - {kind: Switch, value: =item, cases: [{match: 2, actions: [{kind: ContinueLoop}]}, {match: 4, actions: [{kind: BreakLoop}]}]}
    - {kind: SendActivity, activity: =item}
- {kind: SendActivity, activity: 'after {item}'}");
    assert_eq!(play.messages(), ["1", "3", "after 4"]);
}

#[test]
fn the_cap_allows_exactly_so_many_steps() {
    let with_cap = |cap| {
        Play::new(
            plan(
                &format!(
                    "maxTurns: {cap}\nactions: [{{kind: Foreach, source: [1, 2], actions: [{{kind: SendActivity, id: say, activity: =item}}]}}]"
                ),
                &[],
            ),
            true,
        )
    };
    assert_eq!(with_cap(3).report().error, None);
    assert_eq!(
        with_cap(2).error(),
        "say: the run reached its limit of 2 steps (maxTurns) at `say`; to allow more, raise `maxTurns`, or put `maxSteps` in its place"
    );
    assert_eq!(with_cap(2).messages(), ["1"]);
}

#[test]
fn a_log_of_another_workflow_is_refused() {
    let (one, other) = (
        play("- {kind: Join, id: one}"),
        play("- {kind: Join, id: other}"),
    );
    assert_eq!(
        Run::new(other.run.plan().clone(), other.run.setup().clone()).apply(&one.log[0]),
        Err(Mismatch(1))
    );
}
