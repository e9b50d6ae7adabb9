//! A question's choices, its default and its lanes stay in step.

use std::sync::Arc;

use baton_edit::{EditableDocument, Key, Target, Typing, child};
use baton_lang::catalogue::Shape;
use baton_lang::{ActionIx, LaneIx, Place};

const QUESTION: ActionIx = ActionIx(0);
const SIZES: &str = "actions:
  - kind: Question
    question: Which size?
    variable: Local.size
    choices:
      - Small # The usual.
      - {value: L, label: Large}
    allowFreeText: false
    default: Small
";

fn read(text: &str) -> EditableDocument {
    EditableDocument::read("", text)
}

fn choices(draft: &EditableDocument) -> Target {
    draft.step_field(QUESTION, "choices").unwrap()
}

fn choice_field(draft: &EditableDocument, index: usize, key: &str) -> Target {
    let Shape::Rows(siblings) = choices(draft).shape() else {
        unreachable!()
    };
    let list = child(draft.address(QUESTION).unwrap(), "choices");
    Target::Field {
        base: [&list[..], &[Key::At(index)]].concat(),
        field: siblings.iter().find(|field| field.key == key).unwrap(),
        siblings,
    }
}

fn with_lanes(text: &str) -> String {
    read(text).add_choice_lanes(QUESTION).unwrap().text
}

#[test]
fn only_the_first_choice_ends_free_text() {
    let add = |text: &str| read(text).add_row(&choices(&read(text)), "").unwrap();
    let open = "actions:\n  - kind: Question\n    allowFreeText: true\n";
    let closed = add(open);
    assert!(closed.contains("allowFreeText: false"), "{closed}");
    assert!(add(&closed.replace("false", "true")).contains("allowFreeText: true"));
    let draft = read(&closed);
    assert_eq!(draft.remove_row(&choices(&draft), 0).unwrap(), open);
}

#[test]
fn each_choice_gets_one_lane() {
    let lanes = "  - kind: ConditionGroup
    id: by_answer
    displayName: Which answer?
    conditions:
      - condition: =Local.size = \"Small\"
        displayName: Small
        actions: []
      - condition: =Local.size = \"L\"
        displayName: Large
        actions: []
";
    let text = with_lanes(SIZES);
    assert_eq!(text, format!("{SIZES}{lanes}"));
    assert_eq!(read(&text).choices_without_lanes(QUESTION), []);

    let more = with_lanes(&text.replace("    allowFree", "      - Huge\n    allowFree"));
    let counts = ["ConditionGroup", "condition:"].map(|word| more.matches(word).count());
    assert_eq!(counts, [1, 3], "{more}");
}

#[test]
fn the_default_and_the_lanes_follow_what_is_typed() {
    let text = with_lanes(SIZES);
    let retyped = |target: &Target, keys: &[&str]| {
        let mut typing = Typing::default();
        keys.iter().fold(text.clone(), |text, typed| {
            let after = typing.set_field(&Arc::new(read(&text)), target, typed);
            after.unwrap().text().to_owned()
        })
    };
    let draft = read(&text);
    // On the way it is empty, and then the same as the other choice.
    let value = retyped(&choice_field(&draft, 0, "value"), &["", "L", "Little"]);
    assert_eq!(value, text.replace("Small", "Little"));
    let label = retyped(&choice_field(&draft, 1, "label"), &["", "Big"]);
    assert_eq!(label, text.replace("Large", "Big"));
    let variable = retyped(
        &draft.step_field(QUESTION, "variable").unwrap(),
        &["", "cup"],
    );
    assert_eq!(variable, text.replace("Local.size", "Local.cup"));
}

#[test]
fn swapping_an_approvals_choices_does_not_invert_it() {
    let place = Place {
        lane: LaneIx(0),
        index: 0,
    };
    let mut text = read("actions: []\n").add_approval(place).unwrap().text;
    for (row, typed) in [(0, "Reject"), (1, "Approve")] {
        let draft = read(&text);
        let target = choice_field(&draft, row, "value");
        text = draft.set_field(&target, typed).unwrap();
    }
    assert!(text.contains(r#"=Local.approval = "Approve""#), "{text}");
    assert!(text.contains("default: Reject"), "{text}");
}

#[test]
fn a_default_goes_with_its_choice() {
    let draft = read(SIZES);
    let without = |index| draft.remove_row(&choices(&draft), index).unwrap();
    assert!(!without(0).contains("default"));
    assert!(without(1).contains("default: Small"));
}

#[test]
fn a_refusal_ends_the_run_or_in_a_loop_its_item() {
    let added = |text: &str, lane| {
        let place = Place {
            lane: LaneIx(lane),
            index: 0,
        };
        read(text).add_approval(place).unwrap().text
    };
    let once = added("actions: []\n", 0);
    assert!(
        once.ends_with("- kind: EndWorkflow\n        id: stop\n        wholeRun: true\n"),
        "{once}"
    );
    assert_eq!(read(&once).choices_without_lanes(QUESTION), []);
    assert_eq!(added(&once, 0).matches("Local.approval_2").count(), 2);
    let in_loop = added("actions:\n  - kind: Foreach\n    actions: []\n", 1);
    assert!(in_loop.contains("ContinueLoop") && !in_loop.contains("EndWorkflow"));
}
