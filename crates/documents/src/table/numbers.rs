//! Numbers in cells. A column is read with one decimal mark throughout.

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

/// A longer row of digits is an id, which a spreadsheet would round.
const MOST_DIGITS: usize = 15;
/// After a plus, so many are a telephone's number.
const DIGITS_OF_A_TELEPHONE: usize = 7;
const UNITS: [char; 12] = ['%', '$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '฿'];
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];

pub(super) struct Number {
    pub value: Decimal,
    /// A currency's sign, or that of percent.
    pub unit: Option<char>,
    /// It may as well be a code, such as `007`.
    pub may_be_a_code: bool,
}

/// `mark` is `.` or `,`, and the other may group thousands.
pub(super) fn read(text: &str, mark: char) -> Option<Number> {
    // Keyboards for Chinese and Japanese give wide digits.
    let is_wide = |letter| ('\u{ff01}'..='\u{ff5e}').contains(&letter);
    if text.contains(is_wide) {
        return read(&text.nfkc().collect::<String>(), mark);
    }
    let is_digit = |letter: char| letter.is_ascii_digit();
    let owed = (text.strip_prefix('(')).and_then(|rest| rest.strip_suffix(')'));
    let text = owed.unwrap_or(text);
    let start = text.find(|letter| is_digit(letter) || letter == mark)?;
    let end = text.rfind(is_digit)? + 1;
    let body = text.get(start..end)?;
    let (mut sign, mut unit) = (owed.map(|_| '-'), None);
    for letter in text[..start].chars().chain(text[end..].chars()) {
        let earlier = match letter {
            '-' | '\u{2212}' => sign.replace('-'),
            '+' if !text.ends_with('+') => sign.replace('+'),
            _ if UNITS.contains(&letter) => unit.replace(letter),
            _ if SPACES.contains(&letter) => None,
            _ => return None,
        };
        if earlier.is_some() {
            return None;
        }
    }
    let (body, power) = body.split_once(['e', 'E']).unwrap_or((body, ""));
    let (whole, fraction) = body.split_once(mark).unwrap_or((body, ""));
    let digits = ungrouped(whole)?;
    if !fraction.chars().all(is_digit) || body.is_empty() {
        return None;
    }
    let exact = Decimal::from_str_exact(&format!("0{digits}.{fraction}"));
    let mut value = match power {
        "" => exact.ok()?,
        power => Decimal::from_scientific(&format!("{}e{power}", exact.ok()?)).ok()?,
    };
    if unit == Some('%') {
        value = value.checked_div(Decimal::ONE_HUNDRED)?;
    }
    let is_whole = fraction.is_empty();
    Some(Number {
        value: if sign == Some('-') { -value } else { value }.normalize(),
        unit,
        may_be_a_code: digits.len() > 1 && digits.starts_with('0')
            || is_whole && digits.len() > MOST_DIGITS
            || is_whole && sign == Some('+') && digits.len() >= DIGITS_OF_A_TELEPHONE
            || is_whole && power.starts_with(is_digit),
    })
}

fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|letter| !letter.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else {
        return None;
    };
    // India groups by twos, before the last three digits.
    let all_have = |size| middle.iter().all(|group| group.len() == size);
    let is_regular = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (all_have(3) || mark == ',' && all_have(2))
        && last.len() == 3;
    let is_mark = ".,'’".contains(mark) || SPACES.contains(&mark);
    let digits = groups.concat();
    (is_regular && is_mark && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}
