//! Dates and times as milliseconds since 30 December 1899, Power Fx's day zero.

mod parse;
mod words;
mod zone;

use jiff::SignedDuration;
use jiff::civil::{self, Date, DateTime, Time};
pub(crate) use parse::{Parsed, Pieces, parse, parse_iso_date_time, parse_iso_time};
#[cfg(feature = "world")]
pub use zone::time_zone;
pub(crate) use zone::{offset_at, to_local, to_utc};

use crate::value::Value;

pub(crate) const SECOND: i64 = 1000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

const DAY_ZERO: DateTime = civil::datetime(1899, 12, 30, 0, 0, 0, 0);

/// Longer than the whole calendar, and short enough that sums of a few cannot overflow.
const LONGEST: f64 = 1e15;

pub(crate) fn millis_of(instant: DateTime) -> i64 {
    instant.duration_since(DAY_ZERO).as_millis() as i64
}

pub(crate) fn millis_of_timestamp(timestamp: jiff::Timestamp) -> i64 {
    timestamp.as_millisecond() + millis_of(civil::datetime(1970, 1, 1, 0, 0, 0, 0))
}

/// The position of a date, time, or date and time. A time falls on day zero.
pub(crate) fn millis(value: &Value) -> Option<i64> {
    match value {
        Value::Date(date) => Some(millis_of((*date).into())),
        Value::DateTime(instant) | Value::TimedDate(instant) => Some(millis_of(*instant)),
        Value::Time(time) => Some(time.duration_since(Time::midnight()).as_millis() as i64),
        Value::Duration(length) => Some(*length),
        _ => None,
    }
}

/// `None` outside the years 1 to 9999.
pub(crate) fn instant(millis: i64) -> Option<DateTime> {
    let instant = DAY_ZERO
        .checked_add(SignedDuration::from_millis(millis))
        .ok()?;
    (instant.year() >= 1).then_some(instant)
}

pub(crate) fn date(millis: i64) -> Option<Value> {
    instant(millis).map(|instant| Value::Date(instant.date()))
}

/// A date that keeps its time of day for later arithmetic, as Power Fx's do.
pub(crate) fn timed_date(millis: i64) -> Option<Value> {
    match millis % DAY {
        0 => date(millis),
        _ => instant(millis).map(Value::TimedDate),
    }
}

pub(crate) fn date_time(millis: i64) -> Option<Value> {
    instant(millis).map(Value::DateTime)
}

pub(crate) fn time(millis: i64) -> Value {
    if (0..DAY).contains(&millis) {
        Value::Time(Time::midnight().wrapping_add(SignedDuration::from_millis(millis)))
    } else {
        Value::Duration(millis)
    }
}

/// `count` times `unit`, to the nearest millisecond, unless that is longer than the calendar.
pub(crate) fn length(count: f64, unit: i64) -> Option<i64> {
    let millis = (count * unit as f64).round();
    (millis.abs() < LONGEST).then_some(millis as i64)
}

/// The first day of a month, where a month outside 1 to 12 rolls into another year.
pub(crate) fn month_start(year: i64, month: i64) -> Option<Date> {
    let months = year.checked_mul(12)?.checked_add(month.checked_sub(1)?)?;
    let year = i16::try_from(months.div_euclid(12))
        .ok()
        .filter(|year| *year >= 1)?;
    Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()
}

/// The same day and time some months on, or the last day of a month that is too short.
pub(crate) fn add_months(instant: DateTime, months: i64) -> Option<DateTime> {
    let start = month_start(
        instant.year().into(),
        months.checked_add(instant.month().into())?,
    )?;
    let day = instant.day().min(start.days_in_month());
    Some(
        Date::new(start.year(), start.month(), day)
            .ok()?
            .to_datetime(instant.time()),
    )
}
