//! Dates in cells. A column is read with one order of day and month throughout.

use baton_fx::{Value, typed};
use jiff::civil::Date;
use jiff::tz::TimeZone;

const LONGEST_DATE: usize = 60;
/// A year of two digits is before this one, in our century or the last.
const LATEST_SHORT_YEAR: i16 = 2050;

/// A date, or with a time of day a date and time. Unless it `is_declared` as one, what could be a
/// version or a code is not.
pub(super) fn read(
    text: &str,
    is_day_first: bool,
    is_declared: bool,
    zone: &TimeZone,
) -> Option<Value> {
    let (first, time) = text.split_once(' ').unwrap_or((text, ""));
    let first = first.trim_end_matches(',');
    let mark = first
        .chars()
        .find(|letter| !letter.is_ascii_digit())
        .unwrap_or(' ');
    let parts: Vec<&str> = first.split(mark).collect();
    let is_numeral = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let date = match parts[..] {
        _ if !"/.-".contains(mark) || !parts.iter().all(is_numeral) => None,
        [year, month, day] if year.len() == 4 => Some((year, month, day)),
        [one, two, year] if year.len() == 4 || year.len() == 2 => {
            let is_usual = mark == '/' || mark == '.' && first.len() == 8;
            if year.len() == 2 && !is_usual && !is_declared {
                return None;
            }
            // No country writes the month first with points.
            match is_day_first || mark == '.' && !is_declared {
                true => Some((year, two, one)),
                false => Some((year, one, two)),
            }
        }
        _ => None,
    };
    let Some((year, month, day)) = date else {
        return in_words(text, is_declared, zone);
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, short) if 2000 + short < LATEST_SHORT_YEAR => 2000 + short,
        (2, short) => 1900 + short,
        (_, year) if year < 1000 => return None,
        (_, year) => year,
    };
    let date = Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?;
    match time {
        "" => Some(Value::Date(date)),
        time if time.contains(':') => typed::date_time(&format!("{date} {time}"), zone).ok(),
        _ => None,
    }
}

/// Such as `4 March 2031`, `4-Mar-31` and `2031-03-04T09:30Z`.
fn in_words(text: &str, is_declared: bool, zone: &TimeZone) -> Option<Value> {
    let numerals = text.split(|letter: char| !letter.is_ascii_digit());
    let has_enough = numerals.filter(|numeral| !numeral.is_empty()).count() > 1;
    if text.len() > LONGEST_DATE
        || !has_enough
        || !is_declared && !text.contains(char::is_alphabetic)
    {
        return None;
    }
    match text.contains(':') {
        true => typed::date_time(text, zone).ok(),
        false => typed::date(text).ok(),
    }
}
