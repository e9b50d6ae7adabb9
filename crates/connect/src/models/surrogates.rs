//! A server whose strings are UTF-16 may end one chunk with `\ud83d` and start the next with
//! `\ude00`. No Rust string can hold such a half, so each travels as a character from the end of
//! the last private plane until its text has been put together.

use std::ops::RangeInclusive;

const HALVES: RangeInclusive<u32> = 0xD800..=0xDFFF;
const FIRST_HALVES: RangeInclusive<u32> = 0xD800..=0xDBFF;
/// From a half to the character that stands for it.
const DISTANCE: u32 = 0x10_F800 - 0xD800;

fn escaped_unit(json: &str) -> Option<u32> {
    u32::from_str_radix(json.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// JSON text, with each half that lacks its partner made into a character.
pub(super) fn protected(mut json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    while let Some(backslash) = json.find('\\') {
        let (before, escape) = json.split_at(backslash);
        safe.push_str(before);
        let half = escaped_unit(escape).filter(|unit| HALVES.contains(unit));
        let partner = escape.get(6..).and_then(escaped_unit);
        let is_whole = |first| {
            FIRST_HALVES.contains(&first)
                && partner
                    .is_some_and(|unit| HALVES.contains(&unit) && !FIRST_HALVES.contains(&unit))
        };
        let length = match half {
            Some(half) if !is_whole(half) => {
                safe.extend(char::from_u32(half + DISTANCE));
                json = &escape[6..];
                continue;
            }
            Some(_) => 12,
            None if escape.starts_with("\\\\") => 2,
            None => 1,
        };
        safe.push_str(&escape[..length]);
        json = &escape[length..];
    }
    safe + json
}

fn half_of(character: char) -> Option<u32> {
    u32::from(character)
        .checked_sub(DISTANCE)
        .filter(|unit| HALVES.contains(unit))
}

/// The text, less a last half whose partner may still come.
pub(super) fn without_open_half(text: &str) -> &str {
    let is_open = |last| half_of(last).is_some_and(|half| FIRST_HALVES.contains(&half));
    text.strip_suffix(is_open).unwrap_or(text)
}

/// The text, with its halves made into characters again.
pub(super) fn joined(text: &str) -> String {
    // Each character of the last plane starts with this byte, and other text seldom has it.
    if !text.as_bytes().contains(&0xF4) {
        return text.to_owned();
    }
    let mut units = Vec::new();
    for character in text.chars() {
        match half_of(character) {
            Some(half) => units.push(half as u16),
            None => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16_lossy(&units)
}
