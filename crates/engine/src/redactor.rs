//! Hides secrets by their values, in whatever text or data they turn up.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match, MatchKind};
use baton_fx::{Dialect, Formula, Host, Name, Value};
use baton_lang::{MASK, is_secret_name};
use serde_json::Value as Json;

/// A shorter secret may be part of any word or number by chance.
pub(crate) const DISTINCTIVE_LENGTH: usize = 4;

/// The ways in which a workflow escapes text. Where one adds quotes, they are taken off.
static ESCAPES: LazyLock<Vec<Formula>> = LazyLock::new(|| {
    let sources = [
        "EncodeUrl(x)",
        "EncodeHTML(x)",
        r#"Substitute(x, """", """""")"#,
        "With({json: JSON(x)}, Mid(json, 2, Len(json) - 2))",
    ];
    let compile = |source| Formula::compile(source, Dialect::Workflow).ok();
    sources.into_iter().filter_map(compile).collect()
});

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Absent if there are no secrets.
    finder: Option<AhoCorasick>,
    /// What takes the place of each of the finder's patterns.
    replacements: Vec<Name>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mask = Name::from(MASK);
        Self::replacing(secrets.into_iter().map(|secret| (secret, mask.clone())))
    }

    /// Each secret comes with the text to put in its place.
    pub fn replacing<'a>(secrets: impl IntoIterator<Item = (&'a str, Name)>) -> Self {
        let (patterns, replacements): (Vec<_>, Vec<_>) = secrets
            .into_iter()
            .map(|(secret, replacement)| (secret.trim(), replacement))
            .filter(|(secret, _)| !secret.is_empty())
            .flat_map(|(secret, replacement)| {
                spellings(secret).map(move |spelling| (spelling, replacement.clone()))
            })
            .unzip();
        let build = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .match_kind(MatchKind::LeftmostLongest)
                .ascii_case_insensitive(true)
                .build(&patterns)
                .ok()
        };
        Self {
            finder: (!patterns.is_empty()).then(build).flatten(),
            replacements,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.finder.is_none()
    }

    pub fn finds(&self, text: &str) -> bool {
        self.finder
            .as_ref()
            .is_some_and(|finder| finder.is_match(text))
    }

    /// Hides every occurrence of a secret, however short.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |_| true)
    }

    /// As [`text`](Self::text), but a short secret counts only as a word or number of its own.
    /// This is for results, which a chance match would damage.
    pub fn words<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let joins = |place: usize| {
            let (before, after) = text.split_at(place);
            let pair = before.chars().next_back().zip(after.chars().next());
            pair.is_some_and(|(a, b)| {
                a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric()
            })
        };
        self.replace(text, |found| {
            found.len() >= DISTINCTIVE_LENGTH || !joins(found.start()) && !joins(found.end())
        })
    }

    fn replace<'a>(&self, text: &'a str, counts: impl Fn(&Match) -> bool) -> Cow<'a, str> {
        let (mut hidden, mut copied) = (String::new(), 0);
        let found = self.finder.iter().flat_map(|finder| finder.find_iter(text));
        for found in found.filter(counts) {
            hidden.push_str(&text[copied..found.start()]);
            hidden.push_str(&self.replacements[found.pattern().as_usize()]);
            copied = found.end();
        }
        match copied {
            0 => text.into(),
            _ => (hidden + &text[copied..]).into(),
        }
    }

    /// Hides secrets in each text and number as [`words`](Self::words) does. Names do not count.
    pub fn json(&self, json: &mut Json) {
        match json {
            _ if self.is_empty() => {}
            Json::Object(fields) => fields.values_mut().for_each(|field| self.json(field)),
            Json::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Json::String(text) => *text = self.words(text).into_owned(),
            Json::Number(number) => {
                if let Cow::Owned(hidden) = self.words(&number.to_string()) {
                    *json = hidden.parse().map_or(hidden.into(), Json::Number);
                }
            }
            Json::Null | Json::Bool(_) => {}
        }
    }

    /// The value with every secret hidden, and all that is held under a secret-looking name.
    pub fn value(&self, value: &Value, is_secret: bool) -> Value {
        match value {
            Value::Blank | Value::Boolean(_) => value.clone(),
            _ if is_secret => MASK.into(),
            Value::Record(record) => Value::Record(
                record
                    .iter()
                    .map(|(name, field)| (name.clone(), self.value(field, is_secret_name(name))))
                    .collect(),
            ),
            Value::Table(table) => Value::Table(
                table
                    .rows()
                    .iter()
                    .map(|row| self.value(row, false))
                    .collect(),
            ),
            _ if self.is_empty() => value.clone(),
            Value::Text(text) => self.text(text).as_ref().into(),
            other => match self.words(&other.render()) {
                Cow::Owned(hidden) => hidden.into(),
                Cow::Borrowed(_) => other.clone(),
            },
        }
    }
}

/// The secret, and what it looks like in another case or once it is escaped.
fn spellings(secret: &str) -> impl Iterator<Item = String> + use<> {
    let mut spellings = BTreeSet::from([secret.to_owned()]);
    // The finder itself ignores the case of ASCII letters.
    if !secret.is_ascii() {
        spellings.extend([secret.to_uppercase(), secret.to_lowercase()]);
    }
    if !secret.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        for plain in spellings.clone() {
            let escaped = |escape: &Formula| Some(escape.evaluate(&Only(&plain)).ok()?.render());
            spellings.extend(ESCAPES.iter().filter_map(escaped));
            let quoted = Json::from(plain).to_string();
            spellings.insert(quoted[1..quoted.len() - 1].to_owned());
        }
    }
    spellings.into_iter()
}

/// Gives one text for every name.
struct Only<'a>(&'a str);

impl Host for Only<'_> {
    fn read(&self, _: &[Name]) -> Option<(Value, usize)> {
        Some((self.0.into(), 1))
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn random(&self) -> u64 {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_however_it_was_escaped() {
        let redactor = Redactor::new([r#" a"<é b "#]);
        for written in [
            r#"a"<é b"#,
            r#"A"<É B"#,
            r#"A""<É B"#,
            r#"a\"<é b"#,
            "a%22%3C%C3%A9%20b",
        ] {
            assert_eq!(redactor.text(&format!("({written})")), "(***)");
        }
        assert_eq!(ESCAPES.len(), 4);
    }

    #[test]
    fn a_short_secret_is_a_word_of_its_own_in_a_result() {
        let redactor = Redactor::new(["7", "long1", " "]);
        let text = "pin7 is 7, not 1774 or xlong12";
        assert_eq!(redactor.words(text), "pin*** is ***, not 1774 or x***2");
        assert_eq!(redactor.text(text), "pin*** is ***, not 1******4 or x***2");
    }
}
