//! Between a workflow's declared inputs and the text in a form.

use baton_api::{InputField, InputType};
use serde_json::Value;

use super::format::plain;

/// What the field's control holds at first.
pub fn initial_text(field: &InputField) -> String {
    field
        .default
        .as_ref()
        .filter(|value| !value.is_null())
        .map(plain)
        .unwrap_or_default()
}

/// The values to pick from, unless any text will do.
pub fn options(field: &InputField) -> Vec<String> {
    match field.value_type {
        InputType::Boolean if field.choices.is_empty() => {
            vec!["true".to_owned(), "false".to_owned()]
        }
        _ => field.choices.iter().map(plain).collect(),
    }
}

/// The input that a plain message fills: the only one, or else the first without a default.
pub fn filled_by_message(fields: &[InputField]) -> Option<&InputField> {
    let fields: Vec<_> = fields
        .iter()
        .filter(|field| field.value_type != InputType::File)
        .collect();
    match fields[..] {
        [only] => Some(only),
        _ => fields.into_iter().find(|field| field.default.is_none()),
    }
}

/// Why a control's text is no value for its input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InputError {
    Missing,
    /// It had its default, and cannot be empty.
    Emptied,
    NotOfType(InputType),
}

impl InputError {
    pub fn advice(self) -> &'static str {
        match self {
            Self::Missing => "This is required.",
            Self::Emptied => "Enter a value. This cannot be left empty.",
            Self::NotOfType(InputType::String) => "Enter some text.",
            Self::NotOfType(InputType::Integer) => "Enter a whole number.",
            Self::NotOfType(InputType::Number) => "Enter a number, such as 12.5.",
            Self::NotOfType(InputType::Boolean) => "Choose true or false.",
            Self::NotOfType(InputType::Array) => "Enter a JSON list, such as [1, 2].",
            Self::NotOfType(InputType::File) => "This file has not been uploaded yet.",
            Self::NotOfType(InputType::Object) => "Enter a JSON object, such as {\"a\": 1}.",
        }
    }
}

/// What a file's control holds: the id of its upload, which is empty until that is done, and its name.
pub fn file_text(upload: &str, name: &str) -> String {
    format!("{upload}/{name}")
}

pub fn upload_in(text: &str) -> Option<&str> {
    let (upload, _) = text.split_once('/')?;
    Some(upload).filter(|upload| !upload.is_empty())
}

/// What the control shows is what the run gets: one that was emptied does not stand for its default.
pub fn parse(field: &InputField, text: &str) -> Result<Option<Value>, InputError> {
    if text.trim().is_empty() {
        let is_free_text = field.value_type == InputType::String && field.choices.is_empty();
        return match initial_text(field).trim().is_empty() {
            true if field.required && field.default.is_none() => Err(InputError::Missing),
            true => Ok(None),
            false if is_free_text && !field.required => Ok(Some("".into())),
            false => Err(InputError::Emptied),
        };
    }
    let fits: fn(&Value) -> bool = match field.value_type {
        InputType::String => return Ok(Some(text.into())),
        InputType::Integer => Value::is_i64,
        InputType::Number => Value::is_number,
        InputType::Boolean => Value::is_boolean,
        InputType::Array => Value::is_array,
        InputType::Object => Value::is_object,
        InputType::File => {
            return upload_in(text)
                .map(|id| Some(serde_json::json!({"upload": id})))
                .ok_or(InputError::NotOfType(InputType::File));
        }
    };
    serde_json::from_str(text)
        .ok()
        .filter(fits)
        .map(Some)
        .ok_or(InputError::NotOfType(field.value_type))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn field(value_type: InputType) -> InputField {
        InputField {
            secret: false,
            name: "x".to_owned(),
            value_type,
            description: String::new(),
            default: None,
            required: false,
            choices: Vec::new(),
        }
    }

    #[test]
    fn text_becomes_the_declared_type_or_a_problem() {
        use InputType::*;
        for (value_type, text, expected) in [
            (String, "12", Some(json!("12"))),
            (Integer, " 12 ", Some(json!(12))),
            (Integer, "1.5", None),
            (Number, "1.5", Some(json!(1.5))),
            (Boolean, "false", Some(json!(false))),
            (Array, "{}", None),
            (Object, "{\"a\":1}", Some(json!({"a": 1}))),
        ] {
            assert_eq!(
                parse(&field(value_type), text).ok(),
                expected.map(Some),
                "{text}"
            );
        }
    }

    #[test]
    fn a_message_passes_over_inputs_that_have_a_default() {
        let optional = InputField {
            default: Some(json!(1)),
            ..field(InputType::Integer)
        };
        let fields = [optional, field(InputType::String)];
        assert_eq!(filled_by_message(&fields), Some(&fields[1]));
        assert_eq!(filled_by_message(&fields[..1]), Some(&fields[0]));
    }

    #[test]
    fn an_empty_control_never_stands_for_a_default() {
        let mut field = field(InputType::Array);
        assert_eq!(parse(&field, " "), Ok(None));
        field.required = true;
        assert!(parse(&field, "").is_err());
        field.default = Some(json!([1]));
        assert_eq!(
            (parse(&field, ""), initial_text(&field)),
            (Err(InputError::Emptied), "[1]".to_owned())
        );
        (field.value_type, field.required) = (InputType::String, false);
        assert_eq!(parse(&field, ""), Ok(Some(json!(""))));
    }
}
