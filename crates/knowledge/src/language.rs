//! A document's language, and what its words are indexed as.

use std::collections::HashMap;

use frostem::Stemmer;
use whatlang::{Lang, Script};

use crate::words::{Word, each_word, normalised, without_accents};

/// Where there is no stemmer, the start of a word stands for it.
const ROUGH_STEM: usize = 6;
const MOST_REMEMBERED: usize = 50_000;

/// Those that have a stemmer, with the codes that stemmers and lists of stop words go by.
#[rustfmt::skip]
const CODES: [(Lang, &str); 29] = [
    (Lang::Ara, "ar"), (Lang::Cat, "ca"), (Lang::Ces, "cs"), (Lang::Dan, "da"), (Lang::Deu, "de"),
    (Lang::Ell, "el"), (Lang::Eng, "en"), (Lang::Spa, "es"), (Lang::Est, "et"), (Lang::Pes, "fa"),
    (Lang::Fin, "fi"), (Lang::Fra, "fr"), (Lang::Hin, "hi"), (Lang::Hun, "hu"), (Lang::Hye, "hy"),
    (Lang::Ind, "id"), (Lang::Ita, "it"), (Lang::Lit, "lt"), (Lang::Nep, "ne"), (Lang::Nld, "nl"),
    (Lang::Nob, "no"), (Lang::Pol, "pl"), (Lang::Por, "pt"), (Lang::Ron, "ro"), (Lang::Rus, "ru"),
    (Lang::Swe, "sv"), (Lang::Tam, "ta"), (Lang::Tur, "tr"), (Lang::Ukr, "uk"),
];
const COMPOUNDING: [&str; 8] = ["da", "de", "et", "fi", "hu", "nl", "no", "sv"];

/// A code of [`CODES`], or empty for any other language.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Language(pub &'static str);

impl Language {
    const ENGLISH: Self = Self("en");

    pub fn named(code: &str) -> Self {
        let known = CODES.iter().find(|(_, own)| *own == code);
        Self(known.map_or("", |(_, own)| own))
    }

    pub fn of(sample: &str) -> Self {
        let Some(guess) = whatlang::detect(sample) else {
            return Self::ENGLISH;
        };
        let known = CODES.iter().find(|(lang, _)| *lang == guess.lang());
        match known {
            _ if !guess.is_reliable() && sample.is_ascii() => Self::ENGLISH,
            Some((_, code)) => Self(code),
            // Their own words are never stemmed, and those that they borrow are mostly English.
            None if [
                Script::Mandarin,
                Script::Hiragana,
                Script::Katakana,
                Script::Hangul,
            ]
            .contains(&guess.script()) =>
            {
                Self::ENGLISH
            }
            None => Self::default(),
        }
    }

    /// Whether it writes compounds as one word.
    pub fn compounds(self) -> bool {
        COMPOUNDING.contains(&self.0)
    }

    pub fn stop_words(self) -> &'static [&'static str] {
        stop_words::lookup(self.0).unwrap_or_default()
    }

    pub fn stem(self, word: &str) -> String {
        let stem = match Stemmer::try_from_name(self.0) {
            _ if word.contains(|letter: char| letter.is_numeric()) => word.to_owned(),
            Ok(stemmer) => stemmer.stem(word).into_owned(),
            Err(_) => word.chars().take(ROUGH_STEM).collect(),
        };
        without_accents(if stem.is_empty() { word } else { &stem })
    }

    /// Stemmers know endings by their accents, so a word that is typed without has another stem.
    fn stems(self, word: &str) -> String {
        let stem = self.stem(word);
        match (!word.is_ascii()).then(|| self.stem(&without_accents(word))) {
            Some(plain) if plain != stem => format!("{stem} {plain}"),
            _ => stem,
        }
    }
}

/// Stems a great deal of text, most of whose words come again and again.
#[derive(Default)]
pub(crate) struct Stems(HashMap<Language, HashMap<String, String>>);

impl Stems {
    /// The text's terms, with a space after each.
    pub fn terms(&mut self, language: Language, text: &str) -> String {
        let (known, mut terms) = (self.0.entry(language).or_default(), String::new());
        if known.len() > MOST_REMEMBERED {
            known.clear();
        }
        each_word(&normalised(text), |word| {
            match word {
                Word::Gram(gram) => terms.push_str(gram),
                Word::Whole(word) if let Some(stem) = known.get(word) => terms.push_str(stem),
                Word::Whole(word) => {
                    terms.push_str(known.entry(word.to_owned()).or_insert(language.stems(word)))
                }
            }
            terms.push(' ');
        });
        terms
    }
}

#[test]
fn every_listed_language_has_its_stemmer() {
    for (_, code) in CODES {
        assert!(Stemmer::try_from_name(code).is_ok(), "{code}");
    }
}
