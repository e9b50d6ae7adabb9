//! Between the file and a browser's text box, which counts UTF-16 units and ends every line in `\n`.

use crate::patch::line_break;

/// Each character that the box shows, with its byte offset in the file.
fn letters(text: &str) -> impl DoubleEndedIterator<Item = (usize, char)> {
    let shown = text
        .char_indices()
        .filter(|(at, letter)| *letter != '\n' || !text[..*at].ends_with('\r'));
    shown.map(|(at, letter)| (at, if letter == '\r' { '\n' } else { letter }))
}

pub fn to_units(text: &str, offset: usize) -> usize {
    letters(text)
        .take_while(|(at, _)| *at < offset)
        .map(|(_, letter)| letter.len_utf16())
        .sum()
}

pub fn to_bytes(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let found = letters(text).find(|(_, letter)| {
        seen += letter.len_utf16();
        seen > units
    });
    found.map_or(text.len(), |(at, _)| at)
}

/// The file after its box came to hold `typed`. Lines outside the change keep their endings.
pub fn merge(text: &str, typed: &str) -> String {
    let (mut start, mut rest) = (text.len(), typed);
    for (at, letter) in letters(text) {
        let Some(shorter) = rest.strip_prefix(letter) else {
            start = at;
            break;
        };
        rest = shorter;
    }
    let mut end = text.len();
    for (at, letter) in letters(text).rev().take_while(|(at, _)| *at >= start) {
        let Some(shorter) = rest.strip_suffix(letter) else {
            break;
        };
        (end, rest) = (at, shorter);
    }
    [
        &text[..start],
        &rest.replace('\n', line_break(text)),
        &text[end..],
    ]
    .concat()
}
