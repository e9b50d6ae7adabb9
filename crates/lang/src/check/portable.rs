//! What Baton reads and a standard YAML parser does not.

use baton_api::Span;

use crate::problems::Problems;
use crate::yaml::bare_formulas;

pub(super) fn check(source: &str, problems: &mut Problems) {
    problems.action = None;
    for range in bare_formulas(source) {
        let quoted = format!("'{}'", source[range.clone()].replace('\'', "''"));
        let span = Span {
            start: range.start,
            end: range.end,
        };
        problems
            .error(span, "standard YAML, as Microsoft's Python runtime reads it, needs quotes around this formula")
            .instead(Some(quoted));
    }
}
