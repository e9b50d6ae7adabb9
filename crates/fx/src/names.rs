//! The names that the language itself gives a meaning to.

use crate::pattern::PREDEFINED;
use crate::value::{ChoiceSet, quote_name};

/// A name as a formula spells it: in single quotes, if it needs them.
pub fn spelled(name: &str) -> String {
    quote_name(name).into_owned()
}

/// Each enumeration's name with each of its members, such as `TimeUnit` and `Days`.
pub fn enumeration_members() -> impl Iterator<Item = (&'static str, &'static str)> {
    let members = |set: ChoiceSet| {
        set.members()
            .iter()
            .map(move |(name, _)| (set.name(), *name))
    };
    let patterns = PREDEFINED.iter().map(|(name, _)| ("Match", *name));
    ChoiceSet::ALL.into_iter().flat_map(members).chain(patterns)
}

/// What is written here for a bare name that another language knows, such as `True` or `Days`.
pub fn meant_by(name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let sets = [
        "TimeUnit",
        "SortOrder",
        "DateTimeFormat",
        "StartOfWeek",
        "JSONFormat",
        "MatchOptions",
    ];
    let is_it = |(set, member): &(&str, &str)| {
        let member = member.to_lowercase();
        sets.contains(set) && (member == lower || member.strip_suffix('s') == Some(&lower))
    };
    match lower.as_str() {
        "true" | "false" => Some(lower),
        "none" | "null" | "nil" | "blank" => Some("Blank()".to_owned()),
        "today" => Some("Today()".to_owned()),
        "now" => Some("Now()".to_owned()),
        _ => (enumeration_members().find(is_it)).map(|(set, member)| format!("{set}.{member}")),
    }
}
