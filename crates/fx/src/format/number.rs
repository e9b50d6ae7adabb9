use std::cmp::Ordering;

use super::{Format, Token};
use crate::locale::Locale;
use crate::number::Digits;

/// What a section asks for, with its commas resolved.
#[derive(Default)]
struct Layout {
    tokens: Vec<Token>,
    /// For each placeholder before and after the point, whether it always shows a digit.
    whole: Vec<bool>,
    fraction: Vec<bool>,
    grouped: bool,
    /// The power of ten that percent signs and trailing commas multiply by.
    scale: i64,
}

fn layout(section: &[Token]) -> Layout {
    let mut layout = Layout::default();
    let is_digit = |token: Option<&Token>| matches!(token, Some(Token::Digit(_)));
    let last_digit = section.iter().rposition(|token| is_digit(Some(token)));
    let (mut index, mut past_point) = (0, false);
    while let Some(&token) = section.get(index) {
        let before = section[..index].last();
        index += 1;
        match token {
            Token::Digit(always) if past_point => layout.fraction.push(always),
            Token::Digit(always) => layout.whole.push(always),
            Token::Point if past_point => continue,
            Token::Point => past_point = true,
            Token::Percent => layout.scale += 2,
            // After a digit, commas group or divide by thousands. Elsewhere a run is one comma.
            Token::Comma => {
                let more = section[index..]
                    .iter()
                    .take_while(|next| **next == Token::Comma)
                    .count();
                index += more;
                if is_digit(before) {
                    if last_digit < Some(index) || section.get(index) == Some(&Token::Point) {
                        layout.scale -= 3 * (more as i64 + 1);
                    } else {
                        layout.grouped |= !past_point && is_digit(section.get(index));
                    }
                    continue;
                }
            }
            _ => {}
        }
        layout.tokens.push(token);
    }
    layout
}

/// The digits before and after the point, with a half rounded away from zero.
fn rounded(number: &Digits, places: usize) -> (Vec<u8>, Vec<u8>) {
    let kept = usize::try_from(number.point() + places as i64)
        .ok()
        .filter(|_| !number.digits.is_empty());
    let mut digits: Vec<u8> = number
        .digits
        .bytes()
        .chain(std::iter::repeat(b'0'))
        .take(kept.unwrap_or(0))
        .collect();
    if kept.and_then(|kept| number.digits.as_bytes().get(kept)) >= Some(&b'5') {
        let nines = digits
            .iter()
            .rev()
            .take_while(|digit| **digit == b'9')
            .count();
        digits.truncate(digits.len() - nines);
        match digits.last_mut() {
            Some(digit) => *digit += 1,
            None => digits.push(b'1'),
        }
        digits.resize(digits.len() + nines, b'0');
    }
    digits.splice(
        ..0,
        std::iter::repeat_n(b'0', places.saturating_sub(digits.len())),
    );
    let fraction = digits.split_off(digits.len() - places);
    (digits, fraction)
}

pub(crate) fn write_number(format: &Format, mut number: Digits, locale: &Locale) -> String {
    let sign = match (number.digits.is_empty(), number.negative) {
        (true, _) => Ordering::Equal,
        (_, true) => Ordering::Less,
        _ => Ordering::Greater,
    };
    let (section, shows_sign) = format.section(sign);
    let layout = layout(section);
    number.exponent += layout.scale;
    let mut exponent = 0;
    if sign.is_ne()
        && section
            .iter()
            .any(|token| matches!(token, Token::Exponent { .. }))
    {
        exponent = number.point() - layout.whole.len() as i64;
        number.exponent -= exponent;
        // Rounding 9.99 up gives one digit too many.
        if rounded(&number, layout.fraction.len()).0.len() > layout.whole.len() {
            (exponent, number.exponent) = (exponent + 1, number.exponent - 1);
        }
    }
    let (mut whole, mut fraction) = rounded(&number, layout.fraction.len());
    let is_zero = whole.iter().chain(&fraction).all(|digit| *digit == b'0');
    let least = layout.whole.iter().skip_while(|always| !**always).count();
    whole.splice(
        ..0,
        std::iter::repeat_n(b'0', least.saturating_sub(whole.len())),
    );
    while fraction.last() == Some(&b'0') && !layout.fraction[fraction.len() - 1] {
        fraction.pop();
    }

    let mut text = String::from(if sign.is_lt() && !shows_sign && !is_zero {
        "-"
    } else {
        ""
    });
    let (mut whole, mut fraction) = (whole.into_iter(), fraction.into_iter());
    // Writes digits until only as many are left as there are placeholders to come.
    let mut write_whole = |text: &mut String, to_come: usize| {
        while whole.len() > to_come {
            text.extend(whole.next().map(char::from));
            text.extend(
                (layout.grouped && locale.numbers.groups_before(whole.len()))
                    .then_some(locale.numbers.group),
            );
        }
    };
    let mut to_come = layout.whole.len();
    for token in &layout.tokens {
        match *token {
            Token::Digit(_) if to_come > 0 => {
                to_come -= 1;
                write_whole(&mut text, to_come);
            }
            Token::Digit(_) => text.extend(fraction.next().map(char::from)),
            Token::Point => {
                write_whole(&mut text, 0);
                // As in .NET, the point goes when every digit after it does.
                let is_shown = fraction.len() > 0 || layout.fraction.is_empty();
                text.extend(is_shown.then_some(locale.numbers.decimal));
            }
            Token::Exponent {
                letter,
                always_signed,
                width,
            } => {
                text.push(letter);
                text.extend(if exponent < 0 {
                    Some('-')
                } else {
                    always_signed.then_some('+')
                });
                let digits = exponent.abs().to_string();
                text += &("0".repeat(width.saturating_sub(digits.len())) + &digits);
            }
            Token::Comma => text.push(','),
            Token::Percent => text.push('%'),
            Token::Literal(character) => text.push(character),
            Token::Date(..) | Token::Fraction(_) | Token::HalfOfDay(_) => {}
        }
    }
    text
}
