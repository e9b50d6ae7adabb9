//! Numbers, dates and times as people anywhere type them.
//!
//! `Value` and `DateValue` are told a language and follow Power Fx. These readers are told none, so
//! they go by the text alone, and refuse what it leaves open.

mod moment;
mod number;

pub use moment::{date, date_time, time, written_date_time};
pub use number::{Points, first_number, number};
use unicode_general_category::{GeneralCategory, get_general_category};

/// Why text was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    /// It is nothing of the kind.
    Invalid,
    /// It has several meanings, or lacks a part. The advice never quotes it, as it may be a secret.
    InDoubt(&'static str),
}

/// The text with ASCII in place of other scripts' digits and of typographers' signs.
fn plain(text: &str) -> String {
    let ascii = |character: char| match character {
        _ if character.is_whitespace() => Some(' '),
        _ if character.is_ascii() => Some(character),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => Some('-'),
        // Arabic's separator of thousands is never a point, and nor is an apostrophe.
        '’' | '\u{66c}' => Some('\''),
        '\u{66b}' => Some('.'),
        '\u{66a}' => Some('%'),
        '\u{60c}' => Some(','),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(character) - 0xfee0),
        _ => match get_general_category(character) {
            // Marks of direction come along when right-to-left text is copied.
            GeneralCategory::Format => None,
            GeneralCategory::DecimalNumber => ascii_digit(character),
            _ => Some(character),
        },
    };
    let text: String = text.chars().filter_map(ascii).collect();
    text.trim().to_owned()
}

/// Unicode encodes digits only in runs from zero to nine.
fn ascii_digit(digit: char) -> Option<char> {
    let earlier = ('\0'..digit)
        .rev()
        .take_while(|other| get_general_category(*other) == GeneralCategory::DecimalNumber);
    char::from_digit(earlier.count() as u32 % 10, 10)
}
