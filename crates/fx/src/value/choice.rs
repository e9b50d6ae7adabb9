//! The built-in enumerations.

use super::Value;
use super::colors::COLORS;
use crate::error::ErrorKind;

/// An enumeration, such as `TimeUnit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChoiceSet {
    Color,
    DateTimeFormat,
    ErrorKind,
    JsonFormat,
    MatchOptions,
    SortOrder,
    StartOfWeek,
    TimeUnit,
}

/// A member of an enumeration, or several options joined with `&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    set: ChoiceSet,
    /// The member's position; for options, one bit for each position.
    selection: u32,
}

impl ChoiceSet {
    pub(crate) const ALL: [Self; 8] = [
        Self::Color,
        Self::DateTimeFormat,
        Self::ErrorKind,
        Self::JsonFormat,
        Self::MatchOptions,
        Self::SortOrder,
        Self::StartOfWeek,
        Self::TimeUnit,
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|set| set.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        let description = self.description();
        let article = if description.starts_with("an ") { 3 } else { 2 };
        &description[article..description.len() - " value".len()]
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Color => "a Color value",
            Self::DateTimeFormat => "a DateTimeFormat value",
            Self::ErrorKind => "an ErrorKind value",
            Self::JsonFormat => "a JSONFormat value",
            Self::MatchOptions => "a MatchOptions value",
            Self::SortOrder => "a SortOrder value",
            Self::StartOfWeek => "a StartOfWeek value",
            Self::TimeUnit => "a TimeUnit value",
        }
    }

    /// Each member's name and the number behind it, where it has one.
    pub(crate) fn members(self) -> &'static [(&'static str, u32)] {
        match self {
            Self::Color => COLORS,
            Self::ErrorKind => ErrorKind::MEMBERS,
            Self::DateTimeFormat => &[
                ("LongDate", 0),
                ("LongDateTime", 0),
                ("LongDateTime24", 0),
                ("LongTime", 0),
                ("LongTime24", 0),
                ("ShortDate", 0),
                ("ShortDateTime", 0),
                ("ShortDateTime24", 0),
                ("ShortTime", 0),
                ("ShortTime24", 0),
                ("UTC", 0),
            ],
            Self::JsonFormat => &[
                ("Compact", 0),
                ("FlattenValueTables", 0),
                ("IgnoreBinaryData", 0),
                ("IgnoreUnsupportedTypes", 0),
                ("IncludeBinaryData", 0),
                ("IndentFour", 0),
            ],
            Self::MatchOptions => &[
                ("BeginsWith", 0),
                ("Complete", 0),
                ("Contains", 0),
                ("DotAll", 0),
                ("EndsWith", 0),
                ("FreeSpacing", 0),
                ("IgnoreCase", 0),
                ("Multiline", 0),
                ("NumberedSubMatches", 0),
            ],
            Self::SortOrder => &[("Ascending", 0), ("Descending", 0)],
            Self::StartOfWeek => &[
                ("Sunday", 1),
                ("Monday", 2),
                ("MondayZero", 3),
                ("Tuesday", 12),
                ("Wednesday", 13),
                ("Thursday", 14),
                ("Friday", 15),
                ("Saturday", 16),
            ],
            Self::TimeUnit => &[
                ("Years", 0),
                ("Quarters", 0),
                ("Months", 0),
                ("Days", 0),
                ("Hours", 0),
                ("Minutes", 0),
                ("Seconds", 0),
                ("Milliseconds", 0),
            ],
        }
    }

    /// Whether members are options that `&` joins.
    pub(crate) fn is_options(self) -> bool {
        matches!(self, Self::JsonFormat | Self::MatchOptions)
    }

    pub(crate) fn member(self, name: &str) -> Option<Choice> {
        let position = self
            .members()
            .iter()
            .position(|(known, _)| *known == name)? as u32;
        let selection = if self.is_options() {
            1 << position
        } else {
            position
        };
        Some(Choice {
            set: self,
            selection,
        })
    }
}

impl Choice {
    pub(crate) fn set(self) -> ChoiceSet {
        self.set
    }

    fn selected(self) -> impl Iterator<Item = &'static (&'static str, u32)> {
        let members = self.set.members();
        let position = self.selection as usize;
        let (candidates, bits) = match self.set.is_options() {
            true => (members, self.selection),
            false => (&members[position..=position], 1),
        };
        let numbered = candidates.iter().enumerate();
        numbered
            .filter(move |(bit, _)| bits >> bit & 1 == 1)
            .map(|(_, member)| member)
    }

    /// Whether this is the named member, or includes it.
    pub(crate) fn is(self, name: &str) -> bool {
        self.selected().any(|(known, _)| *known == name)
    }

    pub(crate) fn number(self) -> u32 {
        self.selected().next().map_or(0, |(_, number)| *number)
    }

    pub(crate) fn name(self) -> String {
        self.selected().map(|(name, _)| *name).collect()
    }

    pub(crate) fn qualified_name(self) -> String {
        let names = self
            .selected()
            .map(|(name, _)| format!("{}.{name}", self.set.name()));
        names.collect::<Vec<_>>().join(" & ")
    }

    /// All the options together, if the values are options of one enumeration.
    pub(crate) fn join_all(values: &[Value]) -> Option<Value> {
        let Some(Value::Choice(first)) = values.first() else {
            return None;
        };
        let all = values.iter().try_fold(*first, |all, next| match next {
            Value::Choice(next) if next.set == all.set && all.set.is_options() => Some(Self {
                selection: all.selection | next.selection,
                ..all
            }),
            _ => None,
        });
        all.map(Value::Choice)
    }
}
