//! Holds a reply to the schema that an agent's file gives, since some providers ignore it.

use serde_json::Value;

pub(crate) fn check(reply: &str, schema: &Value) -> Result<(), String> {
    fits(
        &baton_engine::json_in_reply(reply).ok_or("it holds no JSON")?,
        schema,
        "the reply",
    )
}

/// Covers the keywords that an `outputSchema` is turned into. A field too many does no harm.
fn fits(value: &Value, schema: &Value, place: &str) -> Result<(), String> {
    let wanted = schema["type"].as_str().unwrap_or("");
    let has_type = match wanted {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    };
    if !has_type {
        return Err(format!("{place} is not of the type {wanted}"));
    }
    if schema["enum"]
        .as_array()
        .is_some_and(|allowed| !allowed.contains(value))
    {
        return Err(format!("{place} is not one of {}", schema["enum"]));
    }
    for item in value.as_array().into_iter().flatten() {
        fits(item, &schema["items"], &format!("an item of {place}"))?;
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|other| other == name));
        match &value[name] {
            Value::Null if is_required => return Err(format!("`{name}` is missing")),
            Value::Null => {}
            field => fits(field, property, &format!("`{name}`"))?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn names_what_does_not_fit() {
        let schema = json!({"type": "object", "required": ["team"], "properties": {
            "team": {"type": "string", "enum": ["billing", "tech"]},
            "counts": {"type": "array", "items": {"type": "integer"}},
        }});
        let check = |reply| super::check(reply, &schema).err();
        assert_eq!(
            check(r#"Sure: {"team": "tech", "counts": null, "extra": 1}"#),
            None
        );
        assert_eq!(check("tech").unwrap(), "it holds no JSON");
        assert_eq!(check("{}").unwrap(), "`team` is missing");
        assert_eq!(
            check(r#"{"team": "x"}"#).unwrap(),
            r#"`team` is not one of ["billing","tech"]"#
        );
        assert_eq!(
            check(r#"{"team": "tech", "counts": [1.5]}"#).unwrap(),
            "an item of `counts` is not of the type integer"
        );
    }
}
