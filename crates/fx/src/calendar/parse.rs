//! Reading dates and times that people type, and the ISO 8601 of JSON.

use jiff::civil::Date;

use super::{DAY, HOUR, MINUTE, SECOND, millis_of};
use crate::locale::Locale;

/// No date is longer, and the limit keeps the work small.
const LONGEST_TEXT: usize = 200;

/// The parts that some text gave.
#[derive(Default)]
pub(crate) struct Parsed {
    year: Option<i16>,
    month_and_day: Option<(i8, i8)>,
    time: Option<i64>,
    /// How far ahead of UTC the text is.
    offset: i64,
}

impl Parsed {
    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }

    pub fn time_of_day(&self) -> i64 {
        (self.time.unwrap_or(0) - self.offset).rem_euclid(DAY)
    }

    /// Whether the text gives a date without its year.
    pub fn needs_year(&self) -> bool {
        self.year.is_none() && self.month_and_day.is_some()
    }

    /// The instant in UTC. `today` supplies what the text leaves out.
    pub fn instant(&self, today: Option<Date>) -> Option<i64> {
        let year = self.year.or(today.map(Date::year))?;
        let (month, day) = self
            .month_and_day
            .or(today.map(|day| (day.month(), day.day())))?;
        let date = Date::new(year, month, day).ok()?;
        Some(millis_of(date.into()) + self.time.unwrap_or(0) - self.offset)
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

    /// Runs `read`, and stays in place if it fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = Cursor(self.0);
        read(&mut ahead).inspect(|_| self.0 = ahead.0)
    }
}

/// Reads a date, a time or both, in the orders and spellings that .NET accepts.
pub(crate) fn parse(text: &str, locale: &Locale) -> Option<Parsed> {
    let mut cursor = Cursor(Some(text.trim()).filter(|text| text.len() <= LONGEST_TEXT)?);
    let mut parsed = Parsed::default();
    let mut numbers = Vec::new();
    let (mut month, mut weekday) = (None, None);
    while let Some(next) = cursor.0.chars().next() {
        if let Some(time) = cursor.attempt(Cursor::time) {
            parsed.time.replace(time).is_none().then_some(())?;
        } else if next.is_ascii_digit() {
            numbers.push(cursor.digits());
        } else if next.is_alphabetic() {
            let word = cursor.take(char::is_alphabetic).to_lowercase();
            let find = |lists: fn(&Locale) -> [&str; 2]| {
                let mut lists = lists(locale).into_iter().chain(lists(Locale::EN_US));
                lists.find_map(|names| position(names, &word))
            };
            if let Some(index) = find(|locale| [locale.months, locale.short_months]) {
                month.replace(index + 1).is_none().then_some(())?;
            } else if let Some(index) = find(|locale| [locale.days, locale.short_days]) {
                weekday = Some(index);
            } else if !matches!(&*word, "t" | "z" | "gmt" | "utc" | "de" | "feira") {
                return None;
            }
        } else if parsed.has_time() && matches!(next, '+' | '-') && numbers.len() != 1 {
            parsed.offset = cursor.offset()?;
        } else if next.is_whitespace() || matches!(next, '/' | '-' | '.' | ',') {
            cursor.eat(next);
        } else {
            return None;
        }
    }
    if month.is_none() && numbers.is_empty() {
        return parsed.has_time().then_some(parsed);
    }
    let (year, month, day) = arrange(&numbers, month, locale)?;
    // A leap year stands in for one that is left out.
    let date = Date::new(year.unwrap_or(2000), month, day)
        .ok()
        .filter(|date| date.year() > 0)?;
    if year.is_some() && weekday.is_some_and(|day| day != date.weekday().to_sunday_zero_offset()) {
        return None;
    }
    Some(Parsed {
        year,
        month_and_day: Some((month, day)),
        ..parsed
    })
}

fn position(names: &str, word: &str) -> Option<i8> {
    let matches = |name: &str| name.split(['.', '-']).next().unwrap_or(name).to_lowercase() == word;
    names.split(' ').position(matches).map(|index| index as i8)
}

/// Decides which number is the year, the month and the day.
fn arrange(numbers: &[&str], month: Option<i8>, locale: &Locale) -> Option<(Option<i16>, i8, i8)> {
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
    let ordered = |year, first, second| match locale.day_comes_first() {
        true => Some((year, small(second)?, small(first)?)),
        false => Some((year, small(first)?, small(second)?)),
    };
    match (month, numbers) {
        (Some(month), [only]) if is_year(only) => Some((year(only)?, month, 1)),
        (Some(month), [day]) => Some((None, month, small(day)?)),
        (Some(month), [first, day]) if is_year(first) => Some((year(first)?, month, small(day)?)),
        (Some(month), [day, last]) => Some((year(last)?, month, small(day)?)),
        (None, [first, month]) if is_year(first) => Some((year(first)?, small(month)?, 1)),
        (None, [month, last]) if is_year(last) => Some((year(last)?, small(month)?, 1)),
        (None, [first, second]) => ordered(None, first, second),
        (None, [first, month, day]) if is_year(first) => {
            Some((year(first)?, small(month)?, small(day)?))
        }
        (None, [first, second, last]) => ordered(year(last)?, first, second),
        _ => None,
    }
}

/// Whether text starts in the shape of `pattern`, where `0` stands for any digit.
fn has_shape(text: &str, pattern: &str) -> bool {
    let fits =
        |(byte, wanted): (u8, u8)| byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    text.len() >= pattern.len() && text.bytes().zip(pattern.bytes()).all(fits)
}

/// Reads `2024-01-02`, alone or with a time and an offset.
pub(crate) fn parse_iso_date_time(text: &str) -> Option<i64> {
    let is_date = text.len() == 10 && has_shape(text, "0000-00-00");
    (is_date || has_shape(text, "0000-00-00T00:00")).then_some(())?;
    parse(text, Locale::EN_US)?.instant(None)
}

/// Reads `03:04:05`, alone or with a fraction.
pub(crate) fn parse_iso_time(text: &str) -> Option<i64> {
    let mut cursor = Cursor(Some(text).filter(|text| has_shape(text, "00:00:00"))?);
    cursor.time().filter(|_| cursor.0.is_empty())
}
