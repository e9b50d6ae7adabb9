//! Stored runs must open in every later version. `stored_run.jsonl` is a log of format 1: never
//! change it, and add a new one when the format grows.

use crate::*;

const WORKFLOW: &str = "
actions:
- {kind: SetVariable, id: set, variable: v, value: '={d: Date(2026, 1, 2), f: 2^0.5, n: 1.50, t: [1]}'}
- kind: Foreach
  id: each
  source: [1]
  actions: [{kind: If, id: gate, condition: =item = 1, then: [{kind: AppendValue, id: add, path: rows, value: =item}, {kind: BreakLoop, id: out}]}]
- kind: Parallel
  id: both
  branches:
  - actions: [{kind: InvokeAzureAgent, id: call, agent: Echo, input: hi, retry: {attempts: 2}}]
  - actions: [{kind: HttpRequestAction, id: get, url: 'https://example.com', onError: [{kind: Join, id: shrug}]}]
- {kind: InvokeFunctionTool, id: tool, functionName: lookup, requireApproval: true}
- {kind: InvokeWorkflow, id: sub, workflow: inner}
- {kind: SendActivity, id: last, activity: '{v.d} {v.n} {Agent.text}'}";

#[test]
fn a_stored_run_opens_and_goes_on() {
    let mut play = Play::new(
        plan(
            WORKFLOW,
            &[(
                "inner",
                "actions: [{kind: Question, id: ask, question: Name?, variable: name}]",
            )],
        ),
        false,
    );
    play.run = Run::new(play.run.plan().clone(), play.run.setup().clone());
    for line in include_str!("stored_run.jsonl").lines() {
        play.run
            .apply(&serde_json::from_str(line).unwrap())
            .unwrap();
    }
    assert_eq!(
        play.answer("Oak").messages(),
        ["fine", "found", "2026-01-02 1.50 fine"]
    );
}
