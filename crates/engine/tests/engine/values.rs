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
            max_steps: Some(100),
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
fn an_item_without_its_key_fails_the_edit() {
    for operation in ["remove", "update", "addOrUpdate"] {
        let play = play(&format!(
            "- {{kind: SetVariable, variable: t, value: [{{k: 1}}, {{j: 2}}]}}\n- {{kind: EditTableV2, id: edit, table: t, operation: {operation}, key: K, item: {{k: 1}}}}"
        ));
        assert_eq!(play.error(), "edit: the item has no value for the key `K`");
        assert_eq!(play.local()["t"], json!([{"k": 1}, {"j": 2}]));
    }
}

#[test]
fn a_blank_among_records_is_a_blank_row() {
    let play = play(
        "- {kind: SetVariable, variable: t, value: [null, {k: 1}]}\n- {kind: SendActivity, activity: '{Last(t).k} {IsBlank(First(t))}'}",
    );
    assert_eq!(play.messages(), ["1 True"]);
}

#[test]
fn a_switch_matches_what_text_spells() {
    for (value, candidate, taken) in [
        ("'3'", "3", "hit"),
        ("3", "'3.0'", "hit"),
        ("'True'", "true", "hit"),
        ("'=Date(2024, 3, 4)'", "2024-03-04", "hit"),
        ("'03'", "'3'", "miss"),
        ("''", "0", "miss"),
        ("1", "true", "miss"),
    ] {
        let play = play(&format!(
            "- {{kind: Switch, value: {value}, cases: [{{match: {candidate}, actions: [{{kind: SendActivity, activity: hit}}]}}], default: [{{kind: SendActivity, activity: miss}}]}}"
        ));
        assert_eq!(play.messages(), [taken], "{value} and {candidate}");
    }
}

#[test]
fn parse_value_reads_what_was_meant_or_gives_the_cause() {
    let parse = |into: &str, text: &str| {
        let text = json!(text);
        play(&format!(
            "- {{kind: ParseValue, id: p, variable: v, valueType: {into}, value: {text}}}"
        ))
    };
    for (into, text, stored) in [
        ("number", "1.234,50", "1234.50"),
        ("Date", "2024-03-01T00:30:00+05:00", r#""2024-03-01""#),
        (
            "DateTime",
            "2024-03-01T00:30:00+05:00",
            r#""2024-02-29T19:30:00""#,
        ),
        (
            "object",
            "```json\n{\"a\": \"```\"}\n```\nDone.",
            r#"{"a":"```"}"#,
        ),
        (
            "array",
            "```\n[12345678901234567890123]",
            "[12345678901234567890123]",
        ),
    ] {
        assert_eq!(parse(into, text).local()["v"].to_string(), stored);
    }
    for (into, text, cause) in [
        ("Date", "03/04/2024", "which number is the day"),
        ("number", "1,23,4", "groups of three"),
        ("object", "{\"a\": {\"b\": 1},}", "trailing comma"),
    ] {
        let error = parse(into, text).error();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_run_is_in_its_own_time_zone() {
    let actions = "actions: [{kind: SendActivity, activity: '{Now()} {System.Conversation.LocalTimeZone} {With({c: System.Conversation}, c.LocalTimeZoneOffset)}'}]";
    for (stored, said) in [
        (r#"{"max_steps": 9}"#, "1970-01-01 00:00:00 UTC 00:00:00"),
        (
            r#"{"max_steps": 9, "time_zone": "america/st_johns"}"#,
            "1969-12-31 20:30:00 America/St_Johns -03:30:00",
        ),
    ] {
        let setup = serde_json::from_str(stored).unwrap();
        let mut play = Play::new(plan(actions, &[]), false);
        play.run = Run::new(play.run.plan().clone(), setup);
        play.advance();
        assert_eq!(play.messages(), [said]);
    }
}
