//! Values to and from the JSON that workflows exchange with the outside.

use rust_decimal::prelude::ToPrimitive;
use serde_json::Value as Json;

use super::{Table, Value};
use crate::number;

impl Value {
    /// An array of objects becomes a table; any other array, a table with one column, `Value`.
    pub fn from_json(json: &Json) -> Value {
        match json {
            Json::Null => Self::Blank,
            Json::Bool(flag) => Self::Boolean(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(whole) => whole.into(),
                None => number::from_json(&number.to_string()),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => {
                Table::of_items(items.iter().map(Self::from_json).collect()).into()
            }
            Json::Object(fields) => Self::Record(
                fields
                    .iter()
                    .map(|(name, field)| (name.as_str().into(), Self::from_json(field)))
                    .collect(),
            ),
        }
    }

    /// A table with only a `Value` column becomes a plain array. Dates are ISO 8601.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Blank | Self::Error(_) => Json::Null,
            Self::Boolean(flag) => Json::Bool(*flag),
            Self::Decimal(decimal) if decimal.is_integer() => (decimal.to_i64().map(Json::from))
                .or_else(|| decimal.to_u64().map(Json::from))
                .unwrap_or_else(|| number::to_float(*decimal).into()),
            Self::Decimal(decimal) => number::to_float(*decimal).into(),
            Self::Float(float) if float.fract() == 0.0 && float.abs() < 1e15 => {
                (*float as i64).into()
            }
            Self::Float(float) => (*float).into(),
            Self::DateTime(instant) => instant.to_string().into(),
            Self::Time(time) => time.to_string().into(),
            Self::Record(record) => Json::Object(
                record
                    .iter()
                    .map(|(name, value)| (name.to_string(), value.to_json()))
                    .collect(),
            ),
            Self::Table(table) => {
                let items = table.rows().iter().map(|row| match row {
                    Self::Blank => Some(row),
                    _ => Table::lone_value(row),
                });
                match items.collect::<Option<Vec<_>>>() {
                    Some(items) => items.into_iter().map(Self::to_json).collect(),
                    None => table.rows().iter().map(Self::to_json).collect(),
                }
            }
            Self::Dynamic(dynamic) => dynamic.to_plain().to_json(),
            other => other.render().into(),
        }
    }
}
