//! Parsed JSON, which takes the type that its context wants.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{MAX_VALUE_DEPTH, Name, SLOT_SIZE, Table, Value};
use crate::error::{ErrorKind, EvalError, Stop, fail};
use crate::eval::Budget;
use crate::number;

/// A JSON value other than `null`, which is Blank.
#[derive(Clone, Debug, PartialEq)]
pub struct Dynamic(Arc<Measured>);

#[derive(Debug, PartialEq)]
struct Measured {
    json: Json,
    size: usize,
    descendants: usize,
}

/// Children are `Value::Dynamic` or `Value::Blank`.
#[derive(Debug, PartialEq)]
pub(crate) enum Json {
    Boolean(bool),
    /// As written: only the context says whether it is a Decimal or a Float.
    Number(Arc<str>),
    Text(Arc<str>),
    Array(Vec<Value>),
    Object(Box<IndexMap<Name, Value>>),
}

impl Dynamic {
    pub(crate) fn value(json: Json) -> Value {
        let size = match &json {
            Json::Boolean(_) => 0,
            Json::Number(text) | Json::Text(text) => text.len(),
            Json::Array(items) => items.iter().map(|item| item.size() + SLOT_SIZE).sum(),
            Json::Object(fields) => fields.iter().map(|(name, v)| name.len() + v.size()).sum(),
        };
        let count = |child: &Value| match child {
            Value::Dynamic(child) => 1 + child.descendants(),
            _ => 1,
        };
        let descendants = match &json {
            Json::Array(items) => items.iter().map(count).sum(),
            Json::Object(fields) => fields.values().map(count).sum(),
            _ => 0,
        };
        Value::Dynamic(Self(Arc::new(Measured {
            json,
            size,
            descendants,
        })))
    }

    pub(crate) fn parse(text: &str, budget: &mut Budget) -> Result<Value, Stop> {
        budget.spend_on_scan(text.len())?;
        Self::from_raw(serde_json::from_str(text).map_err(invalid)?, 0, budget)
    }

    /// Goes down one level at a time, so that the budget is spent before the memory is.
    fn from_raw(raw: &RawValue, depth: usize, budget: &mut Budget) -> Result<Value, Stop> {
        let text = raw.get();
        budget.spend_on_rows(1)?;
        budget.spend_on_scan(text.len())?;
        if depth > MAX_VALUE_DEPTH {
            let message = format!("JSON is nested past the limit of {MAX_VALUE_DEPTH} levels");
            return Err(EvalError::new(message).into());
        }
        Ok(Self::value(match text.as_bytes().first() {
            Some(b'n') | None => return Ok(Value::Blank),
            Some(b't') => Json::Boolean(true),
            Some(b'f') => Json::Boolean(false),
            Some(b'"') => Json::Text(serde_json::from_str(text).map_err(invalid)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
                let items = items
                    .iter()
                    .map(|item| Self::from_raw(item, depth + 1, budget));
                Json::Array(items.collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let fields: IndexMap<Name, &RawValue> =
                    serde_json::from_str(text).map_err(invalid)?;
                budget.spend_on_rows(1)?;
                let fields = fields
                    .into_iter()
                    .map(|(name, field)| Ok((name, Self::from_raw(field, depth + 1, budget)?)));
                Json::Object(Box::new(fields.collect::<Result<_, Stop>>()?))
            }
            Some(_) => Json::Number(text.into()),
        }))
    }

    pub(crate) fn json(&self) -> &Json {
        &self.0.json
    }

    pub(super) fn size(&self) -> usize {
        self.0.size
    }

    /// How many items and fields there are, at every level.
    pub(super) fn descendants(&self) -> usize {
        self.0.descendants
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self.json(), Json::Object(_))
    }

    pub(crate) fn field(&self, name: &str) -> Option<Value> {
        match self.json() {
            Json::Object(fields) => fields.get(name).cloned(),
            _ => None,
        }
    }

    pub(crate) fn items(&self) -> Result<&[Value], Stop> {
        match self.json() {
            Json::Array(items) => Ok(items),
            _ => Err(fail(
                ErrorKind::InvalidArgument,
                format!("expected a JSON array, found {}", self.description()),
            )),
        }
    }

    pub(crate) fn description(&self) -> &'static str {
        match self.json() {
            Json::Boolean(_) => "a JSON Boolean",
            Json::Number(_) => "a JSON number",
            Json::Text(_) => "a JSON string",
            Json::Array(_) => "a JSON array",
            Json::Object(_) => "a JSON object",
        }
    }

    /// What [`Value::from_json`] would make of the same JSON.
    pub(crate) fn to_plain(&self) -> Value {
        let plain = |child: &Value| match child {
            Value::Dynamic(dynamic) => dynamic.to_plain(),
            _ => Value::Blank,
        };
        match self.json() {
            Json::Boolean(flag) => Value::Boolean(*flag),
            Json::Number(text) => number::from_json(text),
            Json::Text(text) => Value::Text(text.clone()),
            Json::Array(items) => Table::of_items(items.iter().map(plain).collect()).into(),
            Json::Object(fields) => Value::Record(
                fields
                    .iter()
                    .map(|(name, v)| (name.clone(), plain(v)))
                    .collect(),
            ),
        }
    }
}

fn invalid(error: serde_json::Error) -> Stop {
    fail(
        ErrorKind::InvalidJSON,
        format!("the text is not JSON: {error}"),
    )
}
