//! Implicit conversions between types. Blank stays Blank, and empty text mostly becomes it.

use std::sync::Arc;

use super::{Context, Number};
use crate::calendar::{self, DAY, Parsed};
use crate::error::{Outcome, Stop, hold, invalid};
use crate::locale::Locale;
use crate::number::{self, Digits};
use crate::types::{Fields, Type};
use crate::value::{ChoiceSet, Dynamic, Json, Value, named_color};

/// Reading or writing a number or a date as text costs this many steps.
const FORMATTING_STEPS: usize = 8;

/// Text for a message, cut short so that an error never holds much of a value.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

pub(crate) fn unreadable(text: &str, wanted: &Type) -> Stop {
    invalid(format!(
        "the text {} is not {}",
        excerpt(text),
        wanted.name()
    ))
}

fn mismatch(found: &str, wanted: &Type) -> Stop {
    invalid(format!("expected {}, found {found}", wanted.name()))
}

pub(crate) fn out_of_range() -> Stop {
    invalid("the date is outside the years 1 to 9999")
}

/// A date, a time, or a date and time, by its position.
pub(crate) fn temporal(millis: i64, wanted: &Type) -> Outcome {
    match wanted {
        Type::Date => calendar::timed_date(millis),
        Type::Time => calendar::length(millis as f64, 1).map(calendar::time),
        _ => calendar::date_time(millis),
    }
    .ok_or_else(out_of_range)
}

pub(crate) fn parse_number(text: &str, wanted: &Type, locale: &Locale) -> Outcome {
    if text.is_empty() {
        return Ok(Value::Blank);
    }
    let number = Digits::parse(text, locale).and_then(|digits| match wanted {
        Type::Float => digits.to_float().map(Value::Float),
        _ => digits.to_decimal().map(Value::Decimal),
    });
    number.ok_or_else(|| unreadable(text, wanted))
}

pub(crate) fn parse_guid(text: &str) -> Option<[u8; 16]> {
    let brackets = [('{', '}'), ('(', ')')];
    let text = text.trim();
    let bare = brackets
        .iter()
        .find_map(|(open, close)| text.strip_prefix(*open)?.strip_suffix(*close));
    let groups: Vec<&str> = bare.unwrap_or(text).splitn(6, '-').collect();
    let lengths: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    let hex = matches!(lengths[..], [32] | [8, 4, 4, 4, 12]).then(|| groups.concat())?;
    hex.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then_some(())?;
    u128::from_str_radix(&hex, 16).ok().map(u128::to_be_bytes)
}

/// Reads a CSS name, `#rrggbb` or `#rrggbbaa`.
pub(crate) fn parse_color(text: &str) -> Option<[u8; 4]> {
    let Some(hex) = text.strip_prefix('#') else {
        return named_color(text);
    };
    hex.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then_some(())?;
    let number = u32::from_str_radix(hex, 16).ok()?;
    match hex.len() {
        6 => Some((number << 8 | 0xff).to_be_bytes()),
        8 => Some(number.to_be_bytes()),
        _ => None,
    }
}

/// A scalar as `&` and `Text` write it.
fn scalar_text(value: &Value) -> Option<String> {
    let day = |at: jiff::civil::DateTime| format!("{}/{}/{:04}", at.month(), at.day(), at.year());
    let clock = |at: jiff::civil::DateTime| at.strftime("%-I:%M %p").to_string();
    let instant = || calendar::instant(calendar::millis(value)?);
    Some(match value {
        Value::Boolean(flag) => flag.to_string(),
        Value::Decimal(decimal) => decimal.normalize().to_string(),
        Value::Float(_) | Value::Guid(_) | Value::Choice(_) => value.render(),
        Value::Date(_) | Value::TimedDate(_) => day(instant()?),
        Value::Time(_) | Value::Duration(_) => {
            clock(calendar::instant(calendar::millis(value)?.rem_euclid(DAY))?)
        }
        Value::DateTime(at) => format!("{} {}", day(*at), clock(*at)),
        _ => return None,
    })
}

impl Context<'_> {
    pub fn truth(&mut self, value: &Value) -> Outcome<bool> {
        match value {
            Value::Boolean(flag) => Ok(*flag),
            other => Ok(self.convert(other, &Type::Boolean)? == Value::Boolean(true)),
        }
    }

    pub fn text(&mut self, value: &Value) -> Outcome<Arc<str>> {
        match self.convert(value, &Type::Text)? {
            Value::Text(text) => Ok(text),
            _ => Ok(Arc::default()),
        }
    }

    /// Blank counts as zero.
    pub fn number(&mut self, value: &Value, as_float: bool) -> Outcome<Number> {
        let wanted = if as_float { Type::Float } else { Type::Decimal };
        let zero = if as_float {
            Number::Float(0.0)
        } else {
            Number::ZERO
        };
        Ok(Number::of(&self.convert(value, &wanted)?).unwrap_or(zero))
    }

    pub fn convert(&mut self, value: &Value, wanted: &Type) -> Outcome {
        match (value, wanted) {
            (Value::Error(faults), _) => Err(faults.clone().into()),
            (Value::Blank, _)
            | (_, Type::Any | Type::Blank)
            | (Value::Text(_), Type::Text)
            | (Value::Decimal(_), Type::Decimal)
            | (Value::Dynamic(_), Type::Dynamic) => Ok(value.clone()),
            (Value::Record(_), Type::Record(fields)) => self.convert_row(value, fields),
            (Value::Table(table), Type::Table(fields)) => {
                let rows = table.rows().iter().map(|row| self.convert_row(row, fields));
                Ok(Value::Table(rows.collect::<Outcome<_>>()?))
            }
            (Value::Text(text), _) => self.parse(text, wanted, Locale::en_us()),
            (Value::Dynamic(dynamic), _) => self.convert_dynamic(dynamic, wanted),
            _ => self.convert_scalar(value, wanted),
        }
    }

    fn convert_row(&mut self, row: &Value, fields: &Fields) -> Outcome {
        self.budget.spend_on_record(fields.iter().len())?;
        let Value::Record(record) = row else {
            return Ok(row.clone());
        };
        let fields = fields.iter().map(|(name, ty)| {
            let field = record.get(name).unwrap_or(&Value::Blank);
            Ok((name.clone(), hold(self.convert(field, ty))?))
        });
        Ok(Value::Record(fields.collect::<Outcome<_>>()?))
    }

    fn convert_scalar(&mut self, value: &Value, wanted: &Type) -> Outcome {
        let found = Type::of(value);
        if found == *wanted {
            return Ok(value.clone());
        }
        let refused = || mismatch(value.type_name(), wanted);
        if found == Type::Any || !found.converts_to(wanted) {
            return Err(refused());
        }
        let millis = calendar::millis(value);
        let number = match value {
            Value::Boolean(flag) => Some(Number::from(i64::from(*flag))),
            Value::Choice(choice) => Some(Number::from(i64::from(choice.number()))),
            _ => millis.map(Number::days).or_else(|| Number::of(value)),
        };
        match (wanted, number) {
            (Type::Text, _) => {
                self.budget.spend_on_steps(FORMATTING_STEPS)?;
                scalar_text(value).map(Value::from).ok_or_else(refused)
            }
            (Type::Color, Some(color)) => Ok(Value::Color((color.whole() as u32).to_be_bytes())),
            (Type::Boolean, Some(number)) => Ok((!number.is_zero()).into()),
            (Type::Float, Some(number)) => {
                Ok(Value::Float(millis.map_or(number.float(), |millis| {
                    millis as f64 / DAY as f64
                })))
            }
            (Type::Decimal, Some(Number::Decimal(decimal))) => Ok(decimal.into()),
            (Type::Decimal, Some(Number::Float(float))) => {
                self.budget.spend_on_steps(FORMATTING_STEPS)?;
                number::to_decimal(float)
                    .map(Value::Decimal)
                    .ok_or_else(|| invalid("the number is too large for a Decimal"))
            }

            (Type::Date, _) if let Some(millis) = millis => {
                calendar::date(millis).ok_or_else(out_of_range)
            }
            (_, Some(days)) => {
                let millis = millis.or_else(|| calendar::length(days.float(), DAY));
                temporal(millis.ok_or_else(out_of_range)?, wanted)
            }
            _ => Err(refused()),
        }
    }

    /// Reads text as a value of another type.
    pub fn parse(&mut self, text: &str, wanted: &Type, locale: &Locale) -> Outcome {
        self.budget.spend_on_steps(FORMATTING_STEPS)?;
        self.budget.spend(text.len())?;
        let value = match wanted {
            Type::Decimal | Type::Float => return parse_number(text, wanted, locale),
            Type::Guid => parse_guid(text).map(Value::Guid),
            _ if text.is_empty() => Some(Value::Blank),
            Type::Boolean if text.eq_ignore_ascii_case("true") => Some(true.into()),
            Type::Boolean if text.eq_ignore_ascii_case("false") => Some(false.into()),
            // A color or a member of an enumeration is stored in a variable as text.
            Type::Color => parse_color(text).map(Value::Color),
            Type::Choice(set) => set.member(text).map(Value::Choice),
            Type::Date | Type::Time | Type::DateTime => {
                self.parse_temporal(text, wanted, locale)?
            }
            _ => None,
        };
        value.ok_or_else(|| unreadable(text, wanted))
    }

    fn parse_temporal(
        &mut self,
        text: &str,
        wanted: &Type,
        locale: &Locale,
    ) -> Outcome<Option<Value>> {
        // Each word is compared with every name of a month or day.
        let letters = text.matches(char::is_alphabetic).count();
        self.budget
            .spend_on_steps((8 + letters) * FORMATTING_STEPS)?;
        Ok(calendar::parse(text, locale).and_then(|parsed| self.moment(parsed, wanted)))
    }

    /// A date keeps the day that was written. A time with an offset is moved to the local zone.
    fn moment(&mut self, parsed: Parsed, wanted: &Type) -> Option<Value> {
        // A time alone falls on day zero, and a date without a year in the current one. A zone's
        // offset on day zero is of no use, so today's is taken.
        let is_recent = parsed.needs_year() || *wanted == Type::Time && parsed.offset.is_some();
        let reference = if is_recent { self.now() } else { 0 };
        let today = calendar::instant(reference).map(|now| now.date());
        match wanted {
            Type::Date => calendar::date(parsed.written(today)?),
            Type::Time => Some(calendar::time(
                parsed.local(today, self.zone())?.rem_euclid(DAY),
            )),
            _ => calendar::date_time(parsed.local(today, self.zone())?),
        }
    }

    fn convert_dynamic(&mut self, dynamic: &Dynamic, wanted: &Type) -> Outcome {
        match (dynamic.json(), wanted) {
            (Json::Text(text) | Json::Number(text), Type::Text) => Ok(text.clone().into()),
            (Json::Number(text), Type::Decimal | Type::Float) => {
                self.parse(text, wanted, Locale::en_us())
            }
            (Json::Number(text), Type::Boolean) => {
                let number = self.parse(text, &Type::Float, Locale::en_us())?;
                self.convert(&number, wanted)
            }
            (Json::Text(text), Type::Date | Type::DateTime | Type::Time) => {
                self.budget.spend_on_steps(8 * FORMATTING_STEPS)?;
                let value = match wanted {
                    Type::Time => calendar::parse_iso_time(text).map(calendar::time),
                    _ => calendar::parse_iso_date_time(text)
                        .and_then(|parsed| self.moment(parsed, wanted)),
                };
                value.ok_or_else(|| unreadable(text, wanted))
            }
            (Json::Text(text), Type::Choice(ChoiceSet::Color)) => {
                self.parse(text, &Type::Color, Locale::en_us())
            }
            (Json::Text(text), _) => self.parse(text, wanted, Locale::en_us()),
            (Json::Boolean(flag), _) => self.convert(&Value::Boolean(*flag), wanted),
            _ => Err(mismatch(dynamic.description(), wanted)),
        }
    }
}
