use jiff::civil::DateTime;

use super::{Format, Token};
use crate::calendar;
use crate::locale::Locale;

/// The format that a member of `DateTimeFormat` stands for.
pub(crate) fn named_format(name: &str, locale: &Locale) -> String {
    if name == "UTC" {
        return r"yyyy-mm-dd\Thh:mm:ss.000\Z".into();
    }
    let is_long = name.starts_with("Long");
    let date = if is_long {
        locale.long_date
    } else {
        locale.short_date
    };
    let hour = if locale.twelve_hours { "h" } else { "hh" };
    let seconds = if is_long { ":ss" } else { "" };
    let half = if locale.twelve_hours && !name.ends_with("24") {
        " AM/PM"
    } else {
        ""
    };
    match (name.contains("Date"), name.contains("Time")) {
        (true, true) => format!("{date} {hour}:mm{seconds}{half}"),
        (true, false) => date.into(),
        (false, _) => format!("{hour}:mm{seconds}{half}"),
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
    let name = |names: &str, index: i8| {
        names
            .split(' ')
            .nth(index as usize)
            .unwrap_or_default()
            .to_owned()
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
            Token::Date('m', 3) => name(locale.short_months, at.month() - 1),
            Token::Date('m', 4..) => name(locale.months, at.month() - 1),
            Token::Date('m', count) => {
                padded(if is_minute() { at.minute() } else { at.month() }, count)
            }
            Token::Date('d', 3) => name(locale.short_days, weekday),
            Token::Date('d', 4..) => name(locale.days, weekday),
            Token::Date('d', count) => padded(at.day(), count),
            Token::Date('h', count) if twelve_hours => padded((at.hour() + 11) % 12 + 1, count),
            Token::Date('h', count) => padded(at.hour(), count),
            Token::Date(_, count) => padded(at.second(), count),
            Token::Fraction(count) => {
                let digits = format!("{:03}", at.millisecond()) + &"0".repeat(count);
                format!(".{}", &digits[..count])
            }
            Token::HalfOfDay(width) => (if at.hour() < 12 { "AM" } else { "PM" })[..width].into(),
            Token::Literal(character) => character.into(),
            Token::Point => ".".into(),
            Token::Comma => ",".into(),
            Token::Percent => "%".into(),
            Token::Digit(_) | Token::Exponent { .. } => continue,
        };
    }
    text
}
