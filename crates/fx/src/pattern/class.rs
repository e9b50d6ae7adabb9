//! Sets of characters.

use unicode_general_category::get_general_category;

#[derive(Clone, Debug)]
pub(super) enum Class {
    Range(char, char),
    /// A Unicode category such as `Lu`, or a family of them such as `L`.
    Category(&'static str),
    Word,
    Space,
    Newline,
    Not(Box<Class>),
    AnyOf(Vec<Class>),
}

const CATEGORIES: &str =
    "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp Cc Cf";

pub(super) fn is_newline(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The one character that all cases of a letter come to.
pub(super) fn folded(character: char) -> char {
    let mut lower = character.to_lowercase();
    lower
        .next()
        .filter(|_| lower.len() == 0)
        .unwrap_or(character)
}

impl Class {
    pub fn single(character: char) -> Self {
        Self::Range(character, character)
    }

    pub fn category(name: &str) -> Option<Self> {
        CATEGORIES
            .split(' ')
            .find(|known| *known == name)
            .map(Self::Category)
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated {
            Self::Not(Box::new(self))
        } else {
            self
        }
    }

    /// How many tests it takes to rule a character out.
    pub fn cost(&self) -> usize {
        match self {
            Self::Not(inner) => inner.cost(),
            Self::AnyOf(parts) => parts.len(),
            _ => 1,
        }
    }

    pub fn has(&self, character: char, ignore_case: bool) -> bool {
        let category = || get_general_category(character).abbreviation();
        match self {
            Self::Range(low, high) if !ignore_case => (*low..=*high).contains(&character),
            Self::Range(low, high) if low == high => folded(*low) == folded(character),
            Self::Range(low, high) => {
                let mut upper = character.to_uppercase();
                let upper = upper
                    .next()
                    .filter(|_| upper.len() == 0)
                    .unwrap_or(character);
                [character, folded(character), upper]
                    .iter()
                    .any(|case| (low..=high).contains(&case))
            }
            Self::Category("Lu" | "Ll" | "Lt") if ignore_case => {
                matches!(category(), "Lu" | "Ll" | "Lt")
            }
            Self::Category(name) => category().starts_with(name),
            Self::Word => matches!(category().as_bytes(), [b'L', _] | b"Mn" | b"Nd" | b"Pc"),
            Self::Space => character.is_whitespace(),
            Self::Newline => is_newline(character),
            Self::Not(inner) => !inner.has(character, ignore_case),
            Self::AnyOf(parts) => parts.iter().any(|part| part.has(character, ignore_case)),
        }
    }
}
