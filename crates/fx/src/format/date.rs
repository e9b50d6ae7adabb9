use jiff::civil::DateTime;

use super::{Format, Token};
use crate::calendar;
use crate::locale::Locale;

/// What a member of `DateTimeFormat` asks for.
#[derive(Clone, Copy)]
pub(crate) struct NamedFormat {
    pub is_utc: bool,
    pub is_long: bool,
    pub has_date: bool,
    pub has_time: bool,
    pub has_24_hours: bool,
}

impl NamedFormat {
    pub fn new(name: &str) -> Self {
        Self {
            is_utc: name == "UTC",
            is_long: name.starts_with("Long"),
            has_date: name.contains("Date"),
            has_time: name.contains("Time"),
            has_24_hours: name.ends_with("24"),
        }
    }

    /// The format that it stands for in en-US.
    pub fn pattern(self) -> String {
        if self.is_utc {
            return r"yyyy-mm-dd\Thh:mm:ss.000\Z".into();
        }
        let (date, seconds) = match self.is_long {
            true => ("dddd, mmmm d, yyyy", ":ss"),
            false => ("m/d/yyyy", ""),
        };
        let half = if self.has_24_hours { "" } else { " AM/PM" };
        match (self.has_date, self.has_time) {
            (true, true) => format!("{date} h:mm{seconds}{half}"),
            (true, false) => date.into(),
            (false, _) => format!("h:mm{seconds}{half}"),
        }
    }
}

pub(crate) fn write_date(format: &Format, at: DateTime, locale: &Locale) -> String {
    let (section, _) = format.section(calendar::millis_of(at).cmp(&0));
    let twelve_hours = section
        .iter()
        .any(|token| matches!(token, Token::HalfOfDay(_)));
    let letter = |token: &Token| {
        if let Token::Date(letter, _) = token {
            Some(*letter)
        } else {
            None
        }
    };
    let name = |names: &[String], index: i8| names[index as usize].clone();
    let has_day = section
        .iter()
        .any(|token| matches!(token, Token::Date('d', ..=2)));
    let days = &locale.names.days;
    let months = match has_day {
        true => &locale.names.months_in_dates,
        false => &locale.names.months,
    };
    let weekday = at.weekday().to_sunday_zero_offset();
    let mut text = String::new();
    for (index, token) in section.iter().enumerate() {
        // `m` is the minute right after hours or right before seconds.
        let is_minute = || {
            section[..index].iter().rev().find_map(letter) == Some('h')
                || section[index + 1..].iter().find_map(letter) == Some('s')
        };
        let padded = |number: i8, count: usize| format!("{number:00$}", count.min(2));
        text += &match *token {
            Token::Date('y', ..=2) => format!("{:02}", at.year() % 100),
            Token::Date('y', _) => format!("{:04}", at.year()),
            Token::Date('m', 3) => name(&months.short, at.month() - 1),
            Token::Date('m', 4..) => name(&months.long, at.month() - 1),
            Token::Date('m', count) => {
                padded(if is_minute() { at.minute() } else { at.month() }, count)
            }
            Token::Date('d', 3) => name(&days.short, weekday),
            Token::Date('d', 4..) => name(&days.long, weekday),
            Token::Date('d', count) => padded(at.day(), count),
            Token::Date('h', count) if twelve_hours => padded((at.hour() + 11) % 12 + 1, count),
            Token::Date('h', count) => padded(at.hour(), count),
            Token::Date(_, count) => padded(at.second(), count),
            Token::Fraction(count) => {
                let digits = format!("{:03}", at.millisecond()) + &"0".repeat(count);
                format!(".{}", &digits[..count])
            }
            Token::HalfOfDay(1) => (if at.hour() < 12 { "A" } else { "P" }).into(),
            Token::HalfOfDay(_) => name(&locale.names.halves_of_day, at.hour() / 12),
            Token::Literal(character) => character.into(),
            Token::Point => ".".into(),
            Token::Comma => ",".into(),
            Token::Percent => "%".into(),
            Token::Digit(_) | Token::Exponent { .. } => continue,
        };
    }
    text
}
