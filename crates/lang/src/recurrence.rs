//! The usual cron lines, as a form holds them and as people say them.

use std::fmt;

use croner::Weekday;

use crate::parse_cron;

pub const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];
pub const WORKING_DAYS: [bool; 7] = [true, true, true, true, true, false, false];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recurrence {
    /// A number that goes into 60. Cron starts anew each hour, so no other is an even interval.
    Minutes(u8),
    /// At this minute.
    Hourly(u8),
    /// Monday is the first.
    Weekly([bool; 7], TimeOfDay),
    /// Without a day, on the last.
    Monthly(Option<u8>, TimeOfDay),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeOfDay {
    pub hour: u8,
    pub minute: u8,
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.hour, self.minute)
    }
}

impl Recurrence {
    pub fn read(line: &str) -> Option<Self> {
        let (pattern, line) = (parse_cron(line).ok()?.pattern, line.to_uppercase());
        let [minute, hour, day, "*", weekday] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let time = || {
            Some(TimeOfDay {
                hour: hour.parse().ok()?,
                minute: minute.parse().ok()?,
            })
        };
        Some(match (minute.strip_prefix("*/"), hour, day, weekday) {
            (Some(step), "*", "*", "*") => {
                let is_even = |step: &u8| *step < 60 && 60_u8.is_multiple_of(*step);
                Self::Minutes(step.parse().ok().filter(is_even)?)
            }
            (_, "*", "*", "*") if minute == "*" => Self::Minutes(1),
            (_, "*", "*", "*") => Self::Hourly(minute.parse().ok()?),
            (_, _, "*", _) if !weekday.contains(['#', 'L']) => {
                use Weekday::*;
                let mut days = [false; 7];
                let week = [
                    Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday,
                ];
                // The year 2024 began on a Monday.
                for ((is_on, weekday), date) in days.iter_mut().zip(week).zip(1..) {
                    *is_on = pattern.day_match(2024, 1, date, weekday).ok()?;
                }
                Self::Weekly(days, time()?)
            }
            (_, _, "L", "*") => Self::Monthly(None, time()?),
            (_, _, _, "*") => Self::Monthly(Some(day.parse().ok()?), time()?),
            _ => return None,
        })
    }

    pub fn cron(self) -> String {
        let (time, day, weekdays) = match self {
            Self::Minutes(1) => return "* * * * *".to_owned(),
            Self::Minutes(step) => return format!("*/{step} * * * *"),
            Self::Hourly(minute) => return format!("{minute} * * * *"),
            Self::Weekly([true, true, true, true, true, true, true], time) => {
                (time, "*".to_owned(), "*".to_owned())
            }
            Self::Weekly(WORKING_DAYS, time) => (time, "*".to_owned(), "MON-FRI".to_owned()),
            Self::Weekly(days, time) => {
                let names: Vec<_> = named(days).map(|name| name[..3].to_uppercase()).collect();
                (time, "*".to_owned(), names.join(","))
            }
            Self::Monthly(day, time) => {
                let day = day.map_or("L".to_owned(), |day| day.to_string());
                (time, day, "*".to_owned())
            }
        };
        format!("{} {} {day} * {weekdays}", time.minute, time.hour)
    }
}

fn named(days: [bool; 7]) -> impl Iterator<Item = &'static str> {
    (WEEKDAYS.into_iter().zip(days)).filter_map(|(name, is_on)| is_on.then_some(name))
}

impl fmt::Display for Recurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Minutes(1) => write!(f, "Every minute"),
            Self::Minutes(step) => write!(f, "Every {step} minutes"),
            Self::Hourly(0) => write!(f, "Every hour"),
            Self::Hourly(minute) => write!(f, "Every hour, at {minute} past"),
            Self::Weekly(WORKING_DAYS, time) => write!(f, "Every weekday at {time}"),
            Self::Weekly(days, time) => match &named(days).collect::<Vec<_>>()[..] {
                [_, _, _, _, _, _, _] => write!(f, "Every day at {time}"),
                [first @ .., last] if !first.is_empty() => {
                    write!(f, "Every {} and {last} at {time}", first.join(", "))
                }
                only => write!(f, "Every {} at {time}", only.concat()),
            },
            Self::Monthly(None, time) => write!(f, "On the last day of each month at {time}"),
            Self::Monthly(Some(day @ 29..), time) => {
                write!(f, "On day {day} of each month that has one, at {time}")
            }
            Self::Monthly(Some(day), time) => write!(f, "On day {day} of each month at {time}"),
        }
    }
}

#[test]
fn a_usual_line_has_words_and_is_written_again_with_its_meaning() {
    for (line, words, written) in [
        ("0 7 * * mon", "Every Monday at 07:00", "0 7 * * MON"),
        (
            "05 18 * * 1-5",
            "Every weekday at 18:05",
            "5 18 * * MON-FRI",
        ),
        (
            "0 0 * * 7,3,FRI",
            "Every Wednesday, Friday and Sunday at 00:00",
            "0 0 * * WED,FRI,SUN",
        ),
        ("30 2 * * 0-6", "Every day at 02:30", "30 2 * * *"),
        ("*/15 * * * *", "Every 15 minutes", "*/15 * * * *"),
        ("20 * * * *", "Every hour, at 20 past", "20 * * * *"),
        (
            "0 9 l * *",
            "On the last day of each month at 09:00",
            "0 9 L * *",
        ),
        (
            "0 9 31 * *",
            "On day 31 of each month that has one, at 09:00",
            "0 9 31 * *",
        ),
    ] {
        let read = Recurrence::read(line).unwrap();
        assert_eq!([read.to_string(), read.cron()], [words, written]);
        assert_eq!(Recurrence::read(written), Some(read));
    }
    for line in [
        "*/7 * * * *",
        "0 7 1 * MON",
        "0 7 * * MON#2",
        "0 7 * JAN *",
        "0 0 7 * * *",
        "0 25 * * *",
    ] {
        assert_eq!(Recurrence::read(line), None, "{line}");
    }
}
