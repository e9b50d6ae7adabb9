//! Approvals as the editor writes them, run.

use baton_api::RunStatus;
use baton_edit::{Edit, EditableDocument};
use baton_lang::{ActionIx, Place};
use serde_json::json;

use crate::*;

/// Each message is sent by a step of that id.
const PLACES: &str = "actions:
- {kind: SendActivity, id: top, activity: top}
- kind: Foreach
  id: each
  source: [1]
  actions:
  - {kind: SendActivity, id: item, activity: item}
  - kind: Parallel
    id: within
    branches:
    - actions:
      - {kind: SendActivity, id: branch_of_item, activity: branch_of_item}
    onError: []
  - {kind: SendActivity, id: item_done, activity: item_done}
- kind: Parallel
  id: both
  branches:
  - actions:
    - {kind: SendActivity, id: branch, activity: branch}
    - kind: Foreach
      id: at_once
      mode: Parallel
      source: [1]
      actions:
      - {kind: SendActivity, id: pass, activity: pass}
    - {kind: SendActivity, id: branch_done, activity: branch_done}
  onError: []
- {kind: SendActivity, id: last, activity: last}
";
const CALLER: &str = "actions:
- {kind: InvokeWorkflow, workflow: inner, retry: {attempts: 2}, onError: []}
- {kind: SendActivity, activity: caller}";
const ALL: [&str; 9] = [
    "top",
    "item",
    "branch_of_item",
    "item_done",
    "branch",
    "pass",
    "branch_done",
    "last",
    "caller",
];
/// Where an approval is put, and what a refusal leaves of the messages from there on.
const REFUSED: [(&str, &[&str]); 5] = [
    ("top", &[]),
    ("item", &["branch", "pass", "branch_done", "last", "caller"]),
    ("branch_of_item", &[]),
    ("branch", &[]),
    ("pass", &["branch_done", "last", "caller"]),
];

fn read(text: &str) -> EditableDocument {
    EditableDocument::read("", text)
}

fn step(draft: &EditableDocument, id: &str) -> ActionIx {
    let mut steps = draft.program.each_action();
    steps.find(|(_, action)| &*action.id == id).unwrap().0
}

fn before(draft: &EditableDocument, id: &str) -> Place {
    draft.program[step(draft, id)].place
}

fn done(edit: Result<Edit, String>) -> EditableDocument {
    read(&edit.unwrap().text)
}

fn approval_before(id: &str) -> EditableDocument {
    let draft = read(PLACES);
    let draft = done(draft.add_approval(before(&draft, id)));
    let question = draft.step_field(step(&draft, "ask_approval"), "question");
    read(&draft.set_field(&question.unwrap(), "Pay?").unwrap())
}

#[track_caller]
fn assert_guards(draft: &EditableDocument, (id, left): (&str, &[&str])) {
    let earlier = &ALL[..ALL.iter().position(|own| *own == id).unwrap()];
    for (answer, expected) in [
        ("Approve", ALL.to_vec()),
        ("Reject", [earlier, left].concat()),
    ] {
        let mut play = Play::new(plan(CALLER, &[("inner", draft.text())]), true);
        let mut said = play.answer(answer).messages();
        said.retain(|message| ALL.contains(&&**message));
        assert_eq!(said, expected, "{answer}\n{}", draft.text());
        assert_eq!(play.run.status(), RunStatus::Completed);
    }
    // This checks the file, as it is the one that is started.
    plan(draft.text(), &[]);
}

#[test]
fn a_refusal_keeps_the_run_from_what_follows() {
    for place in REFUSED {
        assert_guards(&approval_before(place.0), place);
    }
}

#[test]
fn an_approval_guards_wherever_it_is_moved_or_pasted() {
    for (from, _) in REFUSED {
        let draft = approval_before(from);
        for to in REFUSED.into_iter().filter(|(to, _)| *to != from) {
            for held in ["ask_approval", "if_approved"].map(|id| step(&draft, id)) {
                assert_guards(&done(draft.move_step(held, before(&draft, to.0))), to);
                let (copied, rest) = (draft.copy(held).unwrap(), done(draft.cut(held)));
                assert_eq!(rest.text(), PLACES);
                assert_guards(&done(rest.paste(&copied, before(&rest, to.0))), to);
            }
        }
    }
}

#[test]
fn an_approval_inside_a_step_that_leaves_its_loop_ends_the_run() {
    let draft = approval_before("item");
    let gate = "{kind: If, id: gate, condition: true, then: []}";
    let draft = done(draft.paste(gate, before(&draft, "item")));
    let lane = draft.program[step(&draft, "gate")].lanes[0];
    let draft = done(draft.move_step(step(&draft, "ask_approval"), Place { lane, index: 0 }));
    assert_guards(&draft, REFUSED[1]);
    let draft = done(draft.move_step(step(&draft, "gate"), before(&draft, "top")));
    assert_guards(&draft, REFUSED[0]);
}

#[test]
fn no_step_comes_between_the_question_and_its_lanes() {
    let draft = approval_before("top");
    let between = before(&draft, "if_approved");
    assert!(!draft.can_move(step(&draft, "last"), between));
    let (copied, rest) = (
        draft.copy(step(&draft, "top")),
        done(draft.cut(step(&draft, "top"))),
    );
    assert_guards(&done(rest.paste(&copied.unwrap(), between)), REFUSED[0]);
}

#[test]
fn ending_the_whole_run_stops_the_other_branches() {
    let mut play = play(
        "
- kind: Parallel
  branches:
  - actions:
    - {kind: SetVariable, variable: other, value: 1}
    - {kind: InvokeAzureAgent, agent: Echo}
    - {kind: SendActivity, activity: late}
  - actions:
    - {kind: Question, question: Well?, variable: own}
    - {kind: EndWorkflow, wholeRun: true}
  - actions: [{kind: SetVariable, variable: quick, value: 1}]
- {kind: SendActivity, activity: after}",
    );
    play.settle_at(1, Outcome::Answer("no".into()));
    assert_eq!(play.run.status(), RunStatus::Completed);
    assert_eq!((play.pending().len(), play.messages().len()), (0, 0));
    assert_eq!(play.local(), json!({"own": "no"}));
}

#[test]
fn a_plain_ending_still_returns_to_the_caller() {
    let inner = [("inner", "actions: [{kind: EndWorkflow}]")];
    assert_eq!(Play::new(plan(CALLER, &inner), true).messages(), ["caller"]);
}
