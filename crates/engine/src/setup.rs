//! What a run starts with. It is stored with the run, and never changes.

use std::sync::Arc;

use baton_api::{InputField, InputType};
use baton_fx::{File, Message, Record, Value};
use baton_lang::ValueType;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::Trigger;
use crate::convert::{brief, convert, same};
use crate::entity::chosen;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub message: Arc<str>,
    /// The attachments of the message.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// As [`resolve_inputs`] gives them.
    pub inputs: Record,
    /// A chat's earlier turns.
    pub history: Vec<Message>,
    pub global: Record,
    pub env: Record,
    /// The operator's step cap, if one is set. A workflow can only lower it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u64>,
    /// Ids and random numbers are derived from this.
    pub seed: u64,
    /// Whether to record notes for the steps' logs.
    pub detail: bool,
    #[serde(rename = "rehearsal", skip_serializing_if = "Option::is_none")]
    pub debug: Option<crate::DebugOptions>,
    /// The IANA name of the zone that its dates and times are in. Absent means UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// Who started it, if that was somebody with an account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<User>,
    /// Its id on a server. Without one, an id is made of the seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_url: Option<String>,
    #[serde(skip_serializing_if = "Trigger::is_job")]
    pub trigger: Trigger,
}

/// What `System.User` holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct User {
    pub id: Option<String>,
    pub email: Option<String>,
    pub name: Option<String>,
    pub groups: Vec<String>,
}

impl Setup {
    /// The files that its starter gave it.
    pub fn own_files(&self) -> Vec<File> {
        let mut files = self.files.clone();
        let among_inputs = File::all_in(&self.inputs.clone().into());
        files.extend((among_inputs.into_iter()).filter(|file| !self.files.contains(file)));
        files
    }

    /// Those, and the ones that it knows of from its trigger and its chat.
    pub fn all_files(&self) -> Vec<File> {
        let mut files = self.own_files();
        files.extend(File::all_in(&self.trigger.body));
        files.extend(File::all_in(&self.global.clone().into()));
        files.extend(self.history.iter().flat_map(|said| said.files.clone()));
        files
    }

    /// Whether the file came only with an earlier turn of its chat.
    pub fn had_earlier(&self, file: &File) -> bool {
        !self.files.contains(file) && self.history.iter().any(|said| said.files.contains(file))
    }

    /// A name is checked when its run starts, and the zone database never drops one.
    pub fn zone(&self) -> TimeZone {
        let zone = self.time_zone.as_deref().and_then(baton_fx::time_zone);
        zone.unwrap_or(TimeZone::UTC)
    }

    /// A time in milliseconds, as the clocks in its zone show it.
    pub fn time_in_words(&self, time: i64) -> String {
        let time = jiff::Timestamp::from_millisecond(time).unwrap_or(jiff::Timestamp::MAX);
        time.to_zoned_datetime(self.zone())
            .strftime("%F %T %Z")
            .to_string()
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum InputError {
    #[error("the input `{0}` is required")]
    Missing(String),
    #[error("the input `{0}` is required; attach a file")]
    MissingFile(String),
    #[error("the input `{0}` is not valid: {1}")]
    Invalid(String, String),
    #[error("the input `{0}` must be a whole number, not {1}")]
    NotWhole(String, String),
    #[error("the input `{0}` must be one of: {allowed}", allowed = .1.join(", "))]
    NotAllowed(String, Vec<String>),
    #[error("the inputs are refused: {0}")]
    PastLimit(baton_fx::EvalError),
}

/// `Workflow.Inputs` for a run, or each reason to refuse to start it.
pub fn resolve_inputs(
    declared: &[InputField],
    message: &str,
    named: Record,
    zone: &TimeZone,
) -> Result<Record, Vec<InputError>> {
    resolve_inputs_with_files(declared, (message, &[]), named, zone)
}

/// A message's attachments fill the file inputs that are not given by name, in order.
pub fn resolve_inputs_with_files(
    declared: &[InputField],
    (message, files): (&str, &[File]),
    named: Record,
    zone: &TimeZone,
) -> Result<Record, Vec<InputError>> {
    let of_files = (declared.iter()).filter(|field| field.value_type == InputType::File);
    let of_files: Vec<_> = of_files.collect();
    let is_file_input = |name: &str| of_files.iter().any(|field| field.name == name);
    let mut inputs = match named.iter().all(|(name, _)| is_file_input(name)) {
        true => inputs_in_message(declared, message),
        false => Record::new(),
    };
    for (name, value) in named.iter() {
        inputs.set(name.clone(), value.clone());
    }
    let unnamed = of_files
        .iter()
        .filter(|field| named.get(&field.name).is_none());
    for (field, file) in unnamed.zip(files) {
        inputs.set(field.name.as_str().into(), file.to_value());
    }
    if inputs.get("input").is_none()
        && !(message.is_empty() && declared.iter().any(|field| field.name == "input"))
    {
        inputs.set("input".into(), message.into());
    }
    let mut refusals = Vec::new();
    for field in declared {
        let given = inputs
            .get(&field.name)
            .filter(|value| !is_missing(value, field))
            .cloned();
        match resolve(
            field,
            given.or_else(|| field.default.as_ref().map(Value::from_json)),
            zone,
        ) {
            Ok(value) => inputs.set(field.name.as_str().into(), value),
            Err(refusal) => refusals.push(refusal),
        }
    }
    refusals.extend(
        Value::from(inputs.clone())
            .check_limits()
            .err()
            .map(InputError::PastLimit),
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
    InputField::filled_by_message(declared)
        .filter(|_| !message.is_empty())
        .map(|field| (field.name.as_str().into(), message.into()))
        .into_iter()
        .collect()
}

/// A form sends empty text for a field that was left alone.
fn is_missing(value: &Value, field: &InputField) -> bool {
    let is_empty = value.as_text().is_some_and(|text| text.trim().is_empty());
    value.is_blank() || is_empty && field.value_type != InputType::String
}

fn resolve(field: &InputField, value: Option<Value>, zone: &TimeZone) -> Result<Value, InputError> {
    let name = || field.name.clone();
    let Some(value) = value else {
        return match field.value_type {
            _ if !field.required => Ok(Value::Blank),
            InputType::File => Err(InputError::MissingFile(name())),
            _ => Err(InputError::Missing(name())),
        };
    };
    let into = match field.value_type {
        InputType::String => ValueType::Text,
        InputType::Integer | InputType::Number => ValueType::Number,
        InputType::Boolean => ValueType::Boolean,
        InputType::Array => ValueType::Table(None),
        InputType::Object => ValueType::Record(None),
        InputType::File => {
            let refusal = || {
                let reason = match value.field("upload") {
                    Ok(Value::Text(id)) => format!("`{id:.60}` is not the id of an upload"),
                    _ => format!("it must be a file, not {}", brief(&value)),
                };
                InputError::Invalid(name(), reason)
            };
            return Ok(File::from_value(&value).ok_or_else(refusal)?.to_value());
        }
    };
    let mut value = convert(value, &into, zone)
        .map_err(|reason| InputError::Invalid(name(), reason.message))?;
    if field.value_type == InputType::Integer {
        value = match value {
            Value::Decimal(number) if number.is_integer() => number.normalize().into(),
            Value::Float(number) if number.fract() == 0.0 => value,
            _ => return Err(InputError::NotWhole(name(), value.render())),
        };
    }
    if field.choices.is_empty() {
        return Ok(value);
    }
    let allowed: Vec<Value> = field
        .choices
        .iter()
        .filter_map(|choice| convert(Value::from_json(choice), &into, zone).ok())
        .collect();
    let spellings: Vec<_> = allowed
        .iter()
        .filter_map(|choice| Some((choice.as_text()?, choice)))
        .collect();
    let choice = match value.as_text() {
        Some(text) => chosen(&spellings, text),
        None => allowed.iter().find(|choice| same(choice, &value)),
    };
    choice.cloned().ok_or_else(|| {
        let choices: Vec<String> = allowed.iter().map(Value::render).collect();
        InputError::NotAllowed(name(), choices)
    })
}
