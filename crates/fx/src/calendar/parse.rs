//! Reading dates and times that people type, and the ISO 8601 of JSON.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::words::{Word, leading_word};
use super::{HOUR, MINUTE, SECOND, millis_of, to_local};
use crate::locale::{DateOrder, Locale};

/// No date is longer, and the limit keeps the work small.
const LONGEST_TEXT: usize = 200;

/// The parts that some text gave.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Parsed {
    year: Option<i16>,
    month_and_day: Option<(i8, i8)>,
    /// False for `June 2025`, which stands for the first of the month.
    pub has_day: bool,
    pub time: Option<i64>,
    /// How far ahead of UTC the text is, if it says.
    pub offset: Option<i64>,
}

impl Parsed {
    /// Whether the text gives a date without its year.
    pub fn needs_year(&self) -> bool {
        self.year.is_none() && self.month_and_day.is_some()
    }

    /// The day and time as they were written. `today` supplies what the text leaves out.
    pub fn written(&self, today: Option<Date>) -> Option<i64> {
        let year = self.year.or(today.map(Date::year))?;
        let (month, day) = self
            .month_and_day
            .or(today.map(|day| (day.month(), day.day())))?;
        let date = Date::new(year, month, day).ok()?;
        Some(millis_of(date.into()) + self.time.unwrap_or(0))
    }

    /// As [`Self::written`], but moved to `zone` if the text has an offset.
    pub fn local(&self, today: Option<Date>, zone: &TimeZone) -> Option<i64> {
        let written = self.written(today)?;
        Some(
            self.offset
                .map_or(written, |offset| to_local(written - offset, zone)),
        )
    }
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self
            .0
            .find(|character| !wanted(character))
            .unwrap_or(self.0.len());
        let (taken, rest) = self.0.split_at(end);
        self.0 = rest;
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take(|character| character.is_ascii_digit())
    }

    fn number_below(&mut self, limit: i64) -> Option<i64> {
        self.digits().parse().ok().filter(|number| *number < limit)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.0
            .strip_prefix(mark)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    /// Reads `am` or `pm`, and gives the hours that it adds.
    fn half_of_day(&mut self) -> Option<i64> {
        let mut ahead = Cursor(self.0.trim_start());
        let word = ahead.take(|character| character.is_alphabetic() || character == '.');
        let hours = match &*word.replace('.', "").to_ascii_lowercase() {
            "am" => 0,
            "pm" => 12,
            _ => return None,
        };
        self.0 = ahead.0;
        Some(hours)
    }

    /// Reads `h:mm[:ss[.fff]] [am|pm]` or `h am|pm`.
    fn time(&mut self) -> Option<i64> {
        let mut hour = self.number_below(24)?;
        let mut rest = 0;
        let has_minutes = self.eat(':');
        if has_minutes {
            rest = self.number_below(60)? * MINUTE;
            if self.eat(':') {
                rest += self.number_below(60)? * SECOND;
                if self.eat('.') {
                    rest += format!("{:0<3.3}", self.digits()).parse::<i64>().ok()?;
                }
            }
        }
        match self.half_of_day() {
            Some(0) if hour > 12 => return None,
            Some(added) => hour = hour % 12 + added,
            None if !has_minutes => return None,
            None => {}
        }
        Some(hour * HOUR + rest)
    }

    /// Reads `+hh:mm`, `+hhmm` or `+hh`.
    fn offset(&mut self) -> Option<i64> {
        let sign = if self.eat('-') {
            -1
        } else {
            self.eat('+').then_some(1)?
        };
        let digits = self.digits();
        let number: i64 = digits.parse().ok()?;
        let (hours, minutes) = match digits.len() {
            1 | 2 if self.eat(':') => (number, self.number_below(60)?),
            1 | 2 => (number, 0),
            _ => (number / 100, number % 100),
        };
        (hours <= 14 && minutes < 60).then(|| sign * (hours * HOUR + minutes * MINUTE))
    }

    /// Reads an offset that follows a time. `9:00-10:00` is a range of hours, so a minus counts
    /// only after a time that a program wrote, or in the form ` -1000` of mail.
    fn offset_of_time(&mut self, is_exact: bool) -> Option<i64> {
        let is_apart = !self.take(char::is_whitespace).is_empty();
        let is_offset =
            is_exact || self.0.starts_with('+') || is_apart && has_shape(self.0, "-0000");
        is_offset.then(|| self.offset())?
    }

    /// Runs `read`, and stays in place if it fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = Cursor(self.0);
        read(&mut ahead).inspect(|_| self.0 = ahead.0)
    }
}

/// What text holds, before it is known which number is the day.
#[derive(Default)]
pub(crate) struct Pieces<'a> {
    numbers: Vec<&'a str>,
    /// What follows the first number.
    pub separator: Option<char>,
    month: Option<i8>,
    weekday: Option<i8>,
    time: Option<i64>,
    offset: Option<i64>,
}

impl<'a> Pieces<'a> {
    pub fn read(text: &'a str, locale: &Locale) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.len() <= LONGEST_TEXT)?;
        let (mut cursor, mut pieces) = (Cursor(text), Self::default());
        let (mut half_of_day, mut is_iso, mut ends_with_time) = (None, false, false);
        while let Some(next) = cursor.0.chars().next() {
            let start = cursor.0;
            if let Some(time) = cursor.attempt(Cursor::time) {
                // `10-11am` is a range.
                let is_range = text[..text.len() - start.len()].ends_with('-');
                (pieces.time.replace(time).is_none() && !is_range).then_some(())?;
                ends_with_time = true;
                let has_seconds = start[..start.len() - cursor.0.len()].matches(':').count() == 2;
                pieces.offset = cursor.attempt(|ahead| ahead.offset_of_time(is_iso || has_seconds));
            } else if next.is_ascii_digit() {
                ends_with_time = false;
                pieces.numbers.push(cursor.digits());
                pieces.separator = pieces.separator.or(cursor.0.chars().next());
            } else if next.is_whitespace() || "/-.,،\u{200f}".contains(next) {
                // A dash after the time starts a range.
                let is_range = next == '-' && ends_with_time;
                (!is_range).then(|| cursor.eat(next))?;
            } else {
                let (word, rest) = leading_word(cursor.0, locale)?;
                cursor.0 = rest;
                match word {
                    Word::Month(month) => pieces.month.replace(month).is_none().then_some(())?,
                    Word::Weekday(day) => pieces.weekday = Some(day),
                    Word::HalfOfDay(hours) => half_of_day = Some(hours),
                    Word::Utc => {
                        pieces.offset = cursor.attempt(Cursor::offset).or(pieces.offset).or(Some(0))
                    }
                    Word::TimeFollows => is_iso = true,
                    Word::Filler => {}
                }
            }
        }
        if let Some(hours) = half_of_day {
            let time = pieces.time.filter(|time| hours > 0 || *time < 13 * HOUR)?;
            pieces.time = Some(time % (12 * HOUR) + hours * HOUR);
        }
        Some(pieces)
    }

    /// `None` if there is no such day, or if it is not the weekday that was named.
    pub fn arranged(&self, order: DateOrder) -> Option<Parsed> {
        let parsed = Parsed {
            time: self.time,
            offset: self.offset,
            ..Parsed::default()
        };
        if self.month.is_none() && self.numbers.is_empty() {
            return self.time.map(|_| parsed);
        }
        let (year, month, day) = self.year_month_and_day(order)?;
        // A leap year stands in for one that is left out.
        let date = Date::new(year.unwrap_or(2000), month, day.unwrap_or(1))
            .ok()
            .filter(|date| date.year() > 0)?;
        let weekday = date.weekday().to_sunday_zero_offset();
        (year.is_none() || self.weekday.is_none_or(|named| named == weekday)).then_some(Parsed {
            year,
            month_and_day: Some((month, date.day())),
            has_day: day.is_some(),
            ..parsed
        })
    }

    fn year_month_and_day(&self, order: DateOrder) -> Option<(Option<i16>, i8, Option<i8>)> {
        let is_year = |digits: &str| digits.len() > 2;
        let small = |digits: &str| digits.parse::<i8>().ok();
        let year = |digits: &str| {
            let year: i16 = digits.parse().ok()?;
            Some(Some(match year {
                _ if is_year(digits) => year,
                ..50 => 2000 + year,
                _ => 1900 + year,
            }))
        };
        let whole = |year, month, day| Some((year, month, Some(small(day)?)));
        let ordered = |year, first, second| match order.day_before_month {
            true => whole(year, small(second)?, first),
            false => whole(year, small(first)?, second),
        };
        match (self.month, &self.numbers[..]) {
            (Some(month), [only]) if is_year(only) => Some((year(only)?, month, None)),
            (Some(month), [day]) => whole(None, month, day),
            (Some(month), [first, day]) if is_year(first) => whole(year(first)?, month, day),
            (Some(month), [day, last]) => whole(year(last)?, month, day),
            (None, [first, month]) if is_year(first) => Some((year(first)?, small(month)?, None)),
            (None, [month, last]) if is_year(last) => Some((year(last)?, small(month)?, None)),
            (None, [first, second]) => ordered(None, first, second),
            (None, [first, month, day]) if is_year(first) || order.year_first && !is_year(day) => {
                whole(year(first)?, small(month)?, day)
            }
            (None, [first, second, last]) => ordered(year(last)?, first, second),
            _ => None,
        }
    }
}

/// Reads a date, a time or both, in the orders and spellings that .NET accepts.
pub(crate) fn parse(text: &str, locale: &Locale) -> Option<Parsed> {
    Pieces::read(text, locale)?.arranged(locale.order)
}

/// Whether text starts in the shape of `pattern`, where `0` stands for any digit.
fn has_shape(text: &str, pattern: &str) -> bool {
    let fits =
        |(byte, wanted): (u8, u8)| byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(fits)
}

/// Reads `2024-01-02`, alone or with a time and an offset.
pub(crate) fn parse_iso_date_time(text: &str) -> Option<Parsed> {
    let is_date = text.len() == 10 && has_shape(text, "0000-00-00");
    (is_date || has_shape(text, "0000-00-00T00:00")).then_some(())?;
    parse(text, Locale::en_us())
}

/// Reads `03:04:05`, alone or with a fraction.
pub(crate) fn parse_iso_time(text: &str) -> Option<i64> {
    let mut cursor = Cursor(Some(text).filter(|text| has_shape(text, "00:00:00"))?);
    cursor.time().filter(|_| cursor.0.is_empty())
}
