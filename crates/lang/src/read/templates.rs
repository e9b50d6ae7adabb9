//! Text with `{formula}` holes.

use std::ops::Range;

use baton_api::Span;
use baton_fx::{Dialect, Formula, Name, Problem, ProblemKind, Value};

use super::{Fields, Reader};
use crate::yaml::{Data, Node};
use crate::{Braced, Expr, namespace};

/// Nested braces are scanned once for each level, so this bounds the work on any one text.
const SCANS_OF_THE_TEXT: usize = 40;

type Compiled = Result<Formula, Vec<Problem>>;

/// What stands between two braces.
enum Braces {
    Hole(Compiled),
    Text,
    /// A dotted name that is no variable.
    Name(Vec<Name>),
    /// Text that looks meant as a formula, and why it is none.
    Slip(String),
}

impl Reader<'_> {
    /// A template, `{text: template}`, or `{kind: Message, text: [templates]}`.
    pub fn message(&mut self, fields: &Fields, key: &str) -> Option<Expr> {
        let node = fields.get(key)?;
        let Some(entries) = node.map().filter(|_| self.unquoted_hole(node).is_none()) else {
            return Some(self.template(node, key));
        };
        let text = node.entry("text");
        for entry in entries
            .iter()
            .filter(|entry| !["text", "kind"].contains(&&*entry.key))
        {
            let nearest = self.problems.nearest(&entry.key, ["text"]);
            let message = format!("`{key}` has no key `{}`", entry.key);
            match text {
                Some(_) => self
                    .problems
                    .note(entry.key_span, message + ", so it does nothing"),
                None => self
                    .problems
                    .error(entry.key_span, message)
                    .instead(nearest)
                    .hint("The message goes under `text`."),
            };
        }
        if text.is_none() && entries.iter().all(|entry| &*entry.key == "kind") {
            self.problems
                .error(node.span, format!("`{key}` needs `text`"));
        }
        Some(self.template(&text?.value, key))
    }

    pub fn template(&mut self, node: &Node, key: &str) -> Expr {
        if let Some(scalar) = self.unquoted_hole(node) {
            return self.template(&scalar, key);
        }
        let pieces = match (&node.data, node.value()) {
            (Data::List(items), _) => items.iter().map(|item| self.template(item, key)).collect(),
            (Data::Map(_), _) => {
                self.wrong_shape(node, key, "text; put it in quotes if it starts with `{`");
                Vec::new()
            }
            (_, value @ (Value::Blank | Value::Boolean(_))) => vec![Expr::Literal(value)],
            (Data::Scalar { text, .. }, _) if text.starts_with('=') => vec![self.formula(node, 1)],
            (Data::Scalar { text, plain }, _) => {
                if *plain {
                    self.note_hole_in_comment(node);
                }
                self.pieces(node, text)
            }
        };
        Expr::Template(pieces)
    }

    /// YAML reads an unquoted `{Local.x}` as a map with one key and no value.
    pub(super) fn unquoted_hole(&self, node: &Node) -> Option<Node> {
        let [entry] = node.map()? else { return None };
        let raw = self.source.get(node.span.start..node.span.end)?;
        let has_colon = raw
            .get(entry.key_span.end.checked_sub(node.span.start)?..)?
            .contains(':');
        let data = Data::Scalar {
            text: format!("{{{}}}", entry.key).into(),
            plain: true,
        };
        (entry.value.is_null() && !has_colon).then_some(Node {
            span: node.span,
            data,
        })
    }

    fn pieces(&mut self, node: &Node, text: &str) -> Vec<Expr> {
        let (mut pieces, mut holes, mut slips) = (Vec::new(), Vec::new(), Vec::new());
        let mut names = Vec::new();
        let (mut literal_start, mut at) = (0, 0);
        let mut allowance = SCANS_OF_THE_TEXT * text.len() + 100_000;
        while let Some(open) = text[at..].find('{') {
            at += open + 1;
            let length = closing_brace(&text[at..]);
            let Some(left) = allowance.checked_sub(length.unwrap_or(text.len() - at)) else {
                self.problems.error(
                    node.span,
                    "the braces in this text are nested past the limit",
                );
                break;
            };
            allowance = left;
            let content = &text[at..at + length.unwrap_or(0)];
            let compiled = match self.braces(content) {
                Braces::Hole(compiled) => compiled,
                Braces::Text => continue,
                Braces::Name(path) => {
                    // Other template languages double their braces.
                    let end = at + content.len() + 1;
                    let more =
                        usize::from(text[..at].ends_with("{{") && text[end..].starts_with('}'));
                    names.push((at - 1 - more..end + more, path));
                    continue;
                }
                Braces::Slip(problem) => {
                    slips.push((at - 1..at + content.len() + 1, problem));
                    continue;
                }
            };
            pieces.push(Expr::literal(&text[literal_start..at - 1]));
            pieces.extend(compiled.iter().cloned().map(Expr::Formula));
            holes.push((at, compiled));
            at += content.len() + 1;
            literal_start = at;
        }
        pieces.push(Expr::literal(&text[literal_start..]));
        pieces.retain(|piece| piece.as_literal().and_then(Value::as_text) != Some(""));
        self.record_formulas(node, &holes);
        if holes.is_empty() && slips.is_empty() {
            self.record_text(node, true);
        }
        self.record_braced(node, names);
        let (ranges, causes): (Vec<_>, Vec<_>) = slips.into_iter().unzip();
        for (span, cause) in node.locate(self.source, &ranges).into_iter().zip(causes) {
            let message = format!("this is sent as it is written, as it is no formula: {cause}");
            self.problems.note(span, message);
        }
        pieces
    }

    fn record_braced(&mut self, node: &Node, names: Vec<(Range<usize>, Vec<Name>)>) {
        let Some(action) = self.problems.action.filter(|_| !names.is_empty()) else {
            return;
        };
        let (ranges, names): (Vec<_>, Vec<_>) = names.into_iter().unzip();
        for (span, names) in node.locate(self.source, &ranges).into_iter().zip(names) {
            let node = node.clone();
            self.facts.braced.push(Braced {
                action,
                names,
                node,
                span,
            });
        }
    }

    /// In unquoted text YAML takes ` #` for the start of a comment, as in `Ticket #{Local.n}`.
    fn note_hole_in_comment(&mut self, node: &Node) {
        let after = self.source.get(node.span.end..).unwrap_or("");
        let comment = after.trim_start_matches([' ', '\t']);
        if !comment.starts_with('#') {
            return;
        }
        let start = self.source.len() - comment.len();
        let comment = comment.split(['\r', '\n']).next().unwrap_or("");
        let mut contents = comment
            .split('{')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        if contents.any(|content| matches!(self.braces(content), Braces::Hole(_))) {
            let end = start + comment.len();
            self.problems
                .note(
                    Span { start, end },
                    "YAML takes this `#` for the start of a comment, so the text ends before it",
                )
                .hint("Put the whole text in quotes.");
        }
    }

    fn braces(&mut self, content: &str) -> Braces {
        if content.trim().is_empty() {
            return Braces::Text;
        }
        let problems = match Formula::compile(content, Dialect::Workflow) {
            Err(problems) => problems,
            Ok(formula) => {
                let references = formula.references();
                let roots = || references.iter().filter_map(|found| found.path.first());
                let in_namespace = references
                    .iter()
                    .any(|r| r.path.len() > 1 && namespace::of(&r.path).is_some());
                if formula.has_calls() || in_namespace || roots().any(|name| self.known.has(name)) {
                    return Braces::Hole(Ok(formula));
                }
                self.doubtful.extend(roots().cloned());
                return match references {
                    [only] if only.span.len() == content.trim().len() => {
                        Braces::Name(only.path.clone())
                    }
                    _ => Braces::Text,
                };
            }
        };
        let is_path = |word: &str| {
            word.split_once('.')
                .is_some_and(|(root, _)| namespace::ROOTS.contains(&root))
        };
        let is_call = |word: &str| {
            let name = word.strip_suffix('(');
            name.is_some_and(|name| baton_fx::functions().any(|known| known.name == name))
        };
        let looks_meant = words(content).any(|word| is_path(word) || is_call(word));
        let parses = problems
            .iter()
            .all(|found| found.kind != ProblemKind::Syntax);
        if is_path(content.trim_start()) || parses && looks_meant {
            return Braces::Hole(Err(problems));
        }
        // In `{this and that}` nobody means the operator.
        let near_miss =
            (problems.iter()).find(|found| found.replacement.is_some() && (parses || looks_meant));
        match near_miss.or(problems.first().filter(|_| looks_meant)) {
            None => Braces::Text,
            Some(Problem {
                message,
                replacement,
                ..
            }) => {
                let nearest = replacement
                    .iter()
                    .map(|name| format!("; did you mean `{name}`?"));
                Braces::Slip(
                    message.trim_end_matches('.').to_owned() + &nearest.collect::<String>(),
                )
            }
        }
    }
}

/// The dotted names outside strings and inner braces, each with the `(` that follows it, if one does.
fn words(content: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut in_string) = (0usize, false);
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    content
        .split_inclusive(move |c| !is_in_name(c))
        .filter(move |word| {
            let counts = depth == 0 && !in_string;
            match word.chars().next_back() {
                Some('"') => in_string = !in_string,
                Some('{') if !in_string => depth += 1,
                Some('}') if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            counts
        })
}

/// The offset of the brace that closes one opened just before `text`, passing over strings.
fn closing_brace(text: &str) -> Option<usize> {
    let (mut depth, mut in_string) = (0usize, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => in_string = !in_string,
            b'{' if !in_string => depth += 1,
            b'}' if !in_string && depth == 0 => return Some(at),
            b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    None
}
