//! The formats of the `Text` function, which follow Excel's.

mod date;
mod number;
mod slips;

pub(crate) use date::{NamedFormat, write_date};
pub(crate) use number::write_number;
pub use slips::format_slip;

use crate::locale::Locale;
use crate::number::Digits;
use crate::value::Value;

/// What `Text(value, format)` gives for a number or a date, without running a formula.
pub fn formatted(value: &Value, format: &str) -> Option<String> {
    let (format, locale) = (Format::parse(format).ok()?, Locale::en_us());
    Some(match (value, format.is_for_dates()) {
        (Value::Decimal(number), false) => {
            write_number(&format, Digits::of_decimal(*number), locale)
        }
        (Value::Date(date), true) => write_date(&format, (*date).into(), locale),
        (Value::DateTime(at), true) => write_date(&format, *at, locale),
        _ => return None,
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Literal(char),
    /// `0`, which always shows a digit (true), or `#`.
    Digit(bool),
    Point,
    Comma,
    Percent,
    Exponent {
        letter: char,
        always_signed: bool,
        width: usize,
    },
    /// A run of one of the letters `y`, `m`, `d`, `h` and `s`.
    Date(char, usize),
    /// Digits of a second after its point.
    Fraction(usize),
    /// `AM/PM`, or `A/P` for a width of 1.
    HalfOfDay(usize),
}

/// Sections for positive numbers, negative ones and zero.
pub(crate) struct Format(Vec<Vec<Token>>);

type Parsed<T> = Result<T, &'static str>;

impl Format {
    pub fn parse(text: &str) -> Parsed<Self> {
        let (mut sections, mut tokens) = (Vec::new(), Vec::new());
        let mut rest = text;
        while let Some(character) = next(&mut rest) {
            match character {
                ';' => sections.push(checked(std::mem::take(&mut tokens))?),
                '\\' => tokens.push(Token::Literal(
                    next(&mut rest).ok_or("it ends with a backslash")?,
                )),
                '"' => {
                    let (quoted, after) = rest.split_once('"').ok_or("a quote is not closed")?;
                    tokens.extend(quoted.chars().map(Token::Literal));
                    rest = after;
                }
                _ => tokens.push(token(character, &mut rest, tokens.last())?),
            }
        }
        sections.push(checked(tokens)?);
        let format = Self(sections);
        if text.eq_ignore_ascii_case("g") || text.eq_ignore_ascii_case("general") {
            Err("the general format is not supported")
        } else if format.0.len() > 3 {
            Err("it has more than three sections")
        } else if format.is_for_dates()
            && format
                .0
                .iter()
                .flatten()
                .any(|token| matches!(token, Token::Digit(_)))
        {
            Err("it mixes digits with parts of a date")
        } else {
            Ok(format)
        }
    }

    pub fn is_for_dates(&self) -> bool {
        self.0
            .iter()
            .flatten()
            .any(|token| matches!(token, Token::Date(..) | Token::HalfOfDay(_)))
    }

    /// The section for a value, and whether that section stands for the minus sign itself.
    fn section(&self, sign: std::cmp::Ordering) -> (&[Token], bool) {
        let index = match sign {
            std::cmp::Ordering::Greater => 0,
            std::cmp::Ordering::Less => 1,
            std::cmp::Ordering::Equal => 2,
        };
        match self.0.get(index).filter(|section| !section.is_empty()) {
            Some(section) => (section, index == 1),
            None => (&self.0[0], false),
        }
    }
}

fn next(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

fn run<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (run, after) = rest.split_at(
        rest.find(|character| !wanted(character))
            .unwrap_or(rest.len()),
    );
    *rest = after;
    run
}

fn eat(rest: &mut &str, word: &str) -> bool {
    let found = rest
        .split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word));
    found.map(|(_, after)| *rest = after).is_some()
}

fn token(character: char, rest: &mut &str, previous: Option<&Token>) -> Parsed<Token> {
    let is_digit = |character| matches!(character, '0' | '#');
    let has_exponent = rest.starts_with('0')
        || rest
            .strip_prefix(['+', '-'])
            .is_some_and(|digits| digits.starts_with(is_digit));
    Ok(match character.to_ascii_lowercase() {
        '0' | '#' => Token::Digit(character == '0'),
        '.' if matches!(previous, Some(Token::Date('s', _))) && rest.starts_with('0') => {
            Token::Fraction(run(rest, |character| character == '0').len())
        }
        '.' => Token::Point,
        ',' => Token::Comma,
        '%' => Token::Percent,
        'e' if has_exponent => {
            let always_signed = !eat(rest, "-") && eat(rest, "+");
            let digits = run(rest, is_digit);
            let width = digits.matches('0').count() + usize::from(digits.ends_with('#'));
            Token::Exponent {
                letter: character,
                always_signed,
                width,
            }
        }
        'a' if eat(rest, "m/pm") => Token::HalfOfDay(2),
        'a' if character == 'A' && eat(rest, "/p") => Token::HalfOfDay(1),
        'a' if eat(rest, "/p") => return Err("write `A/P` in capitals"),
        letter @ ('y' | 'm' | 'd' | 'h' | 's') => {
            match 1 + run(rest, |next| next.eq_ignore_ascii_case(&letter)).len() {
                5.. if letter == 'm' => return Err("a month has at most four letters `m`"),
                count => Token::Date(letter, count),
            }
        }
        '/' if matches!(previous, Some(Token::Digit(_))) => {
            return Err("fractions are not supported");
        }
        '[' | ']' | '*' | '_' | '?' | '@' => {
            return Err("`[`, `]`, `*`, `_`, `?` and `@` need a backslash before them");
        }
        _ => Token::Literal(character),
    })
}

fn checked(section: Vec<Token>) -> Parsed<Vec<Token>> {
    let mut after = section
        .iter()
        .skip_while(|token| !matches!(token, Token::Exponent { .. }))
        .skip(1);
    match after.any(|token| !matches!(token, Token::Literal(_) | Token::Comma)) {
        true => Err("only plain text may follow an exponent"),
        false => Ok(section),
    }
}
