//! Typing in a form, a key at a time.

use std::sync::Arc;

use baton_edit::{EditableDocument, Target, Typing};
use baton_lang::ActionIx;

/// Each pair is a field of the first step, and what it holds after a key.
fn typed(text: &str, keys: &[(&str, &str)]) -> String {
    let (mut typing, mut text) = (Typing::default(), text.to_owned());
    for (key, typed) in keys {
        let draft = Arc::new(EditableDocument::read("test", &text));
        let kind = draft.program.actions[0].kind.unwrap();
        let mut fields = kind.all_fields().into_iter();
        let target = Target::Field {
            base: draft.address(ActionIx(0)).unwrap().clone(),
            field: fields.find(|field| field.key == *key).unwrap(),
            siblings: kind.fields,
        };
        let after = typing.set_field(&draft, &target, typed).unwrap();
        text = after.text().to_owned();
    }
    text
}

#[test]
fn a_field_that_is_emptied_and_retyped_changes_only_its_value() {
    for written in [
        "Old   # kept",
        "'Old'",
        "\"Old\" # kept",
        "|- # kept\n    Old",
        ">-\n    Old",
    ] {
        let text = format!(
            "actions:\n- kind: SendActivity\n  activity: Hi\n  # above\n  displayName: {written}\n  id: say\n"
        );
        let keys = ["", "N", "N:", "New"].map(|typed| ("displayName", typed));
        assert_eq!(typed(&text, &keys), text.replace("Old", "New"));
    }
}

#[test]
fn other_fields_may_be_typed_in_between() {
    let text =
        "actions:\n- {kind: SendActivity, activity: '{Local.a}', displayName:  \"Old\", id: say}\n";
    let keys = [
        ("displayName", ""),
        ("activity", ""),
        ("activity", "Hi"),
        ("displayName", "New"),
    ];
    let expected = text.replace("Old", "New").replace("{Local.a}", "Hi");
    assert_eq!(typed(text, &keys), expected);
}

#[test]
fn quotes_that_only_a_half_typed_value_needed_do_not_stay() {
    let text = "actions:\n- kind: SendActivity\n  activity: Old\n";
    let keys = ["To:", "To:Ada"].map(|typed| ("activity", typed));
    assert_eq!(typed(text, &keys), text.replace("Old", "To:Ada"));
}

#[test]
fn a_condition_with_a_mistake_still_names_its_lane() {
    let text =
        "actions: [{kind: ConditionGroup, conditions: [{condition: =Local.a >, actions: []}]}]";
    let (graph, _) = EditableDocument::read("test", text).graph();
    assert_eq!(graph.nodes[0].lanes[0].label, "Local.a >");
}
