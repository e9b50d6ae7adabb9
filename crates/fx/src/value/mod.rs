//! The values that formulas compute and workflows store.

mod choice;
mod colors;
mod display;
mod dynamic;
mod encoding;
mod json;
mod record;
mod table;

use std::sync::Arc;

use jiff::civil::{Date, DateTime, Time};
use rust_decimal::Decimal;

pub use choice::{Choice, ChoiceSet};
pub(crate) use colors::named_color;
pub(crate) use display::{Notation, hex_color, quote_name};
pub use dynamic::Dynamic;
pub(crate) use dynamic::Json;
pub use record::Record;
pub use table::Table;

use crate::error::{EvalError, Faults, Outcome};
use crate::eval::Budget;
use crate::locale::Locale;
use crate::{calendar, message, number};

/// The name of a field, column or variable.
pub type Name = Arc<str>;

/// The most that [`Value::size`] may be, in bytes.
pub const MAX_VALUE_SIZE: usize = 64 << 20;

/// The most that [`Value::depth`] may be. It keeps a stored value readable by `serde_json`.
pub const MAX_VALUE_DEPTH: usize = 64;

/// What a value with no contents of its own counts for in [`Value::size`].
const SLOT_SIZE: usize = 8;

/// A Power Fx value. Cloning never copies contents.
///
/// The variants after `Table` exist only while a formula runs:
/// [`Formula::evaluate`](crate::Formula::evaluate) turns them into the ones before.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Blank,
    Boolean(bool),
    Decimal(Decimal),
    Float(f64),
    Text(Arc<str>),
    Date(Date),
    Time(Time),
    DateTime(DateTime),
    Record(Record),
    Table(Table),
    /// A time below zero or past midnight, in milliseconds, such as `Time(30,0,0)`.
    Duration(i64),
    /// A date that remembers a time of day, such as `Date(2024,1,2) + 0.5`.
    TimedDate(DateTime),
    Guid([u8; 16]),
    /// Red, green, blue and alpha.
    Color([u8; 4]),
    /// A member of an enumeration, such as `TimeUnit.Days`.
    Choice(Choice),
    /// What `ParseJSON` gives.
    Dynamic(Dynamic),
    /// An error held in a field or a row.
    Error(Faults),
}

/// Totals that a container keeps up to date, so that asking for them is free.
#[derive(Clone, Copy, Debug, Default)]
struct Measure {
    size: usize,
    /// The depth of the deepest child.
    depth: usize,
    /// How many children are, or hold, a value that exists only while a formula runs.
    transient: usize,
}

impl Measure {
    fn of(value: &Value) -> Self {
        Self {
            size: value.size(),
            depth: value.depth(),
            transient: usize::from(value.is_transient()),
        }
    }

    fn add(&mut self, child: Self) {
        self.size = self.size.saturating_add(child.size);
        self.depth = self.depth.max(child.depth);
        self.transient += child.transient;
    }

    /// Accounts for a child that is gone; `remaining` are those that are left.
    fn remove<'a>(&mut self, child: Self, remaining: impl Iterator<Item = &'a Value>) {
        self.size = self.size.saturating_sub(child.size);
        self.transient -= child.transient;
        if child.depth == self.depth {
            self.depth = 0;
            for value in remaining {
                self.depth = self.depth.max(value.depth());
                if self.depth == child.depth {
                    break;
                }
            }
        }
    }
}

impl Value {
    /// The value's type as a message would name it: "a number", "text", "a table".
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Blank => "blank",
            Self::Boolean(_) => "a Boolean",
            Self::Decimal(_) | Self::Float(_) => "a number",
            Self::Text(_) => "text",
            Self::Date(_) | Self::TimedDate(_) => "a date",
            Self::Time(_) | Self::Duration(_) => "a time",
            Self::DateTime(_) => "a date and time",
            Self::Record(_) => "a record",
            Self::Table(_) => "a table",
            Self::Guid(_) => "a GUID",
            Self::Color(_) => "a color",
            Self::Choice(choice) => choice.set().description(),
            Self::Dynamic(_) => "a dynamic value",
            Self::Error(_) => "an error",
        }
    }

    /// True for `Blank` alone; the `IsBlank` function also accepts empty text.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Blank)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a number. Nothing else is converted.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Decimal(decimal) => Some(number::to_float(*decimal)),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// Reads a field. One that is missing, and any field of Blank, is Blank.
    pub fn field(&self, name: &str) -> Result<Value, EvalError> {
        match self {
            Self::Blank => Ok(Self::Blank),
            Self::Record(record) => Ok(message::field(record, name).cloned().unwrap_or_default()),
            Self::Dynamic(dynamic) if dynamic.is_object() => {
                Ok(dynamic.field(name).unwrap_or_default())
            }
            Self::Error(faults) => Err(faults.into()),
            Self::Dynamic(dynamic) => Err(no_field(name, dynamic.description())),
            other => Err(no_field(name, other.type_name())),
        }
    }

    /// Roughly how many bytes the value takes when written out.
    pub fn size(&self) -> usize {
        SLOT_SIZE.saturating_add(match self {
            Self::Text(text) => text.len(),
            Self::Record(record) => record.measure().size,
            Self::Table(table) => table.measure().size,
            Self::Dynamic(dynamic) => dynamic.size(),
            Self::Error(faults) => faults.size(),
            _ => 0,
        })
    }

    /// How many records and tables deep the value goes: 0 for a scalar.
    pub fn depth(&self) -> usize {
        match self {
            Self::Record(record) => record.measure().depth + 1,
            Self::Table(table) => table.measure().depth + 1,
            _ => 0,
        }
    }

    /// Fails past [`MAX_VALUE_SIZE`] or [`MAX_VALUE_DEPTH`].
    pub fn check_limits(&self) -> Result<(), EvalError> {
        if self.size() > MAX_VALUE_SIZE {
            Err(EvalError::too_large())
        } else if self.depth() > MAX_VALUE_DEPTH {
            Err(EvalError::new(format!(
                "a value is nested past the limit of {MAX_VALUE_DEPTH} levels"
            )))
        } else {
            Ok(())
        }
    }

    /// Reads a number as `Value` does in en-US. One too large for a Decimal is a Float.
    pub fn parse_number(text: &str) -> Option<Value> {
        number::Digits::parse(text, Locale::en_us())?.to_value()
    }

    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Record(record) => record.measure().transient > 0,
            Self::Table(table) => table.measure().transient > 0,
            Self::Duration(_)
            | Self::TimedDate(_)
            | Self::Guid(_)
            | Self::Color(_)
            | Self::Choice(_)
            | Self::Dynamic(_)
            | Self::Error(_) => true,
            _ => false,
        }
    }

    /// The same value without the variants that exist only while a formula runs.
    /// Parts that were shared are copied, which is why it draws on the budget.
    pub(crate) fn settled(&self, budget: &mut Budget) -> Outcome {
        Ok(match self {
            _ if !self.is_transient() => self.clone(),
            Self::Record(record) => {
                budget.spend_on_record(record.len())?;
                let fields = record
                    .iter()
                    .map(|(name, value)| Ok((name.clone(), value.settled(budget)?)));
                Self::Record(fields.collect::<Outcome<_>>()?)
            }
            Self::Table(table) => {
                budget.spend_on_steps(table.len())?;
                let rows = table.rows().iter().map(|row| row.settled(budget));
                Self::Table(rows.collect::<Outcome<_>>()?)
            }
            Self::Duration(length) => calendar::time(length.rem_euclid(calendar::DAY)),
            Self::TimedDate(instant) => Self::DateTime(*instant),
            Self::Dynamic(dynamic) => {
                budget.spend_on_rows(dynamic.descendants())?;
                dynamic.to_plain()
            }
            Self::Error(faults) => return Err(faults.clone().into()),
            other => other.render().into(),
        })
    }
}

fn no_field(name: &str, type_name: &str) -> EvalError {
    EvalError::new(format!("cannot read the field `{name}` of {type_name}"))
}

macro_rules! convert_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

convert_from!(
    &str => Text, String => Text, Arc<str> => Text, bool => Boolean, i64 => Decimal,
    usize => Decimal, Decimal => Decimal, Record => Record, Table => Table
);
