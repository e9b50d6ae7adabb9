//! What a run starts with. It is stored with the run, and never changes.

use std::sync::Arc;

use baton_api::{InputField, InputType};
use baton_fx::{Message, Record, Value};
use baton_lang::ValueType;
use serde::{Deserialize, Serialize};

use crate::convert::{convert, same};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub message: Arc<str>,
    /// As [`resolve_inputs`] gives them.
    pub inputs: Record,
    /// A chat's earlier turns.
    pub history: Vec<Message>,
    pub global: Record,
    pub env: Record,
    /// The operator's step cap. A smaller `maxTurns` applies as well.
    pub max_steps: u64,
    /// Ids and random numbers are derived from this.
    pub seed: u64,
    /// Whether to record notes for the steps' logs.
    pub detail: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehearsal: Option<crate::Rehearsal>,
}

/// `Workflow.Inputs` for a run, or each reason to refuse to start it.
pub fn resolve_inputs(
    declared: &[InputField],
    message: &str,
    named: Record,
) -> Result<Record, Vec<String>> {
    let mut inputs = if named.is_empty() {
        inputs_in_message(declared, message)
    } else {
        named
    };
    if inputs.get("input").is_none()
        && !(message.is_empty() && declared.iter().any(|field| field.name == "input"))
    {
        inputs.set("input".into(), message.into());
    }
    let mut refusals = Vec::new();
    for field in declared {
        let given = inputs
            .get(&field.name)
            .filter(|value| !value.is_blank())
            .cloned();
        match resolve(
            field,
            given.or_else(|| field.default.as_ref().map(Value::from_json)),
        ) {
            Ok(value) => inputs.set(field.name.as_str().into(), value),
            Err(reason) => refusals.push(format!("the input `{}` {reason}", field.name)),
        }
    }
    refusals.extend(
        Value::from(inputs.clone())
            .check_limits()
            .err()
            .map(|error| format!("the inputs are refused: {error}")),
    );
    if refusals.is_empty() {
        Ok(inputs)
    } else {
        Err(refusals)
    }
}

fn inputs_in_message(declared: &[InputField], message: &str) -> Record {
    if let Ok(json @ serde_json::Value::Object(_)) = serde_json::from_str(message)
        && let Value::Record(inputs) = Value::from_json(&json)
    {
        return inputs;
    }
    let only = declared.first().filter(|_| declared.len() == 1);
    let filled = declared
        .iter()
        .find(|field| field.default.is_none())
        .or(only)
        .filter(|_| !message.is_empty());
    filled
        .map(|field| (field.name.as_str().into(), message.into()))
        .into_iter()
        .collect()
}

fn resolve(field: &InputField, value: Option<Value>) -> Result<Value, String> {
    let Some(value) = value else {
        return if field.required {
            Err("is required".to_owned())
        } else {
            Ok(Value::Blank)
        };
    };
    let into = match field.value_type {
        InputType::String => ValueType::Text,
        InputType::Integer | InputType::Number => ValueType::Number,
        InputType::Boolean => ValueType::Boolean,
        InputType::Array => ValueType::Table(None),
        InputType::Object => ValueType::Record(None),
    };
    let value = convert(value, &into).map_err(|reason| format!("is not valid: {reason}"))?;
    if field.value_type == InputType::Integer
        && value.as_f64().is_some_and(|number| number.fract() != 0.0)
    {
        return Err(format!("must be a whole number, not {}", value.render()));
    }
    let allowed = || {
        field
            .choices
            .iter()
            .filter_map(|choice| convert(Value::from_json(choice), &into).ok())
    };
    if !field.choices.is_empty() && !allowed().any(|choice| same(&choice, &value)) {
        let choices: Vec<String> = allowed().map(|choice| choice.render()).collect();
        return Err(format!("must be one of: {}", choices.join(", ")));
    }
    Ok(value)
}
