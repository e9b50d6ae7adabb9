//! Reads one field as the type that it has: value, condition, flag, path, word or number.

use std::ops::Range;

use baton_fx::{Dialect, Formula, Problem, Record, Value};

use super::{Fields, Reader};
use crate::catalogue::Shape;
use crate::problems::quoted;
use crate::yaml::{Data, Node};
use crate::{
    Case, Expr, FormulaText, NamedValue, Path, PlainText, Read, Write, WriteKind, namespace,
    table_of, truth_of,
};

impl Reader<'_> {
    /// Blank if the field is absent.
    pub fn value(&mut self, fields: &Fields, key: &str) -> Expr {
        self.optional_value(fields, key).unwrap_or_default()
    }

    pub fn optional_value(&mut self, fields: &Fields, key: &str) -> Option<Expr> {
        let (field, node) = fields.find(key)?;
        let is_formula = node.text().is_some_and(|text| text.starts_with('='));
        match field.shape {
            Shape::ValueMap if node.map().is_none() && !is_formula => {
                self.wrong_shape(node, key, "a map of names to values");
            }
            Shape::Line | Shape::AgentName if node.text().is_none() => {
                self.wrong_shape(node, key, "text or a formula");
            }
            Shape::Line | Shape::AgentName => return Some(self.text_expr(node)),
            _ => return Some(self.expr(node)),
        }
        None
    }

    /// A value that will be used as text, or a list or map of such values.
    pub fn text_value(&mut self, fields: &Fields, key: &str) -> Option<Expr> {
        let (field, node) = fields.find(key)?;
        match (field.shape, node.map()) {
            (Shape::ValueMap, None) => self.optional_value(fields, key),
            _ => Some(self.text_expr(node)),
        }
    }

    /// As [`expr`](Self::expr), but a number keeps its spelling, as in `0150`.
    pub fn text_expr(&mut self, node: &Node) -> Expr {
        let spelt = |node: &Node| {
            let mut node = node.clone();
            let is_respelt = node.is_respelt();
            if let Data::Scalar { plain, .. } = &mut node.data {
                *plain &= !is_respelt;
            }
            node
        };
        let mut node = spelt(node);
        match &mut node.data {
            Data::Scalar { .. } => {}
            Data::List(items) => items.iter_mut().for_each(|item| *item = spelt(item)),
            Data::Map(entries) => entries.iter_mut().for_each(|e| e.value = spelt(&e.value)),
        }
        self.expr(&node)
    }

    pub fn expr(&mut self, node: &Node) -> Expr {
        let literals = |exprs: &mut dyn Iterator<Item = &Expr>| -> Option<Vec<Value>> {
            exprs.map(|expr| expr.as_literal().cloned()).collect()
        };
        match &node.data {
            Data::Scalar { text, .. } if text.starts_with('=') => self.formula(node, 1),
            Data::Scalar { .. } => {
                self.record_text(node, false);
                Expr::Literal(node.value())
            }
            Data::List(items) => {
                let items: Vec<Expr> = items.iter().map(|item| self.expr(item)).collect();
                literals(&mut items.iter())
                    .map(table_of)
                    .map_or(Expr::List(items), Expr::Literal)
            }
            Data::Map(entries) => {
                if let Some(scalar) = self.unquoted_hole(node) {
                    self.record_text(&scalar, false);
                }
                let fields: Vec<_> = entries
                    .iter()
                    .map(|e| (e.key.clone(), self.expr(&e.value)))
                    .collect();
                match literals(&mut fields.iter().map(|(_, expr)| expr)) {
                    Some(values) => Expr::literal(
                        fields
                            .into_iter()
                            .map(|(key, _)| key)
                            .zip(values)
                            .collect::<Record>(),
                    ),
                    None => Expr::Record(fields),
                }
            }
        }
    }

    /// Notes text that is used as it stands, if it could have been meant as a formula.
    pub(super) fn record_text(&mut self, node: &Node, is_template: bool) {
        let text = node.text().unwrap_or("");
        let has_path = |(dot, _)| {
            namespace::ROOTS
                .iter()
                .any(|root| text[..dot].ends_with(root))
        };
        let is_call = text.starts_with(char::is_uppercase)
            && text
                .trim_start_matches(char::is_alphanumeric)
                .starts_with('(');
        if let Some(action) = self.problems.action
            && (is_call || text.contains('{') || text.match_indices('.').any(has_path))
        {
            let node = node.clone();
            self.facts.texts.push(PlainText {
                action,
                node,
                is_template,
            });
        }
    }

    /// Notes where each entry of a call's map of arguments is.
    pub(super) fn record_arguments(&mut self, node: Option<&Node>) {
        let (Some(action), Some(entries)) = (self.problems.action, node.and_then(Node::map)) else {
            return;
        };
        self.facts
            .arguments
            .extend(entries.iter().map(|entry| NamedValue {
                action,
                name: entry.key.clone(),
                name_span: entry.key_span,
                span: entry.value.span,
            }));
    }

    /// Notes where the value of the current step's test at `index` is.
    pub(super) fn record_case(&mut self, index: usize, node: Option<&Node>) {
        let case = |(action, node): (_, &Node)| Case {
            action,
            index,
            span: node.span,
        };
        self.facts
            .cases
            .extend(self.problems.action.zip(node).map(case));
    }

    /// The scalar's text from byte `start` on, as a formula.
    pub fn formula(&mut self, node: &Node, start: usize) -> Expr {
        let text = &node.text().unwrap_or("")[start..];
        if text.trim().is_empty() {
            self.problems
                .error(node.span, "the formula after `=` is empty");
            return Expr::default();
        }
        let compiled = [(start, Formula::compile(text, Dialect::Workflow))];
        self.record_formulas(node, &compiled);
        let [(_, compiled)] = compiled;
        compiled.map(Expr::Formula).unwrap_or_default()
    }

    /// Notes the reads and the problems of formulas that start at these bytes of one scalar.
    pub(super) fn record_formulas(
        &mut self,
        node: &Node,
        formulas: &[(usize, Result<Formula, Vec<Problem>>)],
    ) {
        let mut ranges = Vec::new();
        for (start, compiled) in formulas {
            let shift = |span: &Range<usize>| span.start + start..span.end + start;
            match compiled {
                Ok(formula) => {
                    ranges.extend(formula.references().iter().map(|found| shift(&found.span)))
                }
                Err(problems) => ranges.extend(problems.iter().map(|found| shift(&found.span))),
            }
        }
        let mut spans = node.locate(self.source, &ranges).into_iter();
        for (start, compiled) in formulas {
            self.facts
                .formulas
                .extend(compiled.iter().map(|formula| FormulaText {
                    action: self.problems.action,
                    node: node.clone(),
                    range: *start..start + formula.source().len(),
                }));
            for (found, span) in compiled
                .iter()
                .flat_map(Formula::references)
                .zip(&mut spans)
            {
                let (action, names) = (self.problems.action, found.path.clone());
                self.facts.reads.push(Read {
                    action,
                    names,
                    span,
                    in_row_scope: found.in_row_scope,
                });
            }
            for (found, span) in compiled
                .as_ref()
                .err()
                .into_iter()
                .flatten()
                .zip(&mut spans)
            {
                self.problems
                    .error(span, found.message.trim_end_matches('.'))
                    .about(baton_api::Topic::Formula)
                    .instead_in(node, self.source, found.replacement.clone());
            }
        }
    }

    pub fn condition(&mut self, node: &Node, key: &str) -> Expr {
        let Some(text) = node.text() else {
            self.wrong_shape(node, key, "a formula");
            return Expr::default();
        };
        if let truth @ Value::Boolean(_) = node.value() {
            return Expr::Literal(truth);
        }
        let condition = self.formula(node, usize::from(text.starts_with('=')));
        if let Expr::Formula(formula) = &condition
            && let Some(kind @ ("a record" | "a table")) = formula.result_kind()
        {
            self.problems.error(
                node.span,
                format!("`{key}` must be true or false, but this formula gives {kind}"),
            );
        }
        condition
    }

    pub fn flag(&mut self, fields: &Fields, key: &str) -> Expr {
        match fields.get(key) {
            Some(node) if node.text().is_some_and(|text| text.starts_with('=')) => self.expr(node),
            _ => Expr::literal(self.switch(fields, key)),
        }
    }

    /// A flag that must be known before the run.
    pub fn switch(&mut self, fields: &Fields, key: &str) -> bool {
        let default = fields.is_on_by_default(key);
        let Some(node) = fields.get(key) else {
            return default;
        };
        let written = node
            .text()
            .map(|text| Value::from(text.trim_start_matches('=')));
        written
            .and_then(|value| truth_of(&value, true))
            .unwrap_or_else(|| {
                self.wrong_shape(node, key, "true or false");
                default
            })
    }

    pub fn text<'n>(&mut self, fields: &Fields<'n>, key: &str) -> Option<&'n str> {
        let node = fields.get(key)?;
        if node.text().is_none() {
            self.wrong_shape(node, key, "text");
        }
        node.text()
    }

    /// The field's word, as the catalogue spells it.
    pub fn word(&mut self, fields: &Fields, key: &str) -> Option<&'static str> {
        let (field, node) = fields.find(key)?;
        let Shape::Word(words) = field.shape else {
            return None;
        };
        self.word_among(node, key, words)
    }

    pub fn word_among(
        &mut self,
        node: &Node,
        key: &str,
        words: &[&'static str],
    ) -> Option<&'static str> {
        let written = node.text().unwrap_or("").trim();
        let found = words
            .iter()
            .copied()
            .find(|word| word.eq_ignore_ascii_case(written));
        if found.is_none() {
            let nearest = self.problems.nearest(written, words.iter().copied());
            let hint = format!("It can be {}.", quoted(words.iter().copied()));
            self.problems
                .error(node.span, format!("`{key}` cannot be `{written}`"))
                .instead(nearest)
                .hint(hint);
        }
        found
    }

    /// A whole number of at least `least`.
    pub fn count(&mut self, fields: &Fields, key: &str, least: u64) -> Option<u64> {
        let node = fields.get(key)?;
        let number = node
            .text()
            .and_then(|text| text.trim_start_matches('=').trim().parse().ok());
        let number = number.filter(|number| *number >= least);
        if number.is_none() {
            self.wrong_shape(node, key, &format!("a whole number of at least {least}"));
        }
        number
    }

    pub fn path(&mut self, fields: &Fields, key: &str) -> Option<Path> {
        self.path_written(fields.get(key)?, key, WriteKind::Set)
    }

    /// A missing or faulty path is a blocking problem, so what stands in for it is never written.
    pub fn required_path(&mut self, fields: &Fields, key: &str) -> Path {
        self.path(fields, key).unwrap_or_else(|| Path::local(key))
    }

    pub fn path_written(&mut self, node: &Node, key: &str, kind: WriteKind) -> Option<Path> {
        let node = node.get("path").unwrap_or(node);
        let Some(text) = node.text() else {
            self.wrong_shape(node, key, "a variable's name, such as `Local.total`");
            return None;
        };
        let span = node.locate(self.source, std::slice::from_ref(&(0..text.len())))[0];
        match Path::parse(text) {
            Ok(path) => Some(self.write(path, span, kind)),
            Err(reason) => {
                self.problems.error(node.span, reason.to_string());
                None
            }
        }
    }

    pub fn write(&mut self, path: Path, span: baton_api::Span, kind: WriteKind) -> Path {
        match path.segments() {
            [space, name, ..] if &**space == namespace::LOCAL => {
                self.program.names.locals.insert(name.clone())
            }
            [space, _, ..] if ![namespace::GLOBAL, namespace::OUTPUTS].contains(&&**space) => {
                self.program.names.custom_namespaces.insert(space.clone())
            }
            _ => false,
        };
        let write = |action| Write {
            action,
            path: path.clone(),
            span,
            kind,
        };
        self.facts.writes.extend(self.problems.action.map(write));
        path
    }

    /// A `Local` that the action writes although the file does not name it.
    pub fn implied_path(&mut self, fields: &Fields, name: &str, kind: WriteKind) -> Path {
        let start = fields.node.span.start;
        self.write(
            Path::local(name),
            baton_api::Span { start, end: start },
            kind,
        )
    }
}
