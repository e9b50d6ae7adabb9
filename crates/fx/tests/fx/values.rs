use baton_fx::{Message, Record, Role, Table, Value};
use serde_json::json;

use crate::support::run;

#[test]
fn the_stored_form_is_pinned() {
    let value = run(r#"{
        no: Blank(), yes: true, whole: -7, price: 1.50, ratio: Float(2), text: "hi", '$date': [1],
        day: Date(2024, 1, 2), clock: Time(3, 4, 5, 60), at: DateTime(2024, 1, 2, 3, 4, 5)
    }"#)
    .unwrap();
    let stored = concat!(
        r#"{"no":null,"yes":true,"whole":-7,"price":{"$decimal":"1.50"},"ratio":{"$float":"2.0"},"#,
        r#""text":"hi","$$date":[{"Value":1}],"day":{"$date":"2024-01-02"},"#,
        r#""clock":{"$time":"03:04:05.06"},"at":{"$datetime":"2024-01-02T03:04:05"}}"#
    );
    assert_eq!(serde_json::to_string(&value).unwrap(), stored);
    let read: Value = serde_json::from_str(stored).unwrap();
    assert_eq!(read, value);
    assert_eq!(read.field("price").unwrap().render(), "1.50");
}

#[test]
fn json_goes_in_and_out_unchanged() {
    let json = json!({"z": [1, "a", null], "a": [{"n": 0.1}], "mixed": [{"n": 1}, 2], "big": 1e300, "none": []});
    assert_eq!(
        Value::from_json(&json).to_json().to_string(),
        json.to_string()
    );
}

#[test]
fn rendering() {
    for (source, text) in [
        ("Blank()", ""),
        ("1 < 2", "True"),
        ("7.50 / 3", "2.50"),
        ("10 / 4", "2.5"),
        ("2^2", "4"),
        ("Now()", "2025-03-04 05:06:07"),
        ("[UserMessage(\"a\"), AgentMessage(\"b\")]", "a\nb"),
        ("{on: Today()}", "{\n  \"on\": \"2025-03-04\"\n}"),
    ] {
        assert_eq!(run(source).unwrap().render(), text);
    }
}

#[test]
fn a_change_leaves_copies_alone_and_keeps_the_measures_right() {
    let mut record: Record = (0..40_i64)
        .map(|n| (format!("f{n}").into(), n.into()))
        .collect();
    let copy = Value::from(record.clone());
    let deep = run("{a: {b: \"some text\"}}").unwrap();
    let mut table: Table = [Table::row_of(1_i64.into())].into_iter().collect();
    table.insert(0, deep.clone());
    record.update(&"f30".into(), |field| *field = table.clone().into());
    assert_eq!((Value::from(record.clone()).depth(), copy.depth()), (4, 1));

    assert_eq!(table.remove(0), deep);
    assert_eq!(Value::from(table).size(), run("[1]").unwrap().size());
    record.set("f30".into(), 30_i64.into());
    let restored = Value::from(record);
    assert_eq!((restored.size(), restored.depth()), (copy.size(), 1));
    assert_eq!(restored, copy);
}

#[test]
fn many_shapes_stand_for_messages() {
    let list = |json| {
        let messages = Message::list_from(&Value::from_json(&json));
        messages
            .iter()
            .map(|it| format!("{}: {}", it.role.as_str(), it.text()))
            .collect::<Vec<_>>()
    };
    assert!(list(json!(null)).is_empty());
    assert_eq!(
        list(json!(["a", {"role": "Assistant", "content": "b"}])),
        ["user: a", "assistant: b"]
    );
    assert_eq!(list(json!([4])), ["user: [\n  4\n]"]);
    let message = Message {
        id: "m1".into(),
        author: Some("Lin".into()),
        ..Message::new(Role::Tool, "done")
    };
    assert_eq!(Message::list_from(&message.to_value()), [message]);
}

#[test]
fn json_numbers_keep_their_digits() {
    let text = r#"{"id":123456789012345678901234,"price":1.50,"rate":-0.1234567890123456789012,"rows":[{"n":1.0},null],"tags":["a",null]}"#;
    let value = Value::from_json(&text.parse().unwrap());
    assert_eq!(value.to_json().to_string(), text);
    let literal = Value::from(text).literal();
    let stored = format!("With({{parsed: ParseJSON({literal})}}, JSON(parsed))");
    assert_eq!(run(&stored), Ok(text.into()));
}

#[test]
fn a_workflow_writes_lists_as_plain_arrays() {
    for (source, json) in [
        (
            "JSON({tags: Local.tags, sum: 1.50})",
            r#"{"sum":1.50,"tags":["red","green"]}"#,
        ),
        (
            "JSON(First(Local.orders))",
            r#"{"id":1,"note":"gift","total":9.5}"#,
        ),
    ] {
        assert_eq!(run(source), Ok(json.into()));
    }
}
