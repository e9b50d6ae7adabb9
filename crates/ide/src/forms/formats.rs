//! The ways to show a piece of data in a text, and what each makes of a value.

use baton_fx::typed::{self, Points};
use baton_fx::{Value, formatted};

use super::{DataKind, Datum, Reading, Shift, Source, Style};

/// One line of the format menu.
#[derive(Debug, Clone, PartialEq)]
pub struct Format {
    pub name: &'static str,
    pub reading: Reading,
    pub style: Style,
    /// Whether days can be added to it.
    pub is_date: bool,
}

const NUMBERS: [(&str, &str); 6] = [
    ("Dollars", "$#,##0.00"),
    ("Euros", "€#,##0.00"),
    ("Pounds", "£#,##0.00"),
    ("Two decimals", "#,##0.00"),
    ("Whole number", "#,##0"),
    ("Percent", "0%"),
];
const DATES: [(&str, &str); 4] = [
    ("Day first", "d mmmm yyyy"),
    ("Month first", "mmmm d, yyyy"),
    ("With the weekday", "dddd d mmmm yyyy"),
    ("Year first", "yyyy-mm-dd"),
];
const WITH_TIME: (&str, &str) = ("With the time", "d mmmm yyyy, hh:mm");
const EXAMPLE_NUMBER: &str = "1234.5";

impl Datum {
    /// How to take a value of this kind for a date. Microsoft's Python runtime stores dates as text,
    /// so even a variable that holds one is converted.
    pub(super) fn date_reading(&self) -> Reading {
        match self.source {
            Source::Variable(_) | Source::Now => Reading::Date,
            Source::Today => Reading::AsItIs,
        }
    }

    /// The formats that suit data of this kind. Text may spell a number or a date.
    pub fn formats(&self, kind: DataKind) -> Vec<Format> {
        use DataKind::*;
        let other = |name, reading, style| Format {
            name,
            reading,
            style,
            is_date: false,
        };
        let pattern = |reading, is_date| {
            move |(name, pattern): (&'static str, &str)| Format {
                is_date,
                ..other(name, reading, Style::Pattern(pattern.to_owned()))
            }
        };
        let mut formats = vec![Format {
            is_date: matches!(kind, Date | DateTime),
            ..other("As it is", Reading::AsItIs, Style::Plain)
        }];
        match kind {
            Number => formats.extend(NUMBERS.map(pattern(Reading::AsItIs, false))),
            Text | Unknown => formats.extend(NUMBERS.map(pattern(Reading::Number, false))),
            YesOrNo => formats.push(other("Yes or no", Reading::AsItIs, Style::YesOrNo)),
            Texts | Numbers => formats.push(other("With commas", Reading::AsItIs, Style::Joined)),
            Date | DateTime | Table | File | Record => {}
        }
        if matches!(kind, Texts | Numbers | Table) {
            formats.push(other("How many", Reading::Count, Style::Plain));
        }
        if matches!(kind, Date | DateTime | Text | Unknown) {
            formats.extend(DATES.map(pattern(self.date_reading(), true)));
        }
        if kind == DateTime {
            let reading = match self.source {
                Source::Variable(_) => Reading::DateTime,
                Source::Today | Source::Now => Reading::AsItIs,
            };
            formats.push(pattern(reading, true)(WITH_TIME));
        }
        formats
    }

    /// Only a date keeps the `shift`.
    pub fn in_format(&self, format: &Format, shift: Option<Shift>) -> Self {
        let shift = shift.filter(|_| format.is_date);
        // Days added to an empty date would give one in 1900. With a pattern, it reads as nothing.
        let adds_days =
            |shift: Option<Shift>, style: &Style| shift.is_some() && *style == Style::Plain;
        Self {
            source: self.source.clone(),
            is_needed: match (
                adds_days(self.shift, &self.style),
                adds_days(shift, &format.style),
            ) {
                (false, true) => self.variable().is_some(),
                (true, false) => false,
                _ => self.is_needed,
            },
            reading: match format.reading {
                Reading::AsItIs if shift.is_some() => self.date_reading(),
                reading => reading,
            },
            shift,
            style: format.style.clone(),
        }
    }

    /// As it reads best in a message, until somebody chooses.
    pub fn for_reading(&self, kind: DataKind) -> Self {
        let formats = self.formats(kind);
        let format = match kind {
            DataKind::DateTime => formats.last(),
            DataKind::Date | DataKind::YesOrNo | DataKind::Texts | DataKind::Numbers => {
                formats.get(1)
            }
            _ => None,
        };
        format.map_or(self.clone(), |format| self.in_format(format, None))
    }

    /// A word or two on its format, for its chip.
    pub fn format_label(&self) -> Option<String> {
        let Style::Pattern(pattern) = &self.style else {
            return (self.reading == Reading::Count).then(|| "how many".to_owned());
        };
        let is_it = |(_, own): &&(&str, &str)| own == pattern;
        Some(match NUMBERS.iter().find(is_it) {
            Some((name, _)) => name.to_lowercase(),
            None if DATES.iter().any(|known| is_it(&known)) => "date".to_owned(),
            None if pattern == WITH_TIME.1 => "date and time".to_owned(),
            None => pattern.clone(),
        })
    }

    /// The text that a run would make of the variable's `value`. `now` is the local time, as ISO text.
    pub fn shown(&self, value: Option<&Value>, now: &str) -> Option<String> {
        let value = match self.source {
            Source::Variable(_) => value?.clone(),
            Source::Today => typed::date(now.get(..10)?).ok()?,
            Source::Now => typed::written_date_time(now).ok()?,
        };
        let rows = |value: &Value| match value {
            Value::Table(table) => Some(table.rows().to_vec()),
            _ => None,
        };
        let value = match self.reading {
            Reading::AsItIs => value,
            Reading::Number => typed::number(&value.render(), Points::Trusted).ok()?,
            Reading::Date => typed::date(&value.render()).ok()?,
            Reading::DateTime => typed::written_date_time(&value.render()).ok()?,
            Reading::Count => i64::try_from(rows(&value)?.len()).ok()?.into(),
        };
        let value = match self.shift {
            Some(shift) => shifted(&value, shift)?,
            None => value,
        };
        match (&self.style, &value) {
            (Style::Plain, _) => Some(value.render()),
            (Style::Pattern(pattern), _) => formatted(&value, pattern),
            (Style::YesOrNo, Value::Boolean(true)) => Some("yes".to_owned()),
            (Style::YesOrNo, _) => Some("no".to_owned()),
            (Style::Joined, _) => {
                let item = |row: Value| Some(row.field("Value").ok()?.render());
                let items: Option<Vec<_>> = rows(&value)?.into_iter().map(item).collect();
                Some(items?.join(", "))
            }
        }
    }

    /// What its format makes of a made-up number or date.
    pub fn example(&self, now: &str) -> Option<String> {
        let Style::Pattern(pattern) = &self.style else {
            return self.shown(None, now);
        };
        let number = if pattern.contains('%') {
            "0.25"
        } else {
            EXAMPLE_NUMBER
        };
        let values = [
            Value::parse_number(number),
            typed::written_date_time(now).ok(),
        ];
        (values.iter().flatten()).find_map(|value| self.shown(Some(value), now))
    }
}

fn shifted(value: &Value, shift: Shift) -> Option<Value> {
    let (mut date, time) = match value {
        Value::Date(date) => (*date, None),
        Value::DateTime(at) => (at.date(), Some(at.time())),
        _ => return None,
    };
    let (mut left, is_back) = match shift {
        Shift::Days(count) => (count.unsigned_abs(), count < 0),
        Shift::WorkingDays(count) => (count, false),
    };
    while left > 0 {
        date = if is_back {
            date.yesterday()
        } else {
            date.tomorrow()
        }
        .ok()?;
        let is_weekend = date.weekday().to_monday_one_offset() > 5;
        left -= u16::from(matches!(shift, Shift::Days(_)) || !is_weekend);
    }
    Some(time.map_or(Value::Date(date), |time| {
        Value::DateTime(date.to_datetime(time))
    }))
}
