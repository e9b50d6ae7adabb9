use super::{Unread, plain};
use crate::number::{Digits, is_currency};
use crate::value::Value;

/// What to make of `1.500`, which is fifteen hundred in much of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Points {
    /// A fraction, as programs write it.
    Trusted,
    /// In doubt: a person would leave out the last zero of a fraction.
    Questioned,
}

const POINT: Unread = Unread::InDoubt(
    "the point could mark thousands or a fraction; write the number without grouping, or with fewer decimals",
);
const GROUPS: Unread =
    Unread::InDoubt("the digits are not in groups of three; write the number without grouping");
const SIGN: Unread = Unread::InDoubt(
    "the dash may or may not be a minus; put a minus right before the digits, or leave it out",
);
const SCALE: Unread = Unread::InDoubt("write the whole number in digits, such as 2500 or 0.5");

/// Words that make the digits before them only a part of the number.
const MULTIPLIERS: &str = "k K M B bn mn mil mio Mio hundred thousand million millions billion billions trillion lakh crore dozen";

/// Text that is one number, perhaps with a currency or percent sign.
pub fn number(text: &str, points: Points) -> Result<Value, Unread> {
    let text = plain(text);
    let numeral = Numeral::find(&text)?;
    let marks = [numeral.before, numeral.after].concat();
    let count = |is_kind: fn(char) -> bool| marks.matches(is_kind).count();
    let is_mark = |mark| is_currency(mark) || " +-%".contains(mark);
    let is_alone = marks.chars().all(is_mark)
        && count(|mark| "+-".contains(mark)) + usize::from(numeral.in_parentheses) <= 1
        && count(|mark| mark == '%' || is_currency(mark)) <= 1;
    if !is_alone {
        return Err(Unread::Invalid);
    }
    let mut digits = numeral.digits(points)?;
    digits.exponent -= if marks.contains('%') { 2 } else { 0 };
    digits.to_value().ok_or(Unread::Invalid)
}

/// The first number among other words, such as a unit.
pub fn first_number(text: &str, points: Points) -> Result<Value, Unread> {
    let text = plain(text);
    let numeral = Numeral::find(&text)?;
    if numeral.is_only_a_part() {
        return Err(SCALE);
    }
    let decimal = numeral.digits(points)?.to_decimal();
    decimal.map(Value::Decimal).ok_or(Unread::Invalid)
}

/// The first digits of some text, with the marks among them.
struct Numeral<'a> {
    before: &'a str,
    body: &'a str,
    /// Empty, or such as `e-3`.
    exponent: &'a str,
    after: &'a str,
    /// Whether the whole text is, as accountants write a negative amount.
    in_parentheses: bool,
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

impl<'a> Numeral<'a> {
    fn find(text: &'a str) -> Result<Self, Unread> {
        let inner = text
            .strip_prefix('(')
            .and_then(|inner| inner.strip_suffix(')'))
            .filter(|inner| !inner.contains(['(', ')']));
        let text = inner.unwrap_or(text);
        let first = text
            .find(|character: char| character.is_ascii_digit())
            .ok_or(Unread::Invalid)?;
        // The point of `$.99` starts the number, and that of `Rs.99` ends a word.
        let start = text[..first]
            .strip_suffix(['.', ','])
            .filter(|before| !before.ends_with(|last: char| last.is_alphabetic() || last == '.'))
            .map_or(first, str::len);
        let mut end = first;
        loop {
            end += leading_digits(&text[end..]);
            let next_group = || leading_digits(&text[end + 1..]);
            match text.as_bytes().get(end) {
                Some(b'.' | b',' | b'\'') if next_group() > 0 => end += 1,
                Some(b' ') if next_group() == 3 => end += 1,
                _ => break,
            }
        }
        let rest = &text[end..];
        let after = rest
            .strip_prefix(['e', 'E'])
            .map(|power| power.strip_prefix(['+', '-']).unwrap_or(power))
            .filter(|power| leading_digits(power) > 0)
            .map_or(rest, |power| &power[leading_digits(power)..]);
        // `20,-` is a round price, and `20.` ends a sentence.
        let endings = [",-", ".-", "."];
        let ended = endings.iter().find_map(|end| after.strip_prefix(end));
        Ok(Self {
            before: &text[..start],
            body: &text[start..end],
            exponent: &rest[..rest.len() - after.len()],
            after: ended.unwrap_or(after),
            in_parentheses: inner.is_some(),
        })
    }

    /// As in `2 million`, `1/2`, `1 1/2` and `1½`.
    fn is_only_a_part(&self) -> bool {
        let after = self.after.trim_start();
        let word = after.split(|next: char| !next.is_alphabetic()).next();
        let is_multiplier = |multiplier: &str| {
            word.is_some_and(|word| {
                word == multiplier || word.len() > 1 && word.eq_ignore_ascii_case(multiplier)
            })
        };
        let below_line = after[leading_digits(after)..].strip_prefix(['/', '⁄']);
        MULTIPLIERS.split(' ').any(is_multiplier)
            || below_line.is_some_and(|below| leading_digits(below) > 0)
            || after.starts_with(|next: char| next.is_numeric() && !next.is_ascii())
            || after.starts_with(['百', '千', '万', '萬', '億', '亿', '천', '만', '억'])
    }

    fn is_negative(&self) -> Result<bool, Unread> {
        let is_padding = |mark: char| mark == ' ' || is_currency(mark);
        let unpadded = self.before.trim_end_matches(is_padding);
        // A currency's code may stand between the sign and the digits, as in `-US$20`.
        let uncoded = unpadded.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
        let before = match unpadded.len() - uncoded.len() {
            ..=3 => uncoded,
            _ => unpadded,
        };
        let Some(lead) = before.strip_suffix('-') else {
            let last_word = unpadded.rsplit(' ').next().unwrap_or("").to_lowercase();
            let after = self.after.trim_matches(is_padding).to_lowercase();
            return Ok(self.in_parentheses
                || matches!(&*last_word, "minus" | "negative")
                || after == "-"
                || after.contains("below zero"));
        };
        let is_apart = self.before[before.len()..].starts_with(' ');
        match lead.chars().next_back() {
            _ if lead.chars().all(is_padding) => Ok(true),
            // `USD-20` may be a debt, and `mid-30s` is none.
            Some(last) if last.is_uppercase() || is_apart && last == ' ' => Err(SIGN),
            Some(last) => Ok(!last.is_alphabetic()),
            None => Ok(true),
        }
    }

    /// The digits before and after the mark that starts the fraction.
    fn split(&self, points: Points) -> Result<(&'a str, &'a str), Unread> {
        let Some(at) = self.body.rfind(['.', ',']) else {
            return Ok((self.body, ""));
        };
        let (whole, mark, fraction) = (&self.body[..at], &self.body[at..=at], &self.body[at + 1..]);
        let could_group = (1..=3).contains(&whole.len())
            && leading_digits(whole) == whole.len()
            && !whole.starts_with('0')
            && fraction.len() == 3
            && self.exponent.is_empty();
        if whole.contains(mark) || could_group && mark == "," {
            return Ok((self.body, ""));
        }
        let is_money = self.before.trim_end().ends_with(is_currency)
            || self.after.trim_start().starts_with(is_currency);
        let is_padded = points == Points::Questioned && fraction.ends_with('0');
        if could_group && (is_money || is_padded) {
            return Err(POINT);
        }
        Ok((whole, fraction))
    }

    fn digits(&self, points: Points) -> Result<Digits, Unread> {
        let (whole, fraction) = self.split(points)?;
        let groups: Vec<&str> = match whole[leading_digits(whole)..].chars().next() {
            Some(mark) => whole.split(mark).collect(),
            None => vec![whole],
        };
        if let [first, middle @ .., last] = &groups[..] {
            // India groups by twos, before the last three digits.
            let all_have = |size| middle.iter().all(|group| group.len() == size);
            let is_regular = (1..=3).contains(&first.len()) && (all_have(3) || all_have(2));
            if !is_regular || last.len() != 3 {
                return Err(GROUPS);
            }
        }
        let literal = [
            &groups.concat(),
            ".",
            &fraction.replace(' ', ""),
            self.exponent,
        ]
        .concat();
        Ok(Digits {
            negative: self.is_negative()?,
            ..Digits::literal(&literal).ok_or(GROUPS)?
        })
    }
}
