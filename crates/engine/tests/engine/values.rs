use serde_json::json;

use crate::*;

#[test]
fn templates_fill_only_what_is_a_formula() {
    let play = play(
        r#"
- {kind: SetVariable, variable: early, value: '{Local.never}'}
- {kind: SendActivity, activity: '{"a": "{early}"} {unit} {Upper("}")} [{late}] {IsBlank(Local.neverSet)}'}
- {kind: SetVariable, variable: late, value: 1}"#,
    );
    assert_eq!(
        play.messages(),
        [r#"{"a": "{Local.never}"} {unit} } [] True"#]
    );
}

#[test]
fn a_write_makes_records_on_its_way_and_fails_on_anything_else() {
    let play = play(
        "- {kind: SetMultipleVariables, id: set, variables: {a.b.c: 0, Local.x.y: 1, Local.z: =Local.x.y + 1, Local.z.deep: 3}}",
    );
    assert_eq!(play.local(), json!({"x": {"y": 1}, "z": 2}));
    assert_eq!(
        play.error(),
        "set: `Local.z.deep` cannot be written, as `Local.z` is a number, not a record"
    );
}

#[test]
fn table_edits() {
    for (edit, rows) in [
        (
            "operation: insert, index: 0, item: {k: 0}",
            json!([{"k": 0}, {"k": 1}, {"k": 2}, {"k": 1}]),
        ),
        (
            "operation: remove, item: {k: 1}",
            json!([{"k": 2}, {"k": 1}]),
        ),
        (
            "operation: remove, key: k, item: {k: 1.0}",
            json!([{"k": 2}]),
        ),
        (
            "operation: update, key: k, item: {k: 2, v: x}",
            json!([{"k": 1}, {"k": 2, "v": "x"}, {"k": 1}]),
        ),
        (
            "operation: addOrUpdate, row: {key: k, value: 3}",
            json!([{"k": 1}, {"k": 2}, {"k": 1}, {"k": 3}]),
        ),
        (
            "changeType: {kind: TakeFirstItemOperation}",
            json!([{"k": 2}, {"k": 1}]),
        ),
        ("changeType: Clear", json!([])),
    ] {
        let play = play(&format!(
            "- {{kind: SetVariable, variable: t, value: [{{k: 1}}, {{k: 2}}, {{k: 1}}]}}\n- {{kind: EditTableV2, table: t, {edit}}}"
        ));
        assert_eq!(play.local()["t"], rows, "{edit}");
    }
    assert!(
        play("- {kind: EditTableV2, table: t, operation: remove, index: 0}")
            .error()
            .contains("out of range")
    );
}

#[test]
fn a_growing_table_is_logged_a_row_at_a_time() {
    let play = play(
        "- {kind: Foreach, source: =Sequence(30), actions: [{kind: AppendValue, path: rows, value: row}]}",
    );
    assert_eq!(
        serde_json::to_string(&play.log)
            .unwrap()
            .matches("\"row\"")
            .count(),
        30
    );
}

#[test]
fn a_value_cannot_grow_past_the_limits() {
    let doubling = "- {kind: SetVariable, id: grow, variable: s, value: =s & s & s & s & \"x\"}\n- {kind: GotoAction, actionId: grow}";
    let mut run = Run::new(
        Arc::new(plan(&format!("actions:\n{doubling}"), &[])),
        Arc::new(Setup {
            max_steps: 100,
            ..Setup::default()
        }),
    );
    while let Some(event) = run.next(0) {
        run.apply(&event).unwrap();
    }
    let error = run.report().error.unwrap();
    assert!(
        error.message.contains("64 MiB") || error.message.contains("budget"),
        "{}",
        error.message
    );
    assert!(play("- {kind: Foreach, source: =Sequence(90), actions: [{kind: SetVariable, variable: Local.a.b, value: =Local.a}]}").error().contains("64 levels"));
}

#[test]
fn a_literal_too_deep_to_store_fails_its_step() {
    let deep = format!("{}1{}", "[".repeat(90), "]".repeat(90));
    assert!(
        play(&format!("- {{kind: Foreach, source: {deep}, actions: []}}"))
            .error()
            .contains("64 levels")
    );
}

#[test]
fn inputs_come_from_the_message_the_caller_and_the_defaults() {
    let plan = plan(
        "inputs: {tone: {default: dry, enum: [dry, warm]}, count: {type: int, required: true}}\nactions: [{kind: Join}]",
        &[],
    );
    let resolve = |message| {
        resolve_inputs(&plan.root().inputs, message, Default::default())
            .map(|inputs| baton_fx::Value::from(inputs).to_json())
    };
    assert_eq!(
        resolve("3"),
        Ok(json!({"count": 3, "input": "3", "tone": "dry"}))
    );
    assert_eq!(resolve("").unwrap_err(), ["the input `count` is required"]);
    assert_eq!(
        resolve(r#"{"count": 1.5, "tone": "cold"}"#).unwrap_err(),
        [
            "the input `tone` must be one of: dry, warm",
            "the input `count` must be a whole number, not 1.5"
        ]
    );
}

#[test]
fn json_is_found_wherever_a_reply_puts_it() {
    for (reply, found) in [
        ("```json\n{\"a\": 1}\n```\n```\n[2]\n```", json!({"a": 1})),
        (
            "First {\"a\": 1}, then {\"a\": {\"b\": \"}\"}} [1]",
            json!({"a": {"b": "}"}}),
        ),
        ("See {this} [3, 5].", json!([3, 5])),
    ] {
        assert_eq!(json_in_reply(reply), Some(found));
    }
    assert_eq!(json_in_reply("no data"), None);
}
