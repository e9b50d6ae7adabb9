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
    let mut parts = vec![
        format!("curl {}", quoted(url)),
        format!(
            "-H \"Authorization: Bearer {}\"",
            secret.unwrap_or("$SECRET")
        ),
    ];
    if inputs.iter().any(|own| own.value_type == InputType::File) {
        parts.extend(inputs.iter().map(form_field));
    } else {
        let fields: Map<_, _> = inputs
            .iter()
            .map(|own| (own.name.clone(), sample(own)))
            .collect();
        let body = match fields.is_empty() {
            true => json!({"message": "Hello"}),
            false => fields.into(),
        };
        parts.push("-H 'Content-Type: application/json'".to_owned());
        parts.push(format!("-d {}", quoted(&body.to_string())));
    }
    parts.join(" \\\n  ")
}

fn form_field(input: &InputField) -> String {
    // curl takes all that follows the first `=` for the value, which may name a file to send.
    let name = input.name.replace('=', "%3D");
    let (option, value) = match sample(input) {
        _ if input.value_type == InputType::File => ("-F", "@your-file.pdf".to_owned()),
        Value::String(text) => ("--form-string", text),
        other => ("--form-string", other.to_string()),
    };
    format!("{option} {}", quoted(&format!("{name}={value}")))
}

#[test]
fn a_file_goes_in_a_form_and_no_text_is_taken_for_one() {
    let input = |name, kind, default| {
        let input = json!({"name": name, "type": kind, "description": "", "default": default, "required": false, "choices": []});
        serde_json::from_value(input).unwrap()
    };
    let inputs = [
        input("a=@b;c", "file", None),
        input("note", "string", Some("@home")),
    ];
    let line = delivery("http://host/hooks/a", None, &inputs);
    let parts: Vec<_> = line.split(" \\\n  ").skip(2).collect();
    assert_eq!(
        parts,
        ["-F 'a%3D@b;c=@your-file.pdf'", "--form-string 'note=@home'"]
    );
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
