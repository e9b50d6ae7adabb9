//! A text that was written anew is taken over as the least change.

use baton_edit::EditableDocument;

const OLD: &str = "\
# Greets people.
name: Greeter # shown in lists
actions:
  # Be polite.
  - kind: SendActivity
    activity: 'Hello' # not Hi
  # Ask last.
  - id: ask
    kind: Question
    question: Name? # short
    variable: Local.name
";

fn redraft(new: &str) -> String {
    EditableDocument::read("w", OLD).redraft(new).unwrap()
}

#[test]
fn the_same_data_in_another_spelling_changes_nothing() {
    let new = "{actions: [{activity: Hello, kind: SendActivity},
        {kind: Question, id: ask, variable: Local.name, question: 'Name?'}], name: Greeter}";
    assert_eq!(redraft(new), OLD);
}

#[test]
fn a_changed_value_and_a_new_step_leave_every_comment() {
    let new = "{name: Greeter, actions: [{kind: SendActivity, activity: Welcome},
        {id: ask, kind: Question, question: 'Name?', variable: Local.name}, {kind: EndWorkflow}]}";
    assert_eq!(
        redraft(new),
        OLD.replace("Hello", "Welcome") + "  - kind: EndWorkflow\n"
    );
}

#[test]
fn a_step_that_moves_into_another_takes_its_comments_along() {
    let new = "{name: Greeter, actions: [{kind: SendActivity, activity: Hello},
        {kind: If, condition: =true, then: [{id: ask, kind: Question, question: 'Who?', variable: Local.name}]}]}";
    let expected = OLD.split("  # Ask last.").next().unwrap().to_owned()
        + "  - kind: If
    condition: =true
    then:
      # Ask last.
      - id: ask
        kind: Question
        question: Who? # short
        variable: Local.name
";
    assert_eq!(redraft(new), expected);
}

#[test]
fn steps_that_swap_keep_their_own_comments() {
    let new = "{name: Greeter, actions: [
        {id: ask, kind: Question, question: 'Name?', variable: Local.name}, {kind: SendActivity, activity: Hello}]}";
    let (head, steps) = OLD.split_at(OLD.find("  # Be").unwrap());
    let (hello, ask) = steps.split_at(steps.find("  # Ask").unwrap());
    assert_eq!(redraft(new), format!("{head}{ask}{hello}"));
}

#[test]
fn only_a_removed_step_loses_its_comments() {
    let new = "{name: Greeter, actions: [{kind: SendActivity, activity: Hello}]}";
    assert_eq!(redraft(new), OLD.split("  # Ask last.").next().unwrap());
}
