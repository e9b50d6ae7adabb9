//! What `ReadFile` can be told that a column holds.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Text,
    Number,
    Boolean,
    Date,
    DateTime,
    Time,
    PointNumber,
    CommaNumber,
    DayFirstDate,
    MonthFirstDate,
}

impl ColumnType {
    /// The first of a type's names is the usual one.
    pub const NAMES: [(&str, Self); 12] = [
        ("text", Self::Text),
        ("number", Self::Number),
        ("boolean", Self::Boolean),
        ("date", Self::Date),
        ("datetime", Self::DateTime),
        ("time", Self::Time),
        ("decimal-point number", Self::PointNumber),
        ("decimal-comma number", Self::CommaNumber),
        ("day-first date", Self::DayFirstDate),
        ("month-first date", Self::MonthFirstDate),
        ("string", Self::Text),
        ("integer", Self::Number),
    ];

    pub fn named(word: &str) -> Option<Self> {
        let mut all = Self::NAMES.into_iter();
        all.find_map(|(name, own)| name.eq_ignore_ascii_case(word).then_some(own))
    }

    pub fn name(self) -> &'static str {
        let found = Self::NAMES.iter().find(|(_, own)| *own == self);
        found.map_or("", |(name, _)| name)
    }
}
