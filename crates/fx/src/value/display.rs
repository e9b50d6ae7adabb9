//! Values as text: for people to read, and as a formula would write them.

use std::borrow::Cow;

use super::{Record, Value};
use crate::error::Faults;
use crate::{calendar, message, number, syntax};

/// How a literal is laid out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notation {
    /// Fields in their own order, and spaces after commas.
    Readable,
    /// Power Fx's own: fields sorted, and no spaces.
    Compact,
}

impl Value {
    /// The value as a template shows it.
    pub fn render(&self) -> String {
        match self {
            Self::Blank => String::new(),
            Self::Boolean(true) => "True".into(),
            Self::Boolean(false) => "False".into(),
            Self::Decimal(decimal) if decimal.is_zero() => decimal.abs().to_string(),
            Self::Decimal(decimal) => decimal.to_string(),
            Self::Float(float) => number::float_text(*float),
            Self::Text(text) => text.to_string(),
            Self::Date(date) => date.to_string(),
            Self::TimedDate(instant) => instant.date().to_string(),
            Self::Time(time) => format!("{time:.0}"),
            Self::DateTime(instant) => format!("{} {:.0}", instant.date(), instant.time()),
            Self::Duration(length) => calendar::time(length.rem_euclid(calendar::DAY)).render(),
            Self::Record(_) | Self::Table(_) if message::is_messages(self) => {
                message::text_of(self)
            }
            Self::Record(_) | Self::Table(_) => format!("{:#}", self.to_json()),
            Self::Guid(bytes) => guid_text(bytes),
            Self::Color(color) => hex_color(*color),
            Self::Choice(choice) => choice.name(),
            Self::Dynamic(dynamic) => dynamic.to_plain().render(),
            Self::Error(_) => self.literal(),
        }
    }

    /// The value as a formula would write it, such as `"low"` or `{a: 1}`.
    pub fn literal(&self) -> String {
        self.written(Notation::Readable)
    }

    pub(crate) fn written(&self, notation: Notation) -> String {
        let mut out = String::new();
        write(self, notation, &mut out);
        out
    }
}

fn write(value: &Value, notation: Notation, out: &mut String) {
    let comma = if notation == Notation::Compact {
        ","
    } else {
        ", "
    };
    let call = |name: &str, parts: &[i32]| {
        let parts: Vec<String> = parts.iter().map(i32::to_string).collect();
        format!("{name}({})", parts.join(comma))
    };
    let day = |d: jiff::civil::Date| [d.year().into(), d.month().into(), d.day().into()];
    let clock = |t: jiff::civil::Time| {
        [
            t.hour().into(),
            t.minute().into(),
            t.second().into(),
            t.millisecond().into(),
        ]
    };
    let text = match value {
        Value::Record(record) => return write_record(record, notation, out),
        Value::Table(table) => {
            out.push_str("Table(");
            for (index, row) in table.rows().iter().enumerate() {
                out.push_str(if index > 0 { comma } else { "" });
                write(row, notation, out);
            }
            return out.push(')');
        }
        Value::Blank => "Blank()".into(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Decimal(decimal) => decimal.normalize().to_string(),
        Value::Float(float) => number::float_text(*float),
        Value::Text(text) => quote(text),
        Value::Date(date) => call("Date", &day(*date)),
        Value::TimedDate(at) => call("Date", &day(at.date())),
        Value::Time(time) => call("Time", &clock(*time)),
        Value::DateTime(at) => call(
            "DateTime",
            &[&day(at.date())[..], &clock(at.time())].concat(),
        ),
        Value::Duration(length) => {
            calendar::time(length.rem_euclid(calendar::DAY)).written(notation)
        }
        Value::Guid(bytes) => format!("GUID(\"{}\")", guid_text(bytes)),
        Value::Color([red, green, blue, alpha]) => {
            let alpha = (f64::from(*alpha) / 255.0 * 1000.0).round() / 1000.0;
            format!("RGBA({red}{comma}{green}{comma}{blue}{comma}{alpha})")
        }
        Value::Choice(choice) => choice.qualified_name(),
        Value::Dynamic(dynamic) => {
            format!(
                "ParseJSON({})",
                quote(&dynamic.to_plain().to_json().to_string())
            )
        }
        Value::Error(faults) => error_literal(faults),
    };
    out.push_str(&text);
}

fn write_record(record: &Record, notation: Notation, out: &mut String) {
    let mut fields: Vec<_> = record.iter().collect();
    let (comma, colon) = match notation {
        Notation::Readable => (", ", ": "),
        Notation::Compact => {
            fields.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
            (",", ":")
        }
    };
    out.push('{');
    for (index, (name, value)) in fields.into_iter().enumerate() {
        out.push_str(if index > 0 { comma } else { "" });
        out.push_str(&quote_name(name));
        out.push_str(colon);
        write(value, notation, out);
    }
    out.push('}');
}

fn error_literal(faults: &Faults) -> String {
    let kinds = faults
        .iter()
        .map(|fault| format!("{{Kind:{}}}", fault.kind_literal()));
    match &kinds.collect::<Vec<_>>()[..] {
        [only] => format!("Error({only})"),
        several => format!("Error(Table({}))", several.join(",")),
    }
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A name as a formula would write it: in single quotes unless it is a plain identifier.
pub(crate) fn quote_name(name: &str) -> Cow<'_, str> {
    if syntax::is_identifier(name) {
        name.into()
    } else {
        format!("'{}'", name.replace('\'', "''")).into()
    }
}

pub(crate) fn guid_text(bytes: &[u8; 16]) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(*bytes));
    [
        &hex[..8],
        &hex[8..12],
        &hex[12..16],
        &hex[16..20],
        &hex[20..],
    ]
    .join("-")
}

pub(crate) fn hex_color(color: [u8; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(color))
}
