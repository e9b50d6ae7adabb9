use serde_json::json;

use crate::*;

fn resolve(declared: &str, message: &str) -> Result<serde_json::Value, Vec<String>> {
    let plan = plan(
        &format!("inputs: {declared}\nactions: [{{kind: Join}}]"),
        &[],
    );
    resolve_inputs(
        &plan.root().inputs,
        message,
        Default::default(),
        &jiff::tz::TimeZone::UTC,
    )
    .map(|inputs| baton_fx::Value::from(inputs).to_json())
    .map_err(|reasons| reasons.iter().map(ToString::to_string).collect())
}

#[test]
fn inputs_come_from_the_message_the_caller_and_the_defaults() {
    let declared = "{tone: {default: dry, enum: [dry, warm]}, count: {type: int, required: true}}";
    assert_eq!(
        resolve(declared, "3"),
        Ok(json!({"count": 3, "input": "3", "tone": "dry"}))
    );
    for missing in ["", r#"{"count": ""}"#] {
        assert_eq!(
            resolve(declared, missing).unwrap_err(),
            ["the input `count` is required"]
        );
    }
    assert_eq!(
        resolve(declared, r#"{"count": 1.5, "tone": "cold"}"#).unwrap_err(),
        [
            "the input `tone` must be one of: dry, warm",
            "the input `count` must be a whole number, not 1.5"
        ]
    );
}

#[test]
fn an_input_is_read_as_it_was_meant() {
    for (declared, given, stored) in [
        ("{type: number}", r#""2,5""#, "2.5"),
        (
            "{type: number}",
            "0.12345678901234567891",
            "0.12345678901234567891",
        ),
        ("{type: integer}", "2.0", "2"),
        ("{type: string}", "1.10", r#""1.10""#),
        ("{type: integer, default: 4}", r#"" ""#, "4"),
        ("{type: boolean}", r#""""#, "null"),
        ("{default: some}", r#""""#, r#""""#),
        ("{enum: [Été, Hiver]}", r#"" éTÉ""#, r#""Été""#),
    ] {
        let inputs = resolve(
            &format!("{{v: {declared}}}"),
            &format!(r#"{{"v": {given}}}"#),
        );
        assert_eq!(inputs.unwrap()["v"].to_string(), stored, "{declared}");
    }
    assert!(resolve("{v: integer}", "10000000000000000000.5").is_err());
}

#[test]
fn an_invoked_workflow_takes_no_input_from_the_chat() {
    let inner = "inputs: {topic: string}\nactions: [{kind: SendActivity, activity: '[{inputs.topic}|{inputs.input}]'}]";
    let outer = "actions: [{kind: InvokeWorkflow, workflow: inner}, {kind: InvokeWorkflow, workflow: inner, inputs: {topic: tax}}]";
    let play = Play::new(plan(outer, &[("inner", inner)]), true);
    assert_eq!(play.messages(), ["[|]", "[tax|]"]);
}
