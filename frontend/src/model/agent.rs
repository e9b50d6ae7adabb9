//! The structured parts of an agent's file, as its form changes them. Each change keeps whatever
//! the form does not show.

use serde_json::{Map, Value, json};

/// The text of a change. An empty list or map removes the field.
pub fn change_text(data: &Value) -> String {
    if data.is_null() || *data == json!({}) || *data == json!([]) {
        String::new()
    } else {
        data.to_string()
    }
}

/// The key under which the file has an option, which it may spell in several ways.
pub fn option_key(options: &Value, spellings: &[&str]) -> String {
    let is_it = |key: &&String| {
        spellings
            .iter()
            .any(|spelling| key.replace(['_', '-'], "").eq_ignore_ascii_case(spelling))
    };
    options
        .as_object()
        .and_then(|options| options.keys().find(is_it))
        .map_or(spellings[0], String::as_str)
        .to_owned()
}

/// Empty text removes the key, and a number is stored as one.
pub fn set_key(map: &mut Value, key: &str, text: &str) {
    let mut entries = map.as_object().cloned().unwrap_or_default();
    match serde_json::from_str::<serde_json::Number>(text) {
        _ if text.is_empty() => entries.shift_remove(key),
        Ok(number) => entries.insert(key.to_owned(), number.into()),
        Err(_) => entries.insert(key.to_owned(), text.into()),
    };
    *map = entries.into();
}

/// The name and the particulars of each field of a structured reply.
pub fn reply_fields(schema: &Value) -> Vec<(String, Value)> {
    let full = |particulars: &Value| {
        if particulars.is_object() {
            particulars.clone()
        } else {
            json!({"type": particulars})
        }
    };
    match &schema["properties"] {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, particulars)| (name.clone(), full(particulars)))
            .collect(),
        Value::Array(fields) => fields
            .iter()
            .map(|field| (field["name"].as_str().unwrap_or("").to_owned(), full(field)))
            .collect(),
        _ => Vec::new(),
    }
}

/// The values that a field may have, as they are typed: with commas between them, or semicolons if
/// one holds a comma.
pub fn choices_text(field: &Value) -> String {
    let values = field["enum"].as_array().into_iter().flatten();
    let values: Vec<_> = values
        .map(|one| one.as_str().map_or(one.to_string(), str::to_owned))
        .collect();
    values.join(if values.iter().any(|one| one.contains(',')) {
        "; "
    } else {
        ", "
    })
}

pub fn set_choices(field: &mut Value, text: &str) {
    let is_number = ["number", "integer"]
        .iter()
        .any(|kind| field["type"] == *kind);
    let value = |one: &str| {
        one.parse()
            .ok()
            .filter(|_| is_number)
            .map_or(one.into(), Value::Number)
    };
    let typed = text
        .split(if text.contains(';') { ';' } else { ',' })
        .map(str::trim);
    let values: Vec<_> = typed.filter(|one| !one.is_empty()).map(value).collect();
    match values.is_empty() {
        true => set_key(field, "enum", ""),
        false => field["enum"] = values.into(),
    }
}

/// A field with no name is not written, and with no field there is no schema.
pub fn set_reply_fields(schema: &mut Value, mut fields: Vec<(String, Value)>) {
    fields.retain(|(name, _)| !name.is_empty());
    if fields.is_empty() {
        return *schema = Value::Null;
    }
    let named = |(name, mut field): (String, Value)| {
        set_key(&mut field, "name", &name);
        field
    };
    let properties: Value = if schema["properties"].is_array() {
        fields.into_iter().map(named).collect()
    } else {
        Map::from_iter(fields).into()
    };
    let mut keys = schema.as_object().cloned().unwrap_or_default();
    keys.insert("properties".to_owned(), properties);
    *schema = keys.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_keeps_its_spelling_and_its_neighbours() {
        let mut options = json!({"top_p": 1, "seed": 2});
        let key = option_key(&options, &["topP"]);
        set_key(&mut options, &key, "0.5");
        assert_eq!(options, json!({"top_p": 0.5, "seed": 2}));
    }

    #[test]
    fn choices_go_round() {
        for (kind, typed, values) in [
            ("string", "a, 1", json!(["a", "1"])),
            ("string", "a, b; c", json!(["a, b", "c"])),
            ("integer", "1, 2", json!([1, 2])),
            ("string", "", json!(null)),
        ] {
            let mut field = json!({"type": kind, "enum": ["old"]});
            set_choices(&mut field, typed);
            assert_eq!(
                (&field["enum"], choices_text(&field).as_str()),
                (&values, typed)
            );
        }
    }

    #[test]
    fn a_schema_keeps_its_shape() {
        let mut schema = json!({"strict": true, "properties": [{"name": "a", "enum": ["x"]}]});
        let renamed = reply_fields(&schema)
            .into_iter()
            .map(|(_, field)| ("b".to_owned(), field))
            .collect();
        set_reply_fields(&mut schema, renamed);
        assert_eq!(
            schema,
            json!({"strict": true, "properties": [{"name": "b", "enum": ["x"]}]})
        );
    }
}
