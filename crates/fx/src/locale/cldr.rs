//! Languages as CLDR describes them. ICU4X does not promise the shape of its data, so a language's
//! habits are read from samples that it formats.

use std::sync::LazyLock;

use icu_calendar::Gregorian;
use icu_collator::CollatorBorrowed;
use icu_datetime::fieldsets::enums::{CompositeDateTimeFieldSet, DateFieldSet};
use icu_datetime::fieldsets::{MD, T, YMD, YMDE};
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::options::YearStyle;
use icu_datetime::pattern::{
    DateTimePattern, DayPeriodNameLength, FixedCalendarDateTimeNames, MonthNameLength,
    PatternLoadError, WeekdayNameLength,
};
use icu_datetime::preferences::HourCycle;
use icu_datetime::{
    DateTimeFormatterPreferences, FixedCalendarDateTimeFormatter, NoCalendarFormatter,
};
use icu_decimal::DecimalFormatter;
use icu_locale::{LanguageIdentifier, LocaleCanonicalizer, LocaleExpander};
use jiff::civil;
use writeable::TryWriteable;

use super::{DateOrder, Locale, Names, Numbers, Spellings};
use crate::format::NamedFormat;

/// A Tuesday whose year, month and day cannot be mistaken for each other.
const SAMPLE: civil::Date = civil::date(2033, 11, 22);

pub(super) fn load(tag: &str) -> Option<Locale> {
    let mut parsed = icu_locale::Locale::from(tag.parse::<LanguageIdentifier>().ok()?);
    LocaleCanonicalizer::new_common().canonicalize(&mut parsed);
    let locale = describe(&parsed.id)?;
    // ICU4X gives its root's placeholders for a language that it lacks.
    let root = months(&LanguageIdentifier::UNKNOWN, false)?;
    (locale.names.months != root && has_own_region(&parsed.id, &locale)?).then_some(locale)
}

/// ICU4X keeps nothing for a region that writes as its language does, and so answers for `en-BR`
/// as readily as for `en-PH`. Such a tag counts only if the region's main language would read
/// dates and fractions the same way.
fn has_own_region(id: &LanguageIdentifier, locale: &Locale) -> Option<bool> {
    let likely = |mut id| {
        LocaleExpander::new_extended().maximize(&mut id);
        id
    };
    let language = LanguageIdentifier::from((id.language, id.script, None));
    if id.region.is_none() || likely(language.clone()).region == id.region {
        return Some(true);
    }
    let general = describe(&language)?;
    if (&general.numbers, &general.names) != (&locale.numbers, &locale.names)
        || write_date(&language, short_date(), SAMPLE)? != write_date(id, short_date(), SAMPLE)?
    {
        return Some(true);
    }
    let mut region = LanguageIdentifier::UNKNOWN;
    region.region = id.region;
    let main = likely(region);
    Some(
        !main.language.is_unknown()
            && numbers(&main)?.decimal == locale.numbers.decimal
            && order(&main)?.day_before_month == locale.order.day_before_month,
    )
}

fn describe(id: &LanguageIdentifier) -> Option<Locale> {
    // 1 January 2023 was a Sunday.
    let week = || (1..=7).map(|day| civil::datetime(2023, 1, day, 0, 0, 0, 0));
    let days = |pattern, length| {
        spell(id, pattern, week(), |names| {
            names.include_weekday_names(length)
        })
    };
    let halves = [1, 13].map(|hour| SAMPLE.at(hour, 0, 0, 0));
    let mut names = Names {
        months: months(id, false)?,
        months_in_dates: months(id, true)?,
        days: Spellings {
            long: days("cccc", WeekdayNameLength::StandaloneWide)?,
            short: days("ccc", WeekdayNameLength::StandaloneAbbreviated)?,
        },
        halves_of_day: spell(id, "a", halves, |names| {
            names.include_day_period_names(DayPeriodNameLength::Abbreviated)
        })?,
        fillers: Vec::new(),
    };
    names.fillers = write_date(id, long_date(), SAMPLE)?
        .replace(&names.days.long[2], " ")
        .split(|mark: char| mark.is_whitespace() || mark.is_numeric() || ".,،".contains(mark))
        .map(|word| word.trim_end_matches(&*names.months_in_dates.long[10]))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect();
    Some(Locale {
        tag: id.to_string(),
        numbers: numbers(id)?,
        order: order(id)?,
        names,
    })
}

/// Formulas read and write ASCII digits in every language.
fn with_ascii_digits(id: &LanguageIdentifier) -> Option<icu_locale::Locale> {
    format!("{id}-u-nu-latn").parse().ok()
}

fn preferences(id: &LanguageIdentifier) -> Option<DateTimeFormatterPreferences> {
    with_ascii_digits(id).map(Into::into)
}

fn numbers(id: &LanguageIdentifier) -> Option<Numbers> {
    let formatter =
        DecimalFormatter::try_new(with_ascii_digits(id)?.into(), Default::default()).ok()?;
    let sample = formatter.format(&"1111111111.1".parse().ok()?).to_string();
    let mut marks = sample.chars().filter(|mark| *mark != '1');
    let (group, decimal) = (marks.next()?, marks.next_back()?);
    Some(Numbers {
        decimal,
        group,
        group_size: sample.split(group).nth(1)?.len().max(1),
    })
}

fn order(id: &LanguageIdentifier) -> Option<DateOrder> {
    let is_before = |fields, first, second| {
        let sample = write_date(id, fields, SAMPLE)?;
        Some(sample.find(first)? < sample.find(second)?)
    };
    let year_first = is_before(short_date(), "33", "22")?;
    // A language that starts with the year may still put the day first without one, as Swedish does.
    let without_year = year_first.then(|| is_before(DateFieldSet::MD(MD::short()), "22", "11"));
    Some(DateOrder {
        day_before_month: without_year
            .flatten()
            .or_else(|| is_before(short_date(), "22", "11"))?,
        year_first,
    })
}

fn months(id: &LanguageIdentifier, in_dates: bool) -> Option<Spellings> {
    use MonthNameLength::{Abbreviated, StandaloneAbbreviated, StandaloneWide, Wide};
    let year = || (1..=12).map(|month| civil::datetime(2023, month, 1, 0, 0, 0, 0));
    let all = |pattern, length| {
        spell(id, pattern, year(), |names| {
            names.include_month_names(length)
        })
    };
    let (long, short) = match in_dates {
        true => (all("MMMM", Wide)?, all("MMM", Abbreviated)?),
        false => (
            all("LLLL", StandaloneWide)?,
            all("LLL", StandaloneAbbreviated)?,
        ),
    };
    Some(Spellings { long, short })
}

type NameStore = FixedCalendarDateTimeNames<Gregorian, CompositeDateTimeFieldSet>;

/// What a pattern of one field gives for each sample.
fn spell(
    id: &LanguageIdentifier,
    pattern: &str,
    samples: impl IntoIterator<Item = civil::DateTime>,
    include: impl FnOnce(&mut NameStore) -> Result<&mut NameStore, PatternLoadError>,
) -> Option<Vec<String>> {
    let mut names = NameStore::try_new(preferences(id)?).ok()?;
    include(&mut names).ok()?;
    let pattern: DateTimePattern = pattern.parse().ok()?;
    let formatter = names.with_pattern_unchecked(&pattern);
    let name = |at: civil::DateTime| {
        let (date, time) = (date_of(at.date())?, time_of(at.time())?);
        let formatted = formatter.format(&DateTime { date, time });
        Some(formatted.try_write_to_string().ok()?.into_owned())
    };
    samples.into_iter().map(name).collect()
}

fn date_of(date: civil::Date) -> Option<Date<Gregorian>> {
    Date::try_new_gregorian(date.year().into(), date.month() as u8, date.day() as u8).ok()
}

fn time_of(time: civil::Time) -> Option<Time> {
    let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(|part| part as u8);
    Time::try_new(hour, minute, second, 0).ok()
}

fn short_date() -> DateFieldSet {
    DateFieldSet::YMD(YMD::short().with_year_style(YearStyle::Full))
}

fn long_date() -> DateFieldSet {
    DateFieldSet::YMDE(YMDE::long())
}

fn write_date(id: &LanguageIdentifier, fields: DateFieldSet, date: civil::Date) -> Option<String> {
    let formatter = FixedCalendarDateTimeFormatter::try_new(preferences(id)?, fields).ok()?;
    Some(formatter.format(&date_of(date)?).to_string())
}

pub(crate) fn write_named(
    format: NamedFormat,
    at: civil::DateTime,
    locale: &Locale,
) -> Option<String> {
    let id = locale.tag.parse().ok()?;
    let (date_fields, time_fields) = match format.is_long {
        true => (long_date(), T::hms()),
        false => (short_date(), T::hm()),
    };
    let mut parts = Vec::new();
    if format.has_date {
        parts.push(write_date(&id, date_fields, at.date())?);
    }
    if format.has_time {
        let mut preferences = preferences(&id)?;
        preferences.hour_cycle = format.has_24_hours.then_some(HourCycle::H23);
        let formatter = NoCalendarFormatter::try_new(preferences, time_fields).ok()?;
        parts.push(formatter.format(&time_of(at.time())?).to_string());
    }
    Some(parts.join(" "))
}

/// Bytes that order as the texts do under Unicode's default collation, which is also English's.
pub(crate) fn sort_key(text: &str) -> Vec<u8> {
    static COLLATOR: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default())
            .expect("the root collation is compiled in")
    });
    let mut key = Vec::new();
    let Ok(()) = COLLATOR.write_sort_key_to(text, &mut key);
    key
}
