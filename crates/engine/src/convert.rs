//! Converting and comparing values.

use baton_fx::typed::{self, Points, Unread};
use baton_fx::{Name, Record, Table, Value};
use baton_lang::ValueType;
use jiff::tz::TimeZone;

use crate::builder::{Attempt, Fault};
use crate::reply_json::json_in_fence;

/// Blank stays Blank. Text that is a date and time with an offset is moved to `zone`.
pub(crate) fn convert(value: Value, into: &ValueType, zone: &TimeZone) -> Attempt<Value> {
    let refusal =
        |wanted: &str| Fault::from(format!("{} cannot be read as {wanted}", brief(&value)));
    let read = |wanted, reader: &dyn Fn(&str) -> Result<Value, Unread>| match value
        .as_text()
        .map_or(Err(Unread::Invalid), reader)
    {
        Ok(value) => Ok(value),
        Err(Unread::Invalid) => Err(refusal(wanted)),
        Err(Unread::InDoubt(advice)) => Err(format!("{}: {advice}", refusal(wanted)).into()),
    };
    let parsed = |wanted| -> Attempt<Value> {
        match value.as_text().map(json_in_fence) {
            None => Ok(value.clone()),
            Some(Ok(json)) => Ok(Value::from_json(&json)),
            Some(Err(error)) => Err(format!("{}: {error}", refusal(wanted)).into()),
        }
    };
    match (into, &value) {
        (_, Value::Blank)
        | (ValueType::Same, _)
        | (ValueType::Number, Value::Decimal(_) | Value::Float(_))
        | (ValueType::Boolean, Value::Boolean(_))
        | (ValueType::Date, Value::Date(_))
        | (ValueType::DateTime, Value::DateTime(_))
        | (ValueType::Time, Value::Time(_)) => Ok(value),
        (ValueType::Text, _) => Ok(value.render().into()),
        (ValueType::Number, _) => read("a number", &|text| typed::number(text, Points::Trusted)),
        (ValueType::Boolean, _) => boolean(&value)
            .map(Value::from)
            .ok_or_else(|| refusal("true or false")),
        (ValueType::Date, Value::DateTime(moment)) => Ok(Value::Date(moment.date())),
        (ValueType::Time, Value::DateTime(moment)) => Ok(Value::Time(moment.time())),
        (ValueType::DateTime, Value::Date(date)) => Ok(Value::DateTime((*date).into())),
        (ValueType::Date, _) => read("a date", &typed::date),
        (ValueType::DateTime, _) => read("a date and time", &|text| typed::date_time(text, zone)),
        (ValueType::Time, _) => read("a time", &typed::time),
        (ValueType::AnyJson, _) => parsed("JSON"),
        (ValueType::Record(fields), _) => match parsed("a record")? {
            Value::Record(record) => keep(&record, fields, zone),
            _ => Err(refusal("a record")),
        },
        (ValueType::Table(fields), _) => match parsed("a table")? {
            Value::Table(table) => keep_columns(table, fields, zone),
            Value::Blank => Ok(Value::Blank),
            other => keep_columns(Table::from_iter([Table::row_of(other)]), fields, zone),
        },
    }
}

type Fields = Option<Vec<(Name, ValueType)>>;

fn keep(record: &Record, fields: &Fields, zone: &TimeZone) -> Attempt<Value> {
    let Some(fields) = fields else {
        return Ok(record.clone().into());
    };
    let field = |(name, into): &(Name, ValueType)| {
        let value = record.get(name).cloned().unwrap_or_default();
        // Inside parsed JSON, text is already just text.
        let value = if *into == ValueType::AnyJson {
            Ok(value)
        } else {
            convert(value, into, zone)
        };
        Ok((
            name.clone(),
            value.map_err(|reason| format!("in `{name}`: {reason}"))?,
        ))
    };
    Ok(fields
        .iter()
        .map(field)
        .collect::<Attempt<Record>>()?
        .into())
}

fn keep_columns(table: Table, fields: &Fields, zone: &TimeZone) -> Attempt<Value> {
    if fields.is_none() {
        return Ok(table.into());
    }
    let row = |row: &Value| {
        if let Value::Record(record) = row {
            keep(record, fields, zone)
        } else {
            Ok(row.clone())
        }
    };
    Ok(table
        .rows()
        .iter()
        .map(row)
        .collect::<Attempt<Table>>()?
        .into())
}

pub(crate) fn boolean(value: &Value) -> Option<bool> {
    match value
        .as_text()
        .map(|text| text.trim().to_ascii_lowercase())
        .as_deref()
    {
        Some("on") => Some(true),
        Some("off") => Some(false),
        _ => baton_lang::truth_of(value, true),
    }
}

/// A value for an error message.
pub(crate) fn brief(value: &Value) -> String {
    match value {
        Value::Text(text) if text.len() <= 60 => format!("the text {}", value.literal()),
        _ => value.type_name().to_owned(),
    }
}

/// Equality as an author expects it: numbers by value, fields in any order, absent ones as Blank.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    let has_all = |a: &Record, b: &Record| {
        a.iter().all(|(name, value)| {
            b.get(name)
                .map_or(value.is_blank(), |other| same(value, other))
        })
    };
    match (a, b) {
        (Value::Record(a), Value::Record(b)) => {
            has_all(a, b)
                && b.iter()
                    .all(|(name, value)| value.is_blank() || a.get(name).is_some())
        }
        (Value::Table(a), Value::Table(b)) => {
            a.len() == b.len() && a.rows().iter().zip(b.rows()).all(|(a, b)| same(a, b))
        }
        (Value::Float(_), Value::Decimal(_)) | (Value::Decimal(_), Value::Float(_)) => {
            a.as_f64() == b.as_f64()
        }
        _ => a == b,
    }
}

/// As [`same`], except that text equals the number, Boolean or date that it spells.
pub(crate) fn matches(a: &Value, b: &Value, zone: &TimeZone) -> bool {
    let spells = |text: &Value, other: &Value| {
        let into = match (text, other) {
            (Value::Text(_), Value::Boolean(flag)) => {
                return baton_lang::truth_of(text, false) == Some(*flag);
            }
            (Value::Text(_), Value::Decimal(_) | Value::Float(_)) => ValueType::Number,
            (Value::Text(_), Value::Date(_)) => ValueType::Date,
            (Value::Text(_), Value::DateTime(_)) => ValueType::DateTime,
            (Value::Text(_), Value::Time(_)) => ValueType::Time,
            _ => return false,
        };
        convert(text.clone(), &into, zone).is_ok_and(|spelt| same(&spelt, other))
    };
    same(a, b) || spells(a, b) || spells(b, a)
}

/// The text's JSON if it is JSON, and otherwise the text.
pub(crate) fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).map_or_else(|_| text.into(), |json| Value::from_json(&json))
}

pub(crate) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Table::of_items(items.into_iter().collect()).into()
}

pub(crate) fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect::<Record>()
        .into()
}
