use std::sync::{Arc, LazyLock};

use jiff::tz::TimeZone;

use super::{Unread, plain};
use crate::calendar::{self, Parsed, Pieces};
use crate::locale::{DateOrder, Locale};
use crate::value::Value;

const ORDER: Unread = Unread::InDoubt(
    "it is not clear which number is the day and which the month; name the month, or write year-month-day",
);
const PARTS: Unread = Unread::InDoubt("give the day, the month and the year");

/// The languages whose names of months and days are tried after English.
static LANGUAGES: LazyLock<Vec<Arc<Locale>>> = LazyLock::new(|| {
    "ar bg bn ca cs da de el es fi fr he hi hr hu id it ja ko ms nb nl pl pt ro ru sk sv tr uk vi zh"
        .split(' ')
        .filter_map(Locale::find)
        .collect()
});

/// The day that was written, whatever time and offset follow it.
pub fn date(text: &str) -> Result<Value, Unread> {
    calendar::date(with_date(text)?.written(None).ok_or(PARTS)?).ok_or(Unread::Invalid)
}

/// A time with an offset is moved to `zone`. Any other stays as it was written.
pub fn date_time(text: &str, zone: &TimeZone) -> Result<Value, Unread> {
    calendar::date_time(with_date(text)?.local(None, zone).ok_or(PARTS)?).ok_or(Unread::Invalid)
}

/// The day and hour that were written, whatever offset goes with them.
pub fn written_date_time(text: &str) -> Result<Value, Unread> {
    let mut written = with_date(text)?;
    written.offset = None;
    let moment = written.local(None, &TimeZone::UTC).ok_or(PARTS)?;
    calendar::date_time(moment).ok_or(Unread::Invalid)
}

/// The time of day that was written, whatever date and offset go with it.
pub fn time(text: &str) -> Result<Value, Unread> {
    let time = readings(&plain(text)).first().and_then(|found| found.time);
    time.map(calendar::time).ok_or(Unread::Invalid)
}

fn with_date(text: &str) -> Result<Parsed, Unread> {
    match readings(&plain(text))[..] {
        [] => Err(Unread::Invalid),
        [only] if only.has_day => Ok(only),
        [_] => Err(PARTS),
        _ => Err(ORDER),
    }
}

/// Each different thing that the text may mean.
fn readings(text: &str) -> Vec<Parsed> {
    let all_pieces = match Pieces::read(text, Locale::en_us()) {
        Some(pieces) => vec![pieces],
        None if !text.contains(char::is_alphabetic) => Vec::new(),
        None => LANGUAGES
            .iter()
            .filter_map(|locale| Pieces::read(text, locale))
            .collect(),
    };
    let mut readings = Vec::new();
    for pieces in all_pieces {
        let arranged = |day_before_month, year_first| {
            pieces.arranged(DateOrder {
                day_before_month,
                year_first,
            })
        };
        let (day_first, month_first) = (arranged(true, false), arranged(false, false));
        let found = match pieces.separator {
            // No country writes the month first with points.
            Some('.') => [day_first.or(month_first), None, None],
            Some('/') => [day_first, month_first, None],
            _ => [day_first, month_first, arranged(false, true)],
        };
        for reading in found.into_iter().flatten() {
            if !readings.contains(&reading) {
                readings.push(reading);
            }
        }
    }
    readings
}
