//! Dates and times. All are in the host's time zone, unless their name says UTC.

use jiff::civil::DateTime;

use super::declaration::Param::{Choice, Float, Moment};
use super::declaration::{BOOLEAN, DECIMAL, Gives, Rule, takes};
use crate::calendar::{self, DAY, HOUR, MINUTE, SECOND};
use crate::error::{Outcome, invalid};
use crate::eval::convert::{out_of_range, temporal};
use crate::eval::{Args, Context};
use crate::types::Type;
use crate::value::ChoiceSet::{StartOfWeek, TimeUnit};
use crate::value::Value;

const DATE: Gives = Gives::Fixed(|| Type::Date);
const DATE_TIME: Gives = Gives::Fixed(|| Type::DateTime);
const PART: Rule = takes(&[Moment], DECIMAL);
const OF_WEEK: Rule = takes(&[Moment, Choice(StartOfWeek)], DECIMAL).optional(1);

declare! { "Dates and times", Plain:
    Now "()", "The current date and time, in the run's time zone.",
    "Now() >= Today()" => "true",
    takes(&[], DATE_TIME), Eager(|context, _| temporal(context.now(), &Type::DateTime));

    UTCNow "()", "The current date and time, in UTC.",
    "UTCNow() >= UTCToday()" => "true",
    takes(&[], DATE_TIME), Eager(|context, _| temporal(context.utc_now(), &Type::DateTime));

    Today "()", "The current date, in the run's time zone.",
    "Hour(Today())" => "0",
    takes(&[], DATE), Eager(|context, _| day_of(context.now()));

    UTCToday "()", "The current date, in UTC.",
    "Hour(UTCToday())" => "0",
    takes(&[], DATE), Eager(|context, _| day_of(context.utc_now()));

    IsToday "(date)", "Whether a date falls on the current day.",
    "IsToday(Today() - 1)" => "false",
    takes(&[Moment], BOOLEAN), Eager(|context, args| Ok((args.millis(0).div_euclid(DAY) == context.now().div_euclid(DAY)).into()));

    Date "(year, month, day)", "A date. A month or day out of range rolls over.",
    "Date(2024, 2, 30)" => "Date(2024, 3, 1)",
    takes(&[Float; 3], DATE), Eager(|_, args| temporal(day_from(args)?, &Type::Date));

    Time "(hour, minute, second, [millisecond])", "A time.",
    "Time(9, 75, 0)" => "Time(10, 15, 0, 0)",
    takes(&[Float; 4], Gives::Fixed(|| Type::Time)).optional(1), Eager(|_, args| temporal(time_from(args, 0)?, &Type::Time));

    DateTime "(year, month, day, hour, minute, second, [millisecond])", "A date and time.",
    "DateTime(2024, 5, 6, 7, 8, 9)" => "DateTime(2024, 5, 6, 7, 8, 9, 0)",
    takes(&[Float; 7], DATE_TIME).optional(1), Eager(|_, args| temporal(day_from(args)? + time_from(args, 3)?, &Type::DateTime));

    Year "(date)", "The year of a date.",
    "Year(Date(2024, 5, 6))" => "2024",
    PART, Eager(|_, args| date_part(args, 1900, |at| at.year().into()));

    Month "(date)", "The month of a date, from 1 to 12.",
    "Month(Date(2024, 5, 6))" => "5",
    PART, Eager(|_, args| date_part(args, 1, |at| at.month().into()));

    Day "(date)", "The day of the month.",
    "Day(Date(2024, 5, 6))" => "6",
    PART, Eager(|_, args| date_part(args, 0, |at| at.day().into()));

    Hour "(time)", "The hour, from 0 to 23.",
    "Hour(Time(17, 8, 9))" => "17",
    PART, Eager(|_, args| Ok((args.millis(0).rem_euclid(DAY) / HOUR).into()));

    Minute "(time)", "The minute of the hour.",
    "Minute(Time(17, 8, 9))" => "8",
    PART, Eager(|_, args| Ok((args.millis(0).rem_euclid(HOUR) / MINUTE).into()));

    Second "(time)", "The second of the minute.",
    "Second(Time(17, 8, 9))" => "9",
    PART, Eager(|_, args| Ok((args.millis(0).rem_euclid(MINUTE) / SECOND).into()));

    Weekday "(date, [start])", "The day of the week, where Sunday is 1 unless a `StartOfWeek` says otherwise.",
    "Weekday(Date(2024, 5, 6), StartOfWeek.Monday)" => "1",
    OF_WEEK, Eager(weekday);

    WeekNum "(date, [start])", "The week of the year, where the week of 1 January is 1.",
    "WeekNum(Date(2024, 1, 7))" => "2",
    OF_WEEK, Eager(week_number);

    ISOWeekNum "(date)", "The week of the year under ISO 8601.",
    "ISOWeekNum(Date(2023, 1, 1))" => "52",
    PART, Eager(|_, args| Ok(i64::from(instant(args, 0)?.iso_week_date().week()).into()));

    DateAdd "(date, count, [unit])", "A date moved by some days, or by another `TimeUnit`.",
    "DateAdd(Date(2024, 1, 31), 1, TimeUnit.Months)" => "Date(2024, 2, 29)",
    takes(&[Moment, Float, Choice(TimeUnit)], Gives::Moment).optional(1), Eager(add);

    DateDiff "(start, end, [unit])", "How many boundaries of a day, or of another `TimeUnit`, lie between two dates.",
    "DateDiff(Date(2023, 12, 31), Date(2024, 1, 1), TimeUnit.Years)" => "1",
    takes(&[Moment, Moment, Choice(TimeUnit)], DECIMAL).optional(1), Eager(difference);

    EDate "(date, months)", "The same day of the month, some months on.",
    "EDate(Date(2024, 5, 6), -6)" => "Date(2023, 11, 6)",
    takes(&[Moment, Float], DATE), Eager(|_, args| Ok(Value::Date(months_on(args)?.date())));

    EOMonth "(date, months)", "The last day of the month, some months on.",
    "EOMonth(Date(2024, 1, 6), 1)" => "Date(2024, 2, 29)",
    takes(&[Moment, Float], DATE), Eager(|_, args| Ok(Value::Date(months_on(args)?.date().last_of_month())));

    TimeZoneOffset "([date])", "The minutes from local time to UTC. They are negative east of Greenwich.",
    "TimeZoneOffset()" => "0",
    PART.optional(1), Eager(zone_offset);
}

/// A unit of time: a number of months, or a fixed length.
enum Unit {
    Months(i64),
    Millis(i64),
}

fn unit(args: Args, index: usize) -> Unit {
    match args.choice(index).map(|unit| unit.name()).as_deref() {
        Some("Years") => Unit::Months(12),
        Some("Quarters") => Unit::Months(3),
        Some("Months") => Unit::Months(1),
        Some("Hours") => Unit::Millis(HOUR),
        Some("Minutes") => Unit::Millis(MINUTE),
        Some("Seconds") => Unit::Millis(SECOND),
        Some("Milliseconds") => Unit::Millis(1),
        _ => Unit::Millis(DAY),
    }
}

fn instant(args: Args, index: usize) -> Outcome<DateTime> {
    calendar::instant(args.millis(index)).ok_or_else(out_of_range)
}

fn day_of(millis: i64) -> Outcome {
    calendar::date(millis).ok_or_else(out_of_range)
}

fn zone_offset(context: &mut Context, args: Args) -> Outcome {
    let behind = match args.has(0) {
        true => -calendar::offset_at(args.millis(0), context.zone()),
        false => context.utc_now() - context.now(),
    };
    Ok((behind / MINUTE).into())
}

/// Hours and shorter units count the time that passes, even if the clocks change meanwhile. Days
/// count by the calendar, and a time of day is on none.
fn counts_real_time(unit: i64, value: &Value) -> bool {
    unit < DAY && Type::of(value) != Type::Time
}

fn day_from(args: Args) -> Outcome<i64> {
    let month = calendar::month_start(args.whole(0), args.whole(1));
    let days = calendar::length(args.float(2).trunc() - 1.0, DAY);
    month
        .zip(days)
        .map(|(month, days)| calendar::millis_of(month.into()) + days)
        .ok_or_else(out_of_range)
}

fn time_from(args: Args, first: usize) -> Outcome<i64> {
    let parts = [HOUR, MINUTE, SECOND, 1].into_iter().zip(first..);
    let lengths = parts.map(|(unit, index)| calendar::length(args.float(index).trunc(), unit));
    lengths.sum::<Option<i64>>().ok_or_else(out_of_range)
}

/// Blank is the spreadsheets' day zero here, 0 January 1900, which is not a real date.
fn date_part(args: Args, of_blank: i64, part: fn(DateTime) -> i64) -> Outcome {
    Ok(if args.get(0).is_blank() {
        of_blank
    } else {
        part(instant(args, 0)?)
    }
    .into())
}

/// How many days into its week a day is.
fn days_into_week(day: DateTime, args: Args) -> Outcome<i64> {
    if args.has(1) && args.get(1).is_blank() {
        return Err(invalid("the start of the week is blank"));
    }
    let start = match args.choice(1).map_or(1, |start| i64::from(start.number())) {
        1 => 0,
        2 | 3 => 1,
        later => later - 10,
    };
    Ok((i64::from(day.weekday().to_sunday_zero_offset()) - start).rem_euclid(7))
}

fn weekday(_: &mut Context, args: Args) -> Outcome {
    Ok((days_into_week(instant(args, 0)?, args)? + i64::from(!args.is(1, "MondayZero"))).into())
}

fn week_number(_: &mut Context, args: Args) -> Outcome {
    if args.is(1, "MondayZero") {
        return Err(invalid("`StartOfWeek.MondayZero` does not number weeks"));
    }
    let day = instant(args, 0)?;
    let days = i64::from(day.day_of_year()) - 1 + days_into_week(day.first_of_year(), args)?;
    Ok((days / 7 + 1).into())
}

fn add(context: &mut Context, args: Args) -> Outcome {
    let moved = match unit(args, 2) {
        Unit::Millis(unit) if counts_real_time(unit, args.get(0)) => {
            let start = calendar::to_utc(args.millis(0), context.zone());
            calendar::length(args.float(1), unit)
                .map(|length| calendar::to_local(start + length, context.zone()))
        }
        Unit::Millis(unit) => {
            calendar::length(args.float(1), unit).map(|length| args.millis(0) + length)
        }
        Unit::Months(unit) => {
            calendar::add_months(instant(args, 0)?, args.whole(1).saturating_mul(unit))
                .map(calendar::millis_of)
        }
    };
    temporal(moved.ok_or_else(out_of_range)?, &Type::of(args.get(0)))
}

fn difference(context: &mut Context, args: Args) -> Outcome {
    let offset = |index| calendar::offset_at(args.millis(index), context.zone());
    let position = |index| -> Outcome<i64> {
        Ok(match unit(args, 2) {
            // Both are read on the clock of the start, whose hours need not begin with UTC's.
            Unit::Millis(unit) if counts_real_time(unit, args.get(0)) => {
                (args.millis(index) - offset(index) + offset(0)).div_euclid(unit)
            }
            Unit::Millis(unit) => args.millis(index).div_euclid(unit),
            Unit::Months(unit) => {
                let at = instant(args, index)?;
                (i64::from(at.year()) * 12 + i64::from(at.month()) - 1) / unit
            }
        })
    };
    Ok((position(1)? - position(0)?).into())
}

fn months_on(args: Args) -> Outcome<DateTime> {
    calendar::add_months(instant(args, 0)?, args.whole(1)).ok_or_else(out_of_range)
}
