//! Holds a reply to the schema that an agent's file gives, since some providers ignore it.

use baton_lang::OutputSchema;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum SchemaError {
    #[error("the outputSchema is not valid: {0}")]
    Invalid(String),
    #[error("it holds no JSON")]
    NoJson,
    #[error("{0}")]
    Unfit(String),
}

/// Fails for a schema that is not valid, or that refers to one outside its file.
pub(crate) fn compile(schema: &Value) -> Result<Validator, SchemaError> {
    let options = jsonschema::options().should_validate_formats(true);
    options
        .build(schema)
        .map_err(|error| SchemaError::Invalid(error.to_string()))
}

pub(crate) fn check(reply: &str, output: &OutputSchema) -> Result<(), SchemaError> {
    let validator = compile(&output.schema)?;
    let mut reply = baton_engine::json_in_reply(reply).ok_or(SchemaError::NoJson)?;
    // Models write null for a field that they leave out, and strict mode makes them.
    let nulls: Vec<String> = validator
        .iter_errors(&reply)
        .filter(|error| error.instance().is_null())
        .map(|error| error.instance_path().to_string())
        .collect();
    for (owner, name) in nulls.iter().filter_map(|path| path.rsplit_once('/')) {
        let fields = reply.pointer_mut(owner).and_then(Value::as_object_mut);
        fields.map(|fields| fields.swap_remove(&unescaped(name)));
    }
    let is_extra = |error: &ValidationError| {
        matches!(
            error.kind(),
            ValidationErrorKind::AdditionalProperties { .. }
        )
    };
    let mut errors = validator.iter_errors(&reply);
    errors
        .find(|error| output.is_closed || !is_extra(error))
        .map_or(Ok(()), |error| Err(SchemaError::Unfit(explain(&error))))
}

/// One name of a JSON pointer.
fn unescaped(name: &str) -> String {
    name.replace("~1", "/").replace("~0", "~")
}

/// It names the field and not its value, which may be long.
fn explain(error: &ValidationError) -> String {
    let path = error.instance_path().to_string();
    let mut names: Vec<String> = path.split('/').skip(1).map(unescaped).collect();
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            names.extend(property.as_str().map(str::to_owned));
            format!("`{}` is missing", names.join("."))
        }
        _ if names.is_empty() => error.masked_with("the reply").to_string(),
        _ => error
            .masked_with(format!("`{}`", names.join(".")))
            .to_string(),
    }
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
        let output = super::OutputSchema {
            schema,
            strict: false,
            is_closed: false,
        };
        let check = |reply| {
            super::check(reply, &output)
                .err()
                .map(|fault| fault.to_string())
        };
        assert_eq!(
            check(r#"Sure: {"team": "tech", "counts": null, "extra": 1}"#),
            None
        );
        assert_eq!(check("tech").unwrap(), "it holds no JSON");
        assert_eq!(check("{}").unwrap(), "`team` is missing");
        assert_eq!(
            check(r#"{"team": "x"}"#).unwrap(),
            r#"`team` is not one of "billing" or "tech""#
        );
        assert_eq!(
            check(r#"{"team": "tech", "counts": [1.5]}"#).unwrap(),
            r#"`counts.0` is not of type "integer""#
        );
        assert_eq!(check(r#"{"team": null}"#).unwrap(), "`team` is missing");
    }

    #[test]
    fn a_field_too_many_counts_only_if_the_file_forbids_it() {
        let fits = |more: &str| {
            let source =
                format!("instructions: Go.\noutputSchema: {{properties: {{a: string}}{more}}}");
            let document = crate::read_document("a", &source, &Default::default());
            super::check(
                r#"{"b": 1}"#,
                document.agent().unwrap().output.as_ref().unwrap(),
            )
            .is_ok()
        };
        assert!(fits("") && !fits(", additionalProperties: false"));
    }

    #[test]
    fn every_constraint_of_a_file_holds() {
        let source = "instructions: Sort.
outputSchema:
  properties:
    score: {type: integer, minimum: 1, maximum: 5}
    code: {pattern: '^[A-Z]{2}$'}
    zip: {type: string, enum: [0150, 1.10]}
    due: {type: [string, null], format: date, required: true}
    tags: {items: {minLength: 2}, maxItems: 1}
    who: {anyOf: [{$ref: '#/$defs/person'}, {type: null}]}
  $defs:
    person: {type: object, required: [name]}";
        let document = crate::read_document("a", source, &Default::default());
        let schema = document.agent().unwrap().output.as_ref().unwrap();
        let check = |fields| super::check(&format!(r#"{{"due": null, {fields}}}"#), schema);
        let right =
            r#""score": 5, "code": "NO", "zip": "0150", "tags": ["ab"], "who": {"name": 1}"#;
        assert_eq!(check(right), Ok(()));
        for wrong in [
            r#""score": 0"#,
            r#""code": "no""#,
            r#""zip": "150""#,
            r#""due": "soon""#,
            r#""tags": ["a"]"#,
            r#""tags": ["ab", "cd"]"#,
            r#""who": {}"#,
        ] {
            let name = wrong.split('"').nth(1).unwrap();
            assert!(
                check(wrong).is_err_and(|fault| fault.to_string().contains(name)),
                "{wrong}"
            );
        }
    }
}
