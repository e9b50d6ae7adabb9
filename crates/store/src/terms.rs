//! What runs are found by. A term holds no space, and only what SQLite's index keeps in one token.

use std::collections::BTreeSet;
use std::fmt::Write;

/// A longer word is known by its start.
const LONGEST_WORD: usize = 40;

/// A step that a run has come to, or a lane that the step chose.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    pub step: String,
    pub lane: Option<u32>,
}

impl Reached {
    pub(crate) fn term(&self) -> String {
        let mut term = String::from("/");
        for byte in self.step.bytes() {
            match byte {
                b'a'..=b'z' | b'0'..=b'9' | b'_' => term.push(byte.into()),
                _ => _ = write!(term, "%{byte:02x}"),
            }
        }
        if let Some(lane) = self.lane {
            let _ = write!(term, "/{lane}");
        }
        term
    }

    pub(crate) fn from_term(term: &str) -> Option<Self> {
        let mut parts = term.split('/').skip(1);
        let mut pieces = parts.next()?.split('%');
        let mut step = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (byte, rest) = piece.split_at_checked(2)?;
            step.push(u8::from_str_radix(byte, 16).ok()?);
            step.extend(rest.bytes());
        }
        Some(Self {
            step: String::from_utf8(step).ok()?,
            lane: parts.next().and_then(|lane| lane.parse().ok()),
        })
    }
}

/// Thai, Chinese and Japanese put no spaces between words, so each of their letters counts as one.
fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// The runs of letters and digits, in lower case.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let mut letters = text.chars().peekable();
    std::iter::from_fn(move || {
        let first = letters.find(|letter| letter.is_alphanumeric())?;
        let mut word = String::from_iter(first.to_lowercase());
        let joins = |next: &char| next.is_alphanumeric() && !stands_alone(*next);
        while let Some(next) = letters.next_if(|next| !stands_alone(first) && joins(next)) {
            if word.len() < LONGEST_WORD {
                word.extend(next.to_lowercase());
            }
        }
        Some(word)
    })
}

/// Not everybody may read a run's error, so its words are kept apart.
pub(crate) fn of_an_error(word: &str) -> String {
    format!("%{word}")
}

/// Each once, with a space on either side.
pub(crate) fn column(terms: impl Iterator<Item = String>) -> String {
    let terms: BTreeSet<String> = terms.collect();
    (terms.iter()).fold(" ".to_owned(), |column, term| column + term + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_letters_and_digits_in_lower_case() {
        let found: Vec<_> = words("Åsa's \"ORDER\" #12-b, 返金ok*").collect();
        assert_eq!(found, ["åsa", "s", "order", "12", "b", "返", "金", "ok"]);
    }

    #[test]
    fn any_id_comes_back_from_its_term() {
        for (step, lane) in [("ask", None), ("Pay 5%/é\"", Some(2))] {
            let step = step.to_owned();
            let reached = Reached { step, lane };
            assert_eq!(Reached::from_term(&reached.term()), Some(reached));
        }
    }
}
