//! The texts and numbers that a value is known to be among.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Kind, ValueShape};
use crate::value::{Name, Value};

const MAX_CHOICES: usize = 1000;
/// Constants are kept only in case they meet an enum, as a fallback does.
const MAX_WRITTEN: usize = 16;
const MAX_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    pub values: IndexSet<Constant>,
    pub strictness: Strictness,
}

/// Where two meet, the later one here holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strictness {
    /// The constants that happen to have been stored. Nobody promised to keep to them.
    Written,
    /// An enum, or the choices of a question that takes no other answer.
    Only,
    /// The usual values. Others are possible.
    Offered,
}

/// It is displayed as a formula would spell it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    Text(Name),
    /// In its shortest spelling.
    Number(Name),
}

impl Constant {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) if text.len() <= MAX_BYTES => Some(Self::Text(text.clone())),
            Value::Decimal(number) => Some(Self::Number(number.normalize().to_string().into())),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(_) => None,
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(formatter, "\"{}\"", text.replace('"', "\"\"")),
            Self::Number(digits) => formatter.write_str(digits),
        }
    }
}

fn limited(values: IndexSet<Constant>, strictness: Strictness) -> Option<Arc<Choices>> {
    let most = match strictness {
        Strictness::Written => MAX_WRITTEN,
        Strictness::Only | Strictness::Offered => MAX_CHOICES,
    };
    (1..=most)
        .contains(&values.len())
        .then(|| Arc::new(Choices { values, strictness }))
}

impl ValueShape {
    /// One of these scalars. It is unknown if any is something else.
    pub fn among<'a>(values: impl IntoIterator<Item = &'a Value>, strictness: Strictness) -> Self {
        let (mut shape, mut listed) = (Self::NOTHING, Some(IndexSet::new()));
        for value in values {
            let kind = match value {
                Value::Blank => Kind::Blank,
                Value::Boolean(_) => Kind::Boolean,
                Value::Text(_) => Kind::Text,
                Value::Decimal(_) | Value::Float(_) => Kind::Number,
                _ => return Self::UNKNOWN,
            };
            shape.kinds |= kind.bit();
            match (&mut listed, Constant::of(value)) {
                (Some(listed), Some(constant)) => drop(listed.insert(constant)),
                _ if value.is_blank() => {}
                _ => listed = None,
            }
        }
        shape.choices = listed.and_then(|values| limited(values, strictness));
        shape
    }

    /// Its value, if only one was ever written.
    pub fn constant(&self) -> Option<&Constant> {
        let choices = self.choices()?;
        let is_alone = choices.values.len() == 1 && self.record.is_none() && self.row.is_none();
        (choices.values.first()).filter(|_| is_alone && choices.strictness == Strictness::Written)
    }

    /// Its choices, if an enum or a question lists them.
    pub fn declared_choices(&self) -> Option<&Choices> {
        self.choices()
            .filter(|choices| choices.strictness != Strictness::Written)
    }
}

pub(super) fn join(a: &ValueShape, b: &ValueShape) -> Option<Arc<Choices>> {
    match (&a.choices, &b.choices) {
        (only, _) if !b.has_scalars() => only.clone(),
        (_, only) if !a.has_scalars() => only.clone(),
        (Some(a), Some(b)) if a == b => Some(a.clone()),
        (Some(a), Some(b)) => limited(
            a.values.union(&b.values).cloned().collect(),
            a.strictness.max(b.strictness),
        ),
        (Some(some), None) | (None, Some(some)) if some.strictness != Strictness::Written => {
            limited(some.values.clone(), Strictness::Offered)
        }
        _ => None,
    }
}
