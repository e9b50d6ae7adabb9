//! Files written for .NET hold lines such as `value: =[{id: 3}]`, which are not YAML.

use std::ops::Range;

/// The source with such formulas overwritten by harmless text of the same length, so that every
/// span still holds, and the ranges that were overwritten.
pub(super) fn mask(source: &str) -> (String, Vec<Range<usize>>) {
    let mut masked = String::with_capacity(source.len());
    let mut ranges = Vec::new();
    let mut block_owner_indent = None;
    for line in source.split_inclusive('\n') {
        let start = masked.len();
        masked.push_str(line);
        let indent = line.len() - line.trim_start().len();
        if line.trim().is_empty() || block_owner_indent.is_some_and(|owner| indent > owner) {
            continue;
        }
        let entry = line.trim_start_matches([' ', '-']).trim_end();
        let key_indent = line.len() - line.trim_start_matches([' ', '-']).len();
        let (key, value) = entry.split_once(": ").unwrap_or(("", entry));
        let value = value.trim_start();
        let owner = if key.is_empty() { indent } else { key_indent };
        block_owner_indent = value.starts_with(['|', '>']).then_some(owner);
        if !key.is_empty() && !key.starts_with(['{', '[', '#']) && confuses_yaml(value) {
            let end = start + key_indent + entry.len();
            let range = end - value.len()..end;
            masked.replace_range(range.clone(), &"x".repeat(value.len()));
            ranges.push(range);
        }
    }
    (masked, ranges)
}

fn confuses_yaml(value: &str) -> bool {
    let (code, comment) = value.split_once(" #").unwrap_or((value, ""));
    let hash_in_string = !comment.is_empty() && code.matches('"').count() % 2 == 1;
    value.starts_with('=') && (code.contains(": ") || code.ends_with(':') || hash_in_string)
}
