//! Converting and comparing values, and finding JSON in text.

use baton_fx::{Name, Record, Table, Value};
use baton_lang::{ValueType, table_of};

/// Blank stays Blank.
pub(crate) fn convert(value: Value, into: &ValueType) -> Result<Value, String> {
    let text = value.as_text().map(str::trim);
    let from_json = || text.and_then(|text| parse_json(without_fence(text)));
    let (converted, wanted) = match (into, &value) {
        (_, Value::Blank)
        | (ValueType::Same, _)
        | (ValueType::Number, Value::Decimal(_) | Value::Float(_))
        | (ValueType::Boolean, Value::Boolean(_))
        | (ValueType::Date, Value::Date(_))
        | (ValueType::DateTime, Value::DateTime(_))
        | (ValueType::Time, Value::Time(_)) => return Ok(value),
        (ValueType::Text, _) => return Ok(value.render().into()),
        (ValueType::Number, _) => (text.and_then(Value::parse_number), "a number"),
        (ValueType::Boolean, _) => (boolean(&value).map(Value::from), "true or false"),
        (ValueType::Date, Value::DateTime(moment)) => return Ok(Value::Date(moment.date())),
        (ValueType::DateTime, Value::Date(date)) => return Ok(Value::DateTime((*date).into())),
        (ValueType::Date, _) => (text.and_then(Value::parse_date), "a date"),
        (ValueType::DateTime, _) => (text.and_then(Value::parse_date_time), "a date and time"),
        (ValueType::Time, _) => (text.and_then(Value::parse_time), "a time"),
        (ValueType::AnyJson, Value::Text(_)) => (from_json(), "JSON"),
        (ValueType::AnyJson, _) => return Ok(value),
        (ValueType::Record(fields), _) => match from_json().as_ref().unwrap_or(&value) {
            Value::Record(record) => return keep(record, fields),
            _ => (None, "a record"),
        },
        (ValueType::Table(fields), _) => match if text.is_some() {
            from_json()
        } else {
            Some(value.clone())
        } {
            Some(Value::Table(table)) => return keep_columns(table, fields),
            Some(Value::Blank) => return Ok(Value::Blank),
            Some(other) => return keep_columns(Table::from_iter([Table::row_of(other)]), fields),
            None => (None, "a table"),
        },
    };
    converted.ok_or_else(|| format!("{} cannot be read as {wanted}", brief(&value)))
}

type Fields = Option<Vec<(Name, ValueType)>>;

fn keep(record: &Record, fields: &Fields) -> Result<Value, String> {
    let Some(fields) = fields else {
        return Ok(record.clone().into());
    };
    let field = |(name, into): &(Name, ValueType)| {
        let value = record.get(name).cloned().unwrap_or_default();
        // Inside parsed JSON, text is already just text.
        let value = if *into == ValueType::AnyJson {
            Ok(value)
        } else {
            convert(value, into)
        };
        Ok((
            name.clone(),
            value.map_err(|reason| format!("in `{name}`: {reason}"))?,
        ))
    };
    Ok(fields
        .iter()
        .map(field)
        .collect::<Result<Record, String>>()?
        .into())
}

fn keep_columns(table: Table, fields: &Fields) -> Result<Value, String> {
    if fields.is_none() {
        return Ok(table.into());
    }
    let row = |row: &Value| {
        if let Value::Record(record) = row {
            keep(record, fields)
        } else {
            Ok(row.clone())
        }
    };
    Ok(table
        .rows()
        .iter()
        .map(row)
        .collect::<Result<Table, String>>()?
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

pub(crate) fn parse_json(text: &str) -> Option<Value> {
    serde_json::from_str(text)
        .ok()
        .map(|json| Value::from_json(&json))
}

/// The text's JSON if it is JSON, and otherwise the text.
pub(crate) fn json_or_text(text: &str) -> Value {
    parse_json(text).unwrap_or_else(|| text.into())
}

pub(crate) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    table_of(items.into_iter().collect())
}

pub(crate) fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect::<Record>()
        .into()
}

fn without_fence(text: &str) -> &str {
    fences(text)
        .next()
        .filter(|_| text.starts_with("```"))
        .map_or(text, |(_, body)| body)
}

/// The tag and the body of each code fence.
fn fences(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("```").skip(1).step_by(2).map(|fence| {
        let body = fence.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (&fence[..fence.len() - body.len()], body)
    })
}

/// The JSON that a model meant as its answer, wherever in the reply it put it.
pub fn json_in_reply(reply: &str) -> Option<serde_json::Value> {
    let parse = |text: &str| serde_json::from_str(text).ok();
    let fenced = |only_json: bool| {
        let tagged =
            fences(reply).filter(|(tag, _)| !only_json || tag.eq_ignore_ascii_case("json"));
        tagged.filter_map(|(_, body)| parse(body)).last()
    };
    parse(reply)
        .or_else(|| fenced(true))
        .or_else(|| fenced(false))
        .or_else(|| in_prose(reply))
}

/// The last outermost object, or else the last outermost array.
fn in_prose(text: &str) -> Option<serde_json::Value> {
    let (mut object, mut array) = (None, None);
    let mut rest = text;
    while let Some(start) = rest.find(['{', '[']) {
        let mut values =
            serde_json::Deserializer::from_str(&rest[start..]).into_iter::<serde_json::Value>();
        let length = match values.next() {
            Some(Ok(value)) => {
                let last = if value.is_object() {
                    &mut object
                } else {
                    &mut array
                };
                *last = Some(value);
                values.byte_offset()
            }
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    object.or(array)
}
