//! Values to and from the JSON that workflows exchange with the outside.
//!
//! `serde_json` is built with `arbitrary_precision`, so its numbers are their digits. The price is
//! that an `f64` field cannot be read inside an untagged, flattened or internally tagged type, and
//! that no other format can serialize them.

use serde_json::Value as Json;

use super::{Table, Value};
use crate::number;

impl Value {
    /// An array of objects becomes a table; any other array, a table with one column, `Value`.
    pub fn from_json(json: &Json) -> Value {
        match json {
            Json::Null => Self::Blank,
            Json::Bool(flag) => Self::Boolean(*flag),
            Json::Number(number) => number::from_json(number.as_str()),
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
            Self::Decimal(_) => self.render().parse().map_or(Json::Null, Json::Number),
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
            Self::Table(table) if table.is_list() => {
                let items = table.rows().iter().map(Table::item_of);
                items.map(|item| item.to_json()).collect()
            }
            Self::Table(table) => table.rows().iter().map(Self::to_json).collect(),
            Self::Dynamic(dynamic) => dynamic.to_plain().to_json(),
            other => other.render().into(),
        }
    }
}
