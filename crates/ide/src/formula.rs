//! A formula that ends at the caret: what is open there, and what is expected.

use baton_fx::FunctionInfo;
use baton_fx::shape::{Choices, Comparison, Identifier, Observation, Observer, ValueShape, infer};
use baton_lang::Evaluator;
use baton_lang::catalogue::Shape;

/// Stands for the name being typed, so that the formula parses.
const MARKER: &str = "name_at_the_caret";

/// The formula that a field's text ends in: after a leading `=`, or in an open `{` hole.
pub(crate) fn open_formula(shape: Shape, before: &str) -> Option<&str> {
    match (shape, before.strip_prefix('=')) {
        (Shape::Text | Shape::Path, _) => None,
        (_, Some(formula)) => Some(formula),
        (Shape::Condition, _) => Some(before),
        (Shape::Template | Shape::Message, _) => {
            let mut open = Vec::new();
            for (at, brace) in before.match_indices(['{', '}']) {
                match brace {
                    "{" => open.push(at + 1),
                    _ => drop(open.pop()),
                }
            }
            Some(&before[open.pop()?..])
        }
        _ => None,
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The dotted name that `text` ends in.
pub(crate) fn dotted_name(text: &str) -> &str {
    &text[text
        .trim_end_matches(|letter| is_in_name(letter) || letter == '.')
        .len()..]
}

/// What has been opened and not closed, from the outermost: the mark that closes it, and where it
/// starts. `$` stands for the text of a `$"…"`.
fn unclosed(formula: &str) -> Vec<(char, usize)> {
    let (mut open, mut letters) = (Vec::new(), formula.char_indices().peekable());
    while let Some((at, letter)) = letters.next() {
        let mut is_doubled = || letters.next_if(|(_, next)| *next == letter).is_some();
        match (open.last().map(|(closer, _)| *closer), letter) {
            (Some('"' | '$'), '"') | (Some('\''), '\'') | (Some('$'), '{') if is_doubled() => {}
            (Some('"' | '$'), '"') | (Some('\''), '\'') => drop(open.pop()),
            (Some('$'), '{') => open.push(('}', at)),
            (Some('"' | '\'' | '$'), _) => {}
            (_, '"') if formula[..at].ends_with('$') => open.push(('$', at)),
            (_, '"' | '\'') => open.push((letter, at)),
            (_, '(') => open.push((')', at)),
            (_, '[') => open.push((']', at)),
            (_, '{') => open.push(('}', at)),
            (Some(closer), _) if closer == letter => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The function whose brackets the caret is in, for a field whose text up to the caret is `before`.
pub fn signature_in_field(shape: Shape, before: &str) -> Option<FunctionInfo> {
    let formula = open_formula(shape, before)?;
    let (_, at) = (unclosed(formula).into_iter())
        .rfind(|(closer, at)| *closer == ')' && formula[..*at].ends_with(is_in_name))?;
    let name = dotted_name(&formula[..at]);
    baton_fx::functions().find(|function| function.name == name)
}

/// What could stand at the end of a formula.
#[derive(Default)]
pub(crate) struct Expected<'a> {
    /// The part of a name, or of text with its opening quote, that has been typed.
    pub typed: &'a str,
    /// Whether a variable's path could start here, or is being typed.
    pub wants_variable: bool,
    /// The records whose fields could be named.
    pub records: Vec<ValueShape>,
    pub choices: Option<Choices>,
}

pub(crate) fn expected<'a>(formula: &'a str, evaluator: Evaluator) -> Expected<'a> {
    let mut open = unclosed(formula);
    let start = match open.last().copied() {
        Some(('$', _)) => return Expected::default(),
        Some(('"' | '\'', at)) => {
            open.pop();
            at
        }
        _ => formula.trim_end_matches(is_in_name).len(),
    };
    let (stem, typed) = formula.split_at(start);
    // A last argument of `Switch` would be its fallback, and no value to match.
    let closer = |(closer, at): &(char, usize)| match closer {
        '$' => "\"".to_owned(),
        ')' if formula[..*at].ends_with("Switch") => ", 0)".to_owned(),
        other => other.to_string(),
    };
    let closers: String = open.iter().rev().map(closer).collect();
    let mut probe = Probe {
        evaluator,
        marker_at: stem.len(),
        is_seen: false,
        found: Expected {
            typed,
            ..Expected::default()
        },
    };
    if typed.starts_with(|letter: char| letter.is_ascii_digit()) {
        return probe.found;
    }
    infer(&format!("{stem}{MARKER}{closers}"), &mut probe);
    // Whatever is wrong further back, the last path can be followed.
    let path = dotted_name(stem);
    if !probe.is_seen && !path.starts_with('.') {
        probe.marker_at = path.len();
        infer(&format!("{path}{MARKER}"), &mut probe);
    }
    if typed.starts_with('"') {
        (probe.found.wants_variable, probe.found.records) = (false, Vec::new());
    }
    probe.found
}

struct Probe<'a, 'f> {
    evaluator: Evaluator<'a>,
    marker_at: usize,
    is_seen: bool,
    found: Expected<'f>,
}

impl Observer for Probe<'_, '_> {
    fn read(&mut self, path: &[Identifier], may_be_column: bool) -> Option<(ValueShape, usize)> {
        let used = self
            .evaluator
            .scope
            .namespace_of(path, false)
            .map(|(_, used)| used);
        if used
            .and_then(|used| path.get(used))
            .is_some_and(|name| name.span.start == self.marker_at)
        {
            (self.is_seen, self.found.wants_variable) = (true, true);
        }
        self.evaluator.read(path, may_be_column)
    }

    fn observe(&mut self, observation: Observation<'_>) {
        match observation {
            Observation::Field { owner, name, .. } if name.span.start == self.marker_at => {
                self.is_seen = true;
                self.found.records.push(owner.shape.clone());
            }
            Observation::Column { name, scopes, .. } if name.span.start == self.marker_at => {
                (self.is_seen, self.found.wants_variable) = (true, true);
                let shown = scopes.iter().rev().filter(|scope| scope.alias.is_none());
                self.found
                    .records
                    .extend(shown.map(|scope| scope.row.clone()));
            }
            Observation::Comparison {
                left, right, how, ..
            } if right.span.start == self.marker_at && how != Comparison::Order => {
                self.found.choices = left.shape.declared_choices().cloned();
            }
            _ => {}
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.evaluator.spend(work)
    }
}
