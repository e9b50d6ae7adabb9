//! Formats that are valid, and print something other than their author meant.

use super::{Format, Token};

/// Why a format of `Text` is likely a mistake, and the format that was probably meant.
pub fn format_slip(text: &str) -> Option<(String, Option<&'static str>)> {
    let format = Format::parse(text).ok()?;
    let meant = match text.trim().to_ascii_lowercase().as_str() {
        "currency" | "money" | "number" | "decimal" | "c" | "c2" | "n" | "n2" => Some("#,##0.00"),
        "integer" | "c0" | "n0" => Some("#,##0"),
        "fixed" | "f" | "f2" | "%.2f" | ".2f" => Some("0.00"),
        "percent" | "percentage" | "p" | "p0" => Some("0%"),
        "date" | "iso" | "%y-%m-%d" => Some("yyyy-mm-dd"),
        "time" | "%h:%m" => Some("hh:mm"),
        _ => None,
    };
    let is_date_letter = |letter: char| "ymdhs".contains(letter.to_ascii_lowercase());
    let bare = unquoted(text).to_ascii_lowercase().replace("am/pm", " ");
    // `T` and `Z` stand beside the parts of an ISO date.
    let is_garbled = |word: &&str| {
        word.contains(is_date_letter)
            && word.contains(|letter| !is_date_letter(letter) && !"tz".contains(letter))
    };
    let garbled = bare
        .split(|c: char| !c.is_ascii_alphabetic())
        .find(is_garbled);
    let shows_value = |token: &Token| {
        matches!(
            token,
            Token::Digit(_) | Token::Date(..) | Token::HalfOfDay(_)
        )
    };
    let is_constant = matches!(&format.0[..], [only] if !only.iter().any(shows_value));
    let reason = if let Some(word) = garbled {
        let letter = word.chars().find(|letter| is_date_letter(*letter))?;
        format!("the `{letter}` in `{word}` is printed as part of a date")
    } else if bare
        .split('%')
        .skip(1)
        .any(|rest| rest.starts_with(is_date_letter))
    {
        "its `%` is printed as it stands".to_owned()
    } else if meant.is_some() || is_constant && bare.contains(|c: char| c.is_ascii_alphabetic()) {
        "its letters are printed as they stand".to_owned()
    } else {
        return None;
    };
    Some((reason, meant))
}

/// The format with a space for each part that is in quotes or after a backslash.
fn unquoted(text: &str) -> String {
    let (mut in_quotes, mut is_escaped) = (false, false);
    let bare = |character: char| {
        let was_escaped = is_escaped;
        is_escaped = character == '\\' && !was_escaped && !in_quotes;
        in_quotes ^= character == '"' && !was_escaped;
        if was_escaped || in_quotes {
            ' '
        } else {
            character
        }
    };
    text.chars().map(bare).collect()
}
