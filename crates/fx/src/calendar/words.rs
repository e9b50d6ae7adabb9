//! The words that a date may hold.

use crate::locale::{Locale, Spellings};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    /// From 1.
    Month(i8),
    /// From 0, for Sunday.
    Weekday(i8),
    /// The hours that it adds.
    HalfOfDay(i64),
    Utc,
    /// The `T` of ISO 8601.
    TimeFollows,
    Filler,
}

const EVERYWHERE: [(&str, Word); 5] = [
    ("z", Word::Utc),
    ("utc", Word::Utc),
    ("gmt", Word::Utc),
    ("t", Word::TimeFollows),
    ("sept", Word::Month(9)),
];

/// The longest word of the language, or of English, that `text` starts with, and what follows it.
pub(super) fn leading_word<'a>(text: &'a str, locale: &Locale) -> Option<(Word, &'a str)> {
    let english = Some(Locale::en_us()).filter(|_| !locale.is_en_us());
    words(locale)
        .chain(english.into_iter().flat_map(words))
        .chain(EVERYWHERE)
        .filter_map(|(name, word)| Some((word, after(text, name)?)))
        .min_by_key(|(_, rest)| rest.len())
}

fn words(locale: &Locale) -> impl Iterator<Item = (&str, Word)> {
    fn numbered(
        names: &Spellings,
        first: i8,
        word: fn(i8) -> Word,
    ) -> impl Iterator<Item = (&str, Word)> {
        [&names.long, &names.short]
            .into_iter()
            .flat_map(move |names| names.iter().map(String::as_str).zip((first..).map(word)))
    }
    let names = &locale.names;
    let halves = names.halves_of_day.iter().map(String::as_str);
    numbered(&names.months, 1, Word::Month)
        .chain(numbered(&names.months_in_dates, 1, Word::Month))
        .chain(halves.zip([0, 12].map(Word::HalfOfDay)))
        .chain(names.fillers.iter().map(|word| (&**word, Word::Filler)))
        // Last, as Japanese `日` is both Sunday and the mark of any day.
        .chain(numbered(&names.days, 0, Word::Weekday))
}

/// What follows `name` at the start of `text`, in any case and with or without its last point.
fn after<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (name, mut rest) = (name.trim_end_matches('.'), text.chars());
    for wanted in name.chars() {
        let found = rest.next()?;
        let is_alike = found.to_lowercase().eq(wanted.to_lowercase())
            || found.is_whitespace() && wanted.is_whitespace();
        is_alike.then_some(())?;
    }
    // Scripts without letter case may also go without spaces.
    let goes_on = match name.chars().next_back()? {
        last if last.is_ascii_digit() => char::is_numeric,
        last if last.is_lowercase() || last.is_uppercase() => char::is_alphabetic,
        _ => |_| false,
    };
    Some(rest.as_str()).filter(|rest| !rest.starts_with(goes_on))
}
