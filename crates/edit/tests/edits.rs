//! Each kind of edit, as YAML in and YAML out.

use baton_edit::{EditableDocument, History, Symbol, Target, positions};
use baton_lang::{ActionIx, LaneIx, Place};

fn draft(text: &str) -> EditableDocument {
    EditableDocument::read("test", text)
}

/// Types into a field of the first step.
fn set(text: &str, key: &str, typed: &str) -> Result<String, String> {
    let draft = draft(text);
    let kind = draft.program.actions[0].kind.unwrap();
    let field = kind
        .all_fields()
        .into_iter()
        .find(|field| field.key == key)
        .unwrap();
    let base = draft.address(ActionIx(0)).unwrap().clone();
    draft.set_field(
        &Target::Field {
            base,
            field,
            siblings: kind.fields,
        },
        typed,
    )
}

#[test]
fn a_field_keeps_its_spelling_quotes_and_comment() {
    let text = "actions:\n- kind: SetValue\n  path: 'Local.a'  # why\n  value: 1 # one\n";
    assert_eq!(
        set(text, "variable", "count").unwrap(),
        text.replace("Local.a", "Local.count")
    );
    assert_eq!(
        set(text, "value", "a\nb").unwrap(),
        text.replace("1 # one", "|- # one\n    a\n    b")
    );
    assert_eq!(
        set(text, "value", "\"2\"").unwrap(),
        text.replace('1', "\"2\"")
    );
    assert_eq!(
        set(text, "value", "").unwrap(),
        text.replace("  value: 1 # one\n", "")
    );
}

#[test]
fn shorthand_is_spelled_out_when_it_gains_a_sibling() {
    let text = "actions:\n- kind: InvokeAzureAgent\n  input: hi\n";
    let expected = text.replace(
        " hi",
        "\n    messages: hi\n    externalLoop:\n      when: =true",
    );
    assert_eq!(
        set(text, "input.externalLoop.when", "=true").unwrap(),
        expected
    );
}

#[test]
fn flow_style_stays() {
    let text = "actions:\n  - {kind: SendActivity,  activity: Hi}\n";
    assert_eq!(
        set(text, "activity", "a, b").unwrap(),
        text.replace("Hi", "\"a, b\"")
    );
}

#[test]
fn an_edit_that_would_reach_through_an_anchor_is_refused() {
    let text = "actions:\n- kind: SendActivity\n  activity: &same Hi\n- kind: SendActivity\n  activity: *same\n";
    assert!(set(text, "activity", "Bye").unwrap_err().contains("anchor"));
}

#[test]
fn a_moved_step_takes_its_comments() {
    let text = "actions:\n  # Why\n  - kind: EndWorkflow # now\n  - kind: If\n    then: []\n";
    let moved = draft(text)
        .move_step(
            ActionIx(0),
            Place {
                lane: LaneIx(1),
                index: 0,
            },
        )
        .unwrap();
    assert_eq!(
        moved.text,
        "actions:\n  - kind: If\n    then:\n      # Why\n      - kind: EndWorkflow # now\n"
    );
    assert_eq!(
        draft(&moved.text).step(&moved.step.unwrap()),
        Some(ActionIx(1))
    );
}

#[test]
fn a_duplicate_has_new_ids_and_its_jumps_follow() {
    let step = "- kind: If\n  id: test\n  then:\n  - kind: GotoAction\n    actionId: test\n";
    let copy = draft(&format!("actions:\n{step}"))
        .duplicate(ActionIx(0))
        .unwrap();
    assert_eq!(
        copy.text,
        format!("actions:\n{step}{}", step.replace("test", "test_2"))
    );
}

#[test]
fn an_empty_file_takes_a_step_and_prose_is_not_one() {
    let top = Place {
        lane: LaneIx(0),
        index: 0,
    };
    assert_eq!(
        draft("").paste("kind: EndWorkflow", top).unwrap().text,
        "actions:\n  - kind: EndWorkflow\n"
    );
    assert!(draft("actions: []").paste("- milk\n- eggs", top).is_err());
}

#[test]
fn renaming_reaches_formulas_and_templates_but_not_strings() {
    let text = "actions:\n- kind: SetVariable\n  variable: NAME\n  value: '=Topic.NAME.a & \"Local.n\" & Local.nn'\n\
                - kind: SendActivity\n  activity: |\n    Local.n is\n    {Local.NAME} or {NAME}\n- kind: SendActivity\n  activity: {Local.NAME}\n";
    let before = text.replace("NAME", "n");
    let symbol = draft(&before)
        .symbol_at(before.find("Topic").unwrap())
        .unwrap();
    assert_eq!(
        draft(&before).rename(&symbol, "total").unwrap(),
        text.replace("NAME", "total")
    );
    assert!(draft(&before).rename(&symbol, "nn").is_err());
}

#[test]
fn renaming_a_default_name_writes_it_down() {
    let text = "actions:\n- kind: Foreach\n  source: =[1]\n  actions:\n  - kind: SendActivity\n    activity: =Local.item\n";
    let symbol = Symbol::Variable {
        space: "Local".into(),
        name: "item".into(),
    };
    let expected = text
        .replace("Local.item", "Local.row")
        .replace("=[1]", "=[1]\n  itemName: Local.row");
    assert_eq!(draft(text).rename(&symbol, "row").unwrap(), expected);
}

#[test]
fn a_save_writes_only_what_is_missing_or_old() {
    let old = "actions:\n- kind: Question # ask\n  id: a\n  question: Why?\n  variable: why\n- kind: AppendValue\n  id: b\n  path: rows\n  value: 1\n";
    let new = "actions:\n- kind: Question # ask\n  id: a\n  question: Why?\n  variable: Local.why\n  allowFreeText: true\n\
               - kind: EditTableV2\n  id: b\n  table: Local.rows\n  item: 1\n  operation: add\n";
    assert_eq!(draft(old).tidied().unwrap(), new);
    assert_eq!(draft(new).tidied().unwrap(), new);
}

#[test]
fn typing_keeps_the_line_endings() {
    assert_eq!(
        positions::merge("a\r\nb\nc\r\n", "a\nx\nb\nc\n"),
        "a\r\nx\r\nb\nc\r\n"
    );
    assert_eq!(positions::to_units("😀\r\nb", 6), 3);
    assert_eq!(positions::to_bytes("😀\r\nb", 3), 6);
}

#[test]
fn a_burst_of_typing_is_undone_at_once() {
    let mut history = History::default();
    for (before, at) in [("", 0), ("a", 100), ("ab", 5000)] {
        history.record(before, Some("field"), at);
    }
    assert_eq!(history.undo("abc"), Some("ab"));
    assert_eq!(history.undo("ab"), Some(""));
    assert_eq!(history.redo(""), Some("ab"));
}
