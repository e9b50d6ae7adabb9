//! Files written for .NET hold lines such as `value: =[{id: 3}]`, which YAML refuses or misreads.

use std::ops::Range;

/// The bytes of each unquoted formula that a standard parser would not take as one piece of text.
pub fn bare_formulas(source: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut end) = (Vec::new(), 0);
    // Lines that are indented at least this far go on with the value of an earlier line.
    let mut continued_from = None;
    for whole_line in source.split_inclusive(['\n', '\r']) {
        end += whole_line.len();
        let line = whole_line.trim_start_matches('\u{feff}');
        let column_of = |rest: &str| line.len() - rest.len();
        let indented = line.trim_start();
        let is_marker = line.starts_with("---") || line.starts_with('%');
        if indented.is_empty()
            || is_marker
            || continued_from.is_some_and(|from| column_of(indented) >= from)
        {
            continue;
        }
        let (mut entry, mut owner) = (indented, column_of(indented));
        while let Some(item) = entry.strip_prefix("- ") {
            (owner, entry) = (column_of(entry) + 1, item.trim_start());
        }
        let value = match after_key(entry) {
            Some(value) => {
                owner = column_of(entry) + 1;
                value
            }
            None => entry,
        };
        let value = without_properties(value);
        let is_empty = value.is_empty() || value.starts_with('#') || value.trim_end() == "-";
        continued_from = (!is_empty).then_some(owner);
        let formula = before_comment(value);
        if value.starts_with('=') && confuses_yaml(formula) {
            let start = end - value.len();
            ranges.push(start..start + formula.len());
        }
    }
    ranges
}

/// The source with those bytes overwritten by harmless text, so that every span still holds.
pub(super) fn mask(source: &str, formulas: &[Range<usize>]) -> String {
    let mut masked = source.to_owned();
    for range in formulas {
        masked.replace_range(range.clone(), &"x".repeat(range.len()));
    }
    masked
}

/// What follows `key:`, if the entry starts with a key.
fn after_key(entry: &str) -> Option<&str> {
    let rest = match entry.chars().next()? {
        '=' | '{' | '[' | '#' | '|' | '>' => return None,
        quote @ ('"' | '\'') => entry[1..]
            .split_once(quote)?
            .1
            .trim_start()
            .strip_prefix(':')?,
        _ => {
            let mut rests = entry.match_indices(':').map(|(at, _)| &entry[at + 1..]);
            rests.find(|rest| rest.chars().next().is_none_or(char::is_whitespace))?
        }
    };
    Some(rest.trim_start())
}

/// Passes over an anchor and a tag.
fn without_properties(mut value: &str) -> &str {
    while value.starts_with(['&', '!']) {
        value = value
            .trim_start_matches(|c: char| !c.is_whitespace())
            .trim_start();
    }
    value
}

fn before_comment(formula: &str) -> &str {
    let (mut quote, mut previous) = (None, '=');
    for (at, character) in formula.char_indices() {
        match (character, quote) {
            ('#', None) if previous.is_whitespace() => return formula[..at].trim_end(),
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        previous = character;
    }
    formula.trim_end()
}

fn confuses_yaml(formula: &str) -> bool {
    formula.ends_with(':')
        || [": ", ":\t", " #", "\t#"]
            .iter()
            .any(|pair| formula.contains(pair))
}
