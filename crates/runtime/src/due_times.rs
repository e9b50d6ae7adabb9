//! When a schedule is due.

use baton_lang::{BadCron, parse_cron};
use croner::Cron;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::time_zone::{UnknownZone, zone};

/// All its times are milliseconds since the Unix epoch.
pub struct DueTimes {
    cron: Cron,
    zone: TimeZone,
}

#[derive(Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error(transparent)]
    Cron(#[from] BadCron),
    #[error(transparent)]
    Zone(#[from] UnknownZone),
    #[error("`cron` names a time that never comes")]
    Never,
}

impl DueTimes {
    pub fn new(cron: &str, time_zone: &str) -> Result<Self, ScheduleError> {
        Ok(Self {
            cron: parse_cron(cron)?,
            zone: zone(time_zone)?,
        })
    }

    pub fn after(&self, time: i64) -> Result<i64, ScheduleError> {
        let next = self.cron.find_next_occurrence(&self.zoned(time), false);
        let next = next.map_err(|_| ScheduleError::Never)?;
        Ok(next.timestamp().as_millisecond())
    }

    /// The latest that is not after this time.
    pub fn latest(&self, time: i64) -> Option<i64> {
        let latest = self.cron.find_previous_occurrence(&self.zoned(time), true);
        Some(latest.ok()?.timestamp().as_millisecond())
    }

    pub fn in_words(&self, time: i64) -> String {
        let time = self.zoned(time);
        let format = match time.second() {
            0 => "%a %-d %b %Y, %H:%M %Z",
            _ => "%a %-d %b %Y, %H:%M:%S %Z",
        };
        time.strftime(format).to_string()
    }

    fn zoned(&self, time: i64) -> ZonedDateTime {
        let whole_second = Timestamp::from_second(time.div_euclid(1000));
        (whole_second.unwrap_or_default()).to_zoned_datetime(self.zone.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The next three in Oslo, each of which must also be found by looking back.
    fn next(cron: &str, from: &str) -> [String; 3] {
        let times = DueTimes::new(cron, "Europe/Oslo").unwrap();
        let mut time = from.parse::<Timestamp>().unwrap().as_millisecond();
        [(); 3].map(|()| {
            time = times.after(time + 999).unwrap();
            assert_eq!(
                [times.latest(time), times.latest(time + 60_500)],
                [Some(time); 2]
            );
            times.in_words(time)[4..].replace(" 2027,", "")
        })
    }

    #[test]
    fn a_fixed_time_comes_just_after_the_gap_when_clocks_go_forward() {
        assert_eq!(
            next("30 2 * * *", "2027-03-27T00:00Z"),
            ["27 Mar 02:30 CET", "28 Mar 03:00 CEST", "29 Mar 02:30 CEST"]
        );
        assert_eq!(
            next("0 2,3 * * *", "2027-03-28T00:00Z"),
            [
                "28 Mar 03:00 CEST",
                "29 Mar 02:00 CEST",
                "29 Mar 03:00 CEST"
            ]
        );
    }

    #[test]
    fn a_fixed_time_comes_once_when_clocks_go_back_and_an_interval_goes_on() {
        assert_eq!(
            next("30 2,14 * * *", "2027-10-30T23:00Z"),
            ["31 Oct 02:30 CEST", "31 Oct 14:30 CET", "1 Nov 02:30 CET"]
        );
        assert_eq!(
            next("30 * * * *", "2027-10-31T00:00Z"),
            ["31 Oct 02:30 CEST", "31 Oct 02:30 CET", "31 Oct 03:30 CET"]
        );
    }
}
