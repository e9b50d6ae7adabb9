//! Text with `{formula}` holes.

use baton_fx::{Dialect, Formula, Problem, ProblemKind, Value};

use super::{Fields, Reader};
use crate::yaml::{Data, Node};
use crate::{Expr, namespace};

/// Nested braces are scanned once for each level, so this bounds the work on any one text.
const SCANS_OF_THE_TEXT: usize = 40;

type Compiled = Result<Formula, Vec<Problem>>;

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
            (Data::Scalar { text, .. }, _) => self.pieces(node, text),
        };
        Expr::Template(pieces)
    }

    /// YAML reads an unquoted `{Local.x}` as a map with one key and no value.
    fn unquoted_hole(&self, node: &Node) -> Option<Node> {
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
        let (mut pieces, mut holes) = (Vec::new(), Vec::new());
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
            let Some(compiled) = self.hole(content) else {
                continue;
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
        pieces
    }

    /// The formula between two braces, unless they are only text.
    fn hole(&mut self, content: &str) -> Option<Compiled> {
        if content.trim().is_empty() {
            return None;
        }
        let compiled = Formula::compile(content, Dialect::Workflow);
        let is_hole = match &compiled {
            Ok(formula) => {
                let roots = || {
                    formula
                        .references()
                        .iter()
                        .filter_map(|found| found.path.first())
                };
                let in_namespace = formula
                    .references()
                    .iter()
                    .any(|r| r.path.len() > 1 && namespace::of(&r.path).is_some());
                let is_hole =
                    formula.has_calls() || in_namespace || roots().any(|name| self.known.has(name));
                self.doubtful.extend(roots().filter(|_| !is_hole).cloned());
                is_hole
            }
            Err(problems) => {
                let root = content.trim_start().split_once('.').map(|(root, _)| root);
                let parses = problems
                    .iter()
                    .all(|found| found.kind != ProblemKind::Syntax);
                root.is_some_and(|root| namespace::ROOTS.contains(&root))
                    || parses && content.contains('(')
            }
        };
        is_hole.then_some(compiled)
    }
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
