//! How a `Wait` step's times are written. The checker and the engine read them alike.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

pub const DURATION_FORMS: &str = "such as `2h 30m`, `3 days` or `PT2H`";
pub const MOMENT_FORMS: &str = "such as `2027-03-01`, `2027-03-01 09:00` or `2027-03-01T09:00Z`";

/// What `duration` is, to follow its name.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum BadDuration {
    #[error("must be a length of time with its unit, {DURATION_FORMS}")]
    Unreadable,
    #[error("must not be negative")]
    Negative,
    #[error("is too long, as the calendar ends with the year 9999")]
    TooLong,
}

/// When a wait ends that begins at `start`. Days and longer units follow its calendar and clocks.
pub fn end_of(duration: &str, start: &ZonedDateTime) -> Result<Timestamp, BadDuration> {
    let span: Span = (duration.trim().parse()).map_err(|_| BadDuration::Unreadable)?;
    if span.is_negative() {
        return Err(BadDuration::Negative);
    }
    let end = start.checked_add(span).map_err(|_| BadDuration::TooLong)?;
    Ok(end.timestamp())
}

/// A date in ISO 8601, perhaps with a time. Without an offset or a zone of its own, it is in `zone`.
pub fn moment(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    let text = text.trim();
    let in_zone = || {
        // Read as local, it would lose the zone that it names.
        let local: DateTime = text.parse().ok().filter(|_| !text.contains('['))?;
        zone.to_timestamp(local).ok()
    };
    text.parse().ok().or_else(in_zone)
}
