//! Habits from other languages, and what Power Fx has in their place.

use crate::error::Problem;

/// Each with what is written here. Longer ones come before those that they start with.
const OPERATORS: [(&str, &str); 7] = [
    ("===", "="),
    ("!==", "<>"),
    ("==", "="),
    ("!=", "<>"),
    ("=>", ">="),
    ("=<", "<="),
    ("**", "^"),
];

/// Rewords a syntax error whose cause is such a habit.
pub(super) fn explain(source: &str, problem: &mut Problem) {
    let (before, rest) = source.split_at(problem.span.start);
    // The parser stops at the first mark of the operator, or at its second.
    let starts = [before.len().checked_sub(1), Some(before.len())];
    for start in starts.into_iter().flatten() {
        let is_here = |(habit, _): &&(&str, &str)| {
            source
                .get(start..)
                .is_some_and(|text| text.starts_with(habit))
        };
        if let Some((habit, own)) = OPERATORS.iter().find(is_here) {
            problem.span = start..start + habit.len();
            problem.message = format!("Power Fx has no operator `{habit}`");
            problem.replacement = Some((*own).into());
            return;
        }
    }
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let last_word = before
        .trim_end()
        .rsplit(|letter| !is_in_name(letter))
        .next();
    let is_after_name = before.ends_with(|letter| is_in_name(letter) || letter == ')');
    let advice = match &rest[..problem.span.len()] {
        word @ ("and" | "AND" | "or" | "OR") => {
            problem.replacement = Some(if word.len() == 3 { "And" } else { "Or" }.into());
            return;
        }
        _ if matches!(last_word, Some("not" | "NOT")) => "the operator is spelt `Not`",
        "?" if rest.starts_with("??") => "a fallback is written `Coalesce(value, fallback)`",
        "?" if rest.starts_with("?.") => "a field of a blank is blank, so `.` alone will do",
        "?" | "if" | "then" => "a choice is written `If(condition, result, otherwise)`",
        "[" if is_after_name => "a row is read with `First(table)` or `Index(table, 1)`",
        "(" if is_after_name => "a value goes inside a function's brackets, as in `Upper(text)`",
        ";" => "arguments are separated by commas",
        "“" | "”" | "„" | "‘" | "’" | "`" => "text goes in straight double quotes",
        _ if before.trim_end().ends_with('%') => "a remainder is written `Mod(number, divisor)`",
        _ => return,
    };
    problem.message = format!("{}; {advice}", problem.message);
}
