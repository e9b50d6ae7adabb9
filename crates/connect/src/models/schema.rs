//! JSON Schemas, in the forms that providers accept.

use serde_json::{Map, Value, json};

const ALTERNATIVES: [&str; 2] = ["anyOf", "oneOf"];
/// Keywords whose value is a map of schemas.
const NAMED_PARTS: [&str; 3] = ["properties", "$defs", "definitions"];
/// Keywords that say what shape a value has. The others narrow it, or only describe it.
const SHAPE: [&str; 12] = [
    "type",
    "description",
    "enum",
    "const",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
    "definitions",
];
/// Keywords that give shape, and that strict mode has no way to say.
const BEYOND_STRICT: [&str; 4] = ["allOf", "if", "patternProperties", "prefixItems"];

/// Whether any JSON object will do.
pub(super) fn is_any_object(schema: &Value) -> bool {
    let says_little = |keyword: &String| {
        ["type", "title", "description", "examples", "$schema"].contains(&keyword.as_str())
    };
    let mut keywords = schema.as_object().into_iter().flat_map(Map::keys);
    keywords.all(says_little)
}

fn may_be(schema: &Map<String, Value>, kind: &str) -> bool {
    match schema.get("type") {
        Some(Value::Array(kinds)) => kinds.iter().any(|other| other == kind),
        other => other.is_some_and(|other| other == kind),
    }
}

/// The schemas directly inside this one.
fn parts(schema: &mut Map<String, Value>) -> Vec<&mut Value> {
    let mut parts = Vec::new();
    for (keyword, value) in schema {
        match keyword.as_str() {
            "items" => parts.push(value),
            "anyOf" | "oneOf" | "allOf" => parts.extend(value.as_array_mut().into_iter().flatten()),
            keyword if NAMED_PARTS.contains(&keyword) => {
                parts.extend(value.as_object_mut().into_iter().flat_map(Map::values_mut));
            }
            _ => {}
        }
    }
    parts
}

/// The schema as strict mode wants it. Nothing if it leaves a value's shape open, as strict mode
/// would then keep the model from giving what the author allowed.
pub(super) fn strict(schema: &Value, keeps_constraints: bool) -> Option<Value> {
    let mut schema = schema.clone();
    close(&mut schema, keeps_constraints).map(|()| schema)
}

fn close(schema: &mut Value, keeps_constraints: bool) -> Option<()> {
    let schema = schema.as_object_mut()?;
    if let Some(alternatives) = schema.shift_remove("oneOf") {
        schema.entry("anyOf").or_insert(alternatives);
    }
    let has = |keywords: &[&str]| keywords.iter().any(|name| schema.contains_key(*name));
    let is_object = may_be(schema, "object") || has(&["properties"]);
    let is_open = has(&BEYOND_STRICT)
        || !has(&["type", "properties", "enum", "const", "anyOf", "$ref"])
        || may_be(schema, "array") && !has(&["items"])
        || is_object && !has(&["properties"])
        || schema
            .get("additionalProperties")
            .is_some_and(|more| more != false);
    if is_open {
        return None;
    }
    let is_reference = has(&["$ref"]);
    schema.retain(|keyword, _| match keyword.as_str() {
        "$ref" | "$defs" | "definitions" => true,
        "default" | "examples" | "not" => false,
        _ if is_reference => false,
        keyword => keeps_constraints || SHAPE.contains(&keyword),
    });
    for part in parts(schema) {
        close(part, keeps_constraints)?;
    }
    if is_object && !is_reference {
        // Every property is required, so an optional one becomes nullable.
        let required = schema.get("required").and_then(Value::as_array).cloned();
        let properties = schema.get_mut("properties")?.as_object_mut()?;
        for (name, property) in properties.iter_mut() {
            let is_required = required.iter().flatten().any(|other| other == name);
            if !is_required && !may_be(property.as_object()?, "null") {
                *property = json!({"anyOf": [property.take(), {"type": "null"}]});
            }
        }
        let names = properties.keys().cloned().collect();
        schema.insert("required".to_owned(), names);
        schema.insert("additionalProperties".to_owned(), false.into());
    }
    Some(())
}

/// OpenAI refuses an array with no `items`, though it means the same as one with any.
pub(super) fn with_items(schema: &mut Value) {
    if let Some(schema) = schema.as_object_mut() {
        if may_be(schema, "array") {
            schema.entry("items").or_insert(json!({}));
        }
        parts(schema).into_iter().for_each(with_items);
    }
}

/// A tool's schema as providers want it: a plain object with `properties`. Where that says less
/// than the tool's own schema, it is the tool that refuses a wrong call.
pub(super) fn parameters(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    let own = schema.get_mut("properties").and_then(Value::as_object_mut);
    let mut properties = own.map(std::mem::take).unwrap_or_default();
    for keyword in ALTERNATIVES.into_iter().chain(["allOf", "not"]) {
        let forms = schema.shift_remove(keyword).unwrap_or_default();
        let forms = forms.as_array().into_iter().flatten();
        for (name, property) in forms
            .filter_map(|form| form["properties"].as_object())
            .flatten()
        {
            let known = properties.entry(name).or_insert_with(|| property.clone());
            if known != property && keyword != "allOf" {
                *known = json!({"anyOf": [known.take(), property]});
            }
        }
    }
    schema.retain(|keyword, value| !value.is_null() || keyword == "default");
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    let mut schema = schema.into();
    with_items(&mut schema);
    schema
}
