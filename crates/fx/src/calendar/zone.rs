//! Between local time, which every value is in, and UTC.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::{SECOND, instant, millis_of_timestamp};

/// The zone with an IANA name such as `Australia/Sydney`. The database is built in, so that every
/// machine has it and all replicas agree.
#[cfg(feature = "world")]
pub fn time_zone(name: &str) -> Option<TimeZone> {
    let zone = jiff::tz::TimeZoneDatabase::bundled().get(name).ok()?;
    (!zone.is_unknown()).then_some(zone)
}

pub(crate) fn to_local(utc: i64, zone: &TimeZone) -> i64 {
    let unix = utc - millis_of_timestamp(Timestamp::UNIX_EPOCH);
    let nearest = if unix < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    };
    let at = Timestamp::from_millisecond(unix).unwrap_or(nearest);
    utc + i64::from(zone.to_offset(at).seconds()) * SECOND
}

/// How far a local time is ahead of UTC. One that a change of the clocks skips or repeats is read
/// as before the change.
pub(crate) fn offset_at(local: i64, zone: &TimeZone) -> i64 {
    instant(local).map_or(0, |at| {
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = zone.to_ambiguous_timestamp(at).offset();
        i64::from(offset.seconds()) * SECOND
    })
}

pub(crate) fn to_utc(local: i64, zone: &TimeZone) -> i64 {
    local - offset_at(local, zone)
}
