//! The lossless form in which values are stored.
//!
//! Blank, Booleans, text and whole Decimals are themselves. A table is an array of its rows and a
//! record is an object. Every other scalar is an object with one key that starts with `$`, such as
//! `{"$date": "2024-01-02"}`; a field name that starts with `$` gets a second one.

use std::fmt;

use rust_decimal::Decimal;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Record, Table, Value};
use crate::eval::Budget;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (tag, text) = match self {
            Self::Blank => return serializer.serialize_unit(),
            Self::Boolean(flag) => return serializer.serialize_bool(*flag),
            Self::Text(text) => return serializer.serialize_str(text),
            Self::Record(record) => return record.serialize(serializer),
            Self::Table(table) => return table.serialize(serializer),
            Self::Decimal(decimal) => match i64::try_from(decimal.mantissa()) {
                Ok(whole) if decimal.scale() == 0 => return serializer.serialize_i64(whole),
                _ => ("$decimal", decimal.to_string()),
            },
            Self::Float(float) => ("$float", format!("{float:?}")),
            Self::Date(date) => ("$date", date.to_string()),
            Self::Time(time) => ("$time", time.to_string()),
            Self::DateTime(instant) => ("$datetime", instant.to_string()),
            transient => {
                let settled = transient.settled(&mut Budget::new());
                let settled = settled.map_err(|stop| ser::Error::custom(stop.message()))?;
                return settled.serialize(serializer);
            }
        };
        serializer.collect_map([(tag, text)])
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.len()))?;
        for (name, value) in self.iter() {
            if name.starts_with('$') {
                map.serialize_entry(&format!("${name}"), value)?;
            } else {
                map.serialize_entry(&**name, value)?;
            }
        }
        map.end()
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Record(record) => Ok(record),
            other => Err(unexpected(&other, "a record")),
        }
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Table(table) => Ok(table),
            other => Err(unexpected(&other, "a table")),
        }
    }
}

fn unexpected<E: de::Error>(found: &Value, expected: &str) -> E {
    E::invalid_type(de::Unexpected::Other(found.type_name()), &expected)
}

fn tagged(tag: &str, text: &str) -> Option<Value> {
    match tag {
        "decimal" => Decimal::from_str_exact(text).ok().map(Value::Decimal),
        "float" => text.parse().ok().map(Value::Float),
        "date" => text.parse().ok().map(Value::Date),
        "time" => text.parse().ok().map(Value::Time),
        "datetime" => text.parse().ok().map(Value::DateTime),
        _ => None,
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a stored Power Fx value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Blank)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Blank)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(Value::Decimal(whole.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Value, A::Error> {
        let mut table = Table::new();
        while let Some(row) = rows.next_element()? {
            table.push(row);
        }
        Ok(table.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = fields.next_key::<String>()? {
            let name = match key.strip_prefix('$') {
                Some(tag) if !tag.starts_with('$') => {
                    let text: String = fields.next_value()?;
                    return tagged(tag, &text)
                        .ok_or_else(|| de::Error::custom(format!("invalid `{key}` value")));
                }
                Some(escaped) => escaped,
                None => &key,
            };
            entries.push((name.into(), fields.next_value()?));
        }
        Ok(Value::Record(entries.into_iter().collect()))
    }
}
