//! A command that sends a webhook a delivery.

use baton_api::{InputField, InputType};
use serde_json::{Map, Value, json};

/// Inside single quotes, a shell takes nothing for its own.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub(super) fn sample(input: &InputField) -> Value {
    let given = (input.default.as_ref().filter(|_| !input.secret)).or(input.choices.first());
    given.cloned().unwrap_or(match input.value_type {
        InputType::String => json!("text"),
        InputType::Integer | InputType::Number => json!(1),
        InputType::Boolean => json!(true),
        InputType::Array => json!([]),
        InputType::Object => json!({}),
        InputType::File => json!({"upload": "ID"}),
    })
}

/// Without a secret, it takes one from the shell's `SECRET`.
pub fn delivery(url: &str, secret: Option<&str>, inputs: &[InputField]) -> String {
    let fields: Map<_, _> = inputs
        .iter()
        .map(|own| (own.name.clone(), sample(own)))
        .collect();
    let body = match fields.is_empty() {
        true => json!({"message": "Hello"}),
        false => fields.into(),
    };
    format!(
        "curl {} \\\n  -H \"Authorization: Bearer {}\" \\\n  -H 'Content-Type: application/json' \\\n  -d {}",
        quoted(url),
        secret.unwrap_or("$SECRET"),
        quoted(&body.to_string())
    )
}

#[test]
fn what_a_file_says_stays_text_in_the_command() {
    let input = json!({"name": "it's", "type": "string", "description": "", "default": "$(date)", "required": false, "choices": []});
    let line = delivery(
        "http://host/hooks/a",
        None,
        &[serde_json::from_value(input).unwrap()],
    );
    assert!(line.ends_with(r#"-d '{"it'\''s":"$(date)"}'"#), "{line}");
}
