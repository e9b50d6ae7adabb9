//! From what somebody asks to a query of the index.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Result;

use crate::index::Index;
use crate::language::Language;
use crate::words::{Word, each_word, normalised, without_accents};

/// The rarest are kept.
const MOST_TERMS: usize = 64;
/// About so many passages are scored: those that have the query's rarest terms.
const MOST_CANDIDATES: u64 = 3_000;
/// In letters. A shorter word is the start of too many others.
const SHORTEST_PART: usize = 4;

/// Each as FTS5 spells it, with the number of passages that have it.
struct Terms<'a> {
    index: &'a Index,
    found: BTreeMap<String, u64>,
}

impl Terms<'_> {
    /// Whether any passage has it.
    fn add(&mut self, term: &str, is_prefix: bool) -> Result<bool> {
        let (spelt, last) = match is_prefix {
            true => (format!("\"{term}\"*"), format!("{term}{}", char::MAX)),
            false => (format!("\"{term}\""), term.to_owned()),
        };
        if !self.found.contains_key(&spelt) {
            let count = self.index.frequency(term, &last)?;
            self.found.insert(spelt.clone(), count);
        }
        Ok(self.found[&spelt] > 0)
    }

    /// It finds the compounds that start with the word, or else the word's own parts.
    fn add_compounding(&mut self, language: Language, word: &str) -> Result<()> {
        let stem = language.stem(word);
        let is_known = self.add(&stem, false)?;
        if stem.chars().count() > SHORTEST_PART {
            self.add(&stem, true)?;
        }
        let places: Vec<_> = word.char_indices().map(|(place, _)| place).collect();
        let inner = places.get(SHORTEST_PART..=places.len().saturating_sub(SHORTEST_PART));
        let inner = inner.filter(|_| !is_known).unwrap_or_default().iter();
        let heads: Vec<_> = inner.clone().rev().map(|place| &word[..*place]).collect();
        for parts in [heads, inner.map(|place| &word[*place..]).collect()] {
            for part in parts {
                if self.add(&language.stem(part), false)? {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// The most used first.
fn languages(index: &Index) -> Vec<Language> {
    let mut counts = Vec::<(Language, u32)>::new();
    for facts in index.documents.values().filter(|facts| facts.passages > 0) {
        match counts.iter_mut().find(|(own, _)| *own == facts.language) {
            Some((_, count)) => *count += facts.passages,
            None => counts.push((facts.language, facts.passages)),
        }
    }
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().map(|(language, _)| language).collect()
}

/// Leaves out the stop words of the language that the query seems to be in, unless that is all it has.
fn drop_stop_words(words: &mut BTreeSet<String>, asked: &str, languages: &[Language]) {
    let is_shouted = !asked.contains(char::is_lowercase);
    let is_abbreviation = |word: &str| {
        let (capitals, mut written) = (
            word.to_uppercase(),
            asked.split(|c: char| !c.is_alphanumeric()),
        );
        !is_shouted && word.len() > 1 && capitals != word && written.any(|own| own == capitals)
    };
    let without = |language: &Language| {
        let is_kept = |word: &&String| {
            !language.stop_words().contains(&word.as_str()) || is_abbreviation(word)
        };
        words
            .iter()
            .filter(is_kept)
            .cloned()
            .collect::<BTreeSet<_>>()
    };
    // A single stop word of a rarer language is more likely a word of the main one, as "hat" is.
    let others = languages.iter().skip(1).map(without);
    let others = others.filter(|kept| kept.len() + 2 <= words.len());
    let choices = languages.first().map(without).into_iter().chain(others);
    if let Some(fewest) = choices
        .min_by_key(BTreeSet::len)
        .filter(|kept| !kept.is_empty())
    {
        *words = fewest;
    }
}

/// Nothing if no passage has any of its words. They are stemmed in each of the documents' languages.
pub(crate) fn fts_query(index: &Index, asked: &str, wanted: usize) -> Result<Option<String>> {
    let (mut words, mut grams) = (BTreeSet::new(), BTreeSet::new());
    each_word(&normalised(asked), |word| {
        match word {
            Word::Whole(word) => words.insert(word.to_owned()),
            Word::Gram(gram) => grams.insert(gram.to_owned()),
        };
    });
    let (languages, found) = (languages(index), BTreeMap::new());
    drop_stop_words(&mut words, asked, &languages);
    let mut terms = Terms { index, found };
    for gram in &grams {
        terms.add(gram, false)?;
    }
    for (word, language) in
        (words.iter()).flat_map(|word| languages.iter().map(move |own| (word, own)))
    {
        match language.compounds() && word.chars().all(char::is_alphabetic) {
            true => terms.add_compounding(*language, word)?,
            false if terms.add(&language.stem(word), false)? => {}
            false => drop(terms.add(&language.stem(&without_accents(word)), false)?),
        }
    }
    let mut found: Vec<_> = terms
        .found
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .collect();
    found.sort_by_key(|(_, count)| *count);
    found.truncate(MOST_TERMS);
    let mut candidates = 0;
    let fits = |(_, count): &&(String, u64)| {
        let are_too_few = candidates < 2 * wanted as u64;
        candidates += count;
        are_too_few || candidates <= MOST_CANDIDATES
    };
    let rare = found.iter().take_while(fits).count();
    let any_of = |terms: &[(String, u64)]| {
        let spelt: Vec<_> = terms.iter().map(|(term, _)| term.as_str()).collect();
        spelt.join(" OR ")
    };
    Ok(match found.len() {
        0 => None,
        all if all == rare => Some(any_of(&found)),
        _ => Some(format!(
            "({}) AND ({})",
            any_of(&found[..rare]),
            any_of(&found)
        )),
    })
}
