//! Reading, writing and converting the two kinds of number.

use rust_decimal::Decimal;
use unicode_general_category::{GeneralCategory, get_general_category};

use crate::locale::Locale;
use crate::value::Value;

const MAX_SCALE: i64 = 28;
const MAX_MANTISSA: u128 = (1 << 96) - 1;

/// A number of any size, exactly as written: `digits` times ten to the `exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Digits {
    pub negative: bool,
    /// ASCII, with no leading zeros; empty for zero.
    pub digits: String,
    pub exponent: i64,
}

impl Digits {
    /// Reads a literal such as `-1.5e3`.
    pub fn literal(text: &str) -> Option<Self> {
        let (negative, text) = match text.strip_prefix('-') {
            Some(rest) => (true, rest),
            None => (false, text),
        };
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, parse_exponent(exponent)?),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let digits = digits.trim_start_matches('0').into();
        Some(Self {
            negative,
            digits,
            exponent: exponent - fraction.len() as i64,
        })
    }

    /// Reads a number as Power Fx does: with grouping, a sign or parentheses, and a currency or
    /// percent sign.
    pub fn parse(text: &str, locale: &Locale) -> Option<Self> {
        let mut rest = text.trim();
        let (mut sign, mut currency, mut percent) = (None, false, false);
        loop {
            let inner = rest
                .strip_prefix('(')
                .and_then(|inner| inner.strip_suffix(')'));
            if let (Some(inner), None) = (inner, sign) {
                (rest, sign) = (inner.trim(), Some(true));
            } else if !currency && !percent && strip_currency(&mut rest, locale) {
                currency = true;
            } else if !currency && !percent && strip_either_end(&mut rest, "%") {
                percent = true;
            } else if sign.is_none()
                && (strip_either_end(&mut rest, "-") || strip_either_end(&mut rest, "\u{2212}"))
            {
                sign = Some(true);
            } else if sign.is_none() && strip_either_end(&mut rest, "+") {
                sign = Some(false);
            } else {
                break;
            }
        }
        let mut plain = String::with_capacity(rest.len());
        let mut in_whole = true;
        for character in rest.chars() {
            match character {
                '0'..='9' => plain.push(character),
                _ if character == locale.numbers.decimal => plain.push('.'),
                _ if locale.numbers.is_group(character) && in_whole && !plain.is_empty() => {
                    continue;
                }
                'e' | 'E' | '+' | '-' if !plain.is_empty() => plain.push(character),
                _ => return None,
            }
            in_whole &= character.is_ascii_digit();
        }
        let mut number = Self::literal(&plain)?;
        number.negative = sign == Some(true);
        number.exponent -= if percent { 2 } else { 0 };
        Some(number)
    }

    pub fn of_decimal(decimal: Decimal) -> Self {
        let digits = decimal.mantissa().unsigned_abs().to_string();
        Self {
            negative: decimal.is_sign_negative(),
            digits: digits.trim_start_matches('0').into(),
            exponent: -i64::from(decimal.scale()),
        }
    }

    /// The 15 digits of a Float that can be relied on.
    pub fn of_float(float: f64) -> Option<Self> {
        let mut number = Self::literal(&format!("{float:.14e}"))?;
        number.trim_zeros();
        Some(number)
    }

    fn trim_zeros(&mut self) {
        let kept = self.digits.trim_end_matches('0').len();
        self.exponent += (self.digits.len() - kept) as i64;
        self.digits.truncate(kept);
        if kept == 0 {
            self.exponent = 0;
        }
    }

    /// How many digits stand before the point; negative for leading zeros after it.
    pub fn point(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }

    /// The nearest Decimal, or `None` if the number is too large for one.
    pub fn to_decimal(&self) -> Option<Decimal> {
        if !self.digits.is_empty() && self.point() > MAX_SCALE + 1 {
            return None;
        }
        (0..=(-self.exponent).clamp(0, MAX_SCALE))
            .rev()
            .find_map(|scale| {
                let mantissa = self
                    .mantissa(scale)
                    .filter(|found| *found <= MAX_MANTISSA)? as i128;
                let signed = if self.negative { -mantissa } else { mantissa };
                Decimal::try_from_i128_with_scale(signed, scale as u32).ok()
            })
    }

    /// The number times ten to the `scale`, with a half rounded to even.
    fn mantissa(&self, scale: i64) -> Option<u128> {
        let kept = self.point() + scale;
        if self.digits.is_empty() || kept < 0 {
            return Some(0);
        }
        let digits = self.digits.bytes().chain(std::iter::repeat(b'0'));
        let whole = digits.take(kept as usize).try_fold(0u128, |sum, digit| {
            sum.checked_mul(10)?.checked_add(u128::from(digit - b'0'))
        })?;
        let dropped = self
            .digits
            .get(kept as usize..)
            .unwrap_or("")
            .trim_end_matches('0');
        whole.checked_add(u128::from(
            dropped > "5" || (dropped == "5" && whole % 2 == 1),
        ))
    }

    /// A Decimal where one can hold the number, and otherwise a Float.
    pub fn to_value(&self) -> Option<Value> {
        let fits = |decimal: &Decimal| !decimal.is_zero() || self.digits.is_empty();
        let decimal = self.to_decimal().filter(fits).map(Value::Decimal);
        decimal.or_else(|| self.to_float().map(Value::Float))
    }

    pub fn to_float(&self) -> Option<f64> {
        let sign = if self.negative { "-" } else { "" };
        let float: f64 = format!("{sign}0{}e{}", self.digits, self.exponent)
            .parse()
            .ok()?;
        float.is_finite().then_some(float)
    }
}

/// An exponent so large that it makes any number overflow, or vanish, is cut to one that still does.
fn parse_exponent(text: &str) -> Option<i64> {
    const HUGE: i64 = 1 << 40;
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = digits.parse().unwrap_or(HUGE).min(HUGE);
    Some(if text.starts_with('-') { -size } else { size })
}

fn strip_either_end(text: &mut &str, mark: &str) -> bool {
    let stripped = text.strip_prefix(mark).or_else(|| text.strip_suffix(mark));
    stripped.map(|rest| *text = rest.trim()).is_some()
}

pub(crate) fn is_currency(character: char) -> bool {
    get_general_category(character) == GeneralCategory::CurrencySymbol
}

/// In en-US only `$` is a currency, as in Power Fx. Elsewhere any sign is, and so is `R$`.
fn strip_currency(text: &mut &str, locale: &Locale) -> bool {
    if locale.is_en_us() {
        return strip_either_end(text, "$");
    }
    let is_code = |letter: char| letter.is_ascii_uppercase();
    let leading = text.trim_start_matches(is_code).strip_prefix(is_currency);
    let trailing = || Some(text.strip_suffix(is_currency)?.trim_end_matches(is_code));
    leading
        .or_else(trailing)
        .map(|rest| *text = rest.trim())
        .is_some()
}

/// A JSON number, or its text if it is too large even for a Float.
pub(crate) fn from_json(text: &str) -> Value {
    let number = Digits::literal(text).and_then(|number| number.to_value());
    number.unwrap_or_else(|| text.into())
}

/// The nearest Float.
pub(crate) fn to_float(decimal: Decimal) -> f64 {
    // Both parts are exact as Floats here, so one division rounds correctly.
    if decimal.mantissa().unsigned_abs() < 1 << 53 && decimal.scale() <= 18 {
        decimal.mantissa() as f64 / 10u64.pow(decimal.scale()) as f64
    } else {
        Digits::of_decimal(decimal).to_float().unwrap_or_default()
    }
}

/// Keeps 15 significant digits, as .NET does, so that `Float(0.1)` comes back as `0.1`.
pub(crate) fn to_decimal(float: f64) -> Option<Decimal> {
    Digits::of_float(float)?.to_decimal()
}

/// The shortest text that reads back as the same Float, with an exponent where .NET uses one.
pub(crate) fn float_text(float: f64) -> String {
    if float == 0.0 {
        return "0".into();
    }
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?))) {
        Some((mantissa, exponent)) if !(-4..15).contains(&exponent) => {
            format!("{mantissa}E{exponent:+03}")
        }
        _ => float.to_string(),
    }
}
