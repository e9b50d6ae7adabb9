//! Where a check uses a cell as text. It is then taken as it is written: as a number, `$50.00` would be
//! found in `$500.00`, and `12345` could not be compared with a postal code.

use std::ops::Range;

use baton_fx::syntax::{self, Binary, Expr, ExprKind};
use baton_fx::{Dialect, EvalError, Formula, Host, Name, Value, takes_as_text};

use super::cases::is_alike;

/// What `Case` is called where its cells are taken as written. No check can name it.
pub(super) const WRITTEN_CASE: &str = "WrittenCase";
/// They hand an argument on, to a use that is not followed.
const PASSING_ON: [&str; 4] = ["Coalesce", "If", "IfError", "Switch"];

#[derive(Clone)]
enum Use {
    Text,
    Value,
    /// As text if this, which it is compared with, gives text.
    Beside(Formula),
    /// As text, unless the formula then fails.
    Unknown,
}

#[derive(Default)]
pub(super) struct Quotes {
    /// Each with where the word `Case` is, in the order of the source.
    uses: Vec<(Range<usize>, Use)>,
    sought: Vec<Name>,
    tested_for_blank: Vec<Name>,
}

impl Quotes {
    pub fn of(source: &str) -> Self {
        let mut found = Self::default();
        if let Ok(tree) = syntax::parse(source) {
            found.look_in(&tree, Use::Value, source);
        }
        found
    }

    /// The columns that are looked for in a text, with no thought for an empty one.
    pub fn sought(&self) -> impl Iterator<Item = &Name> {
        let is_tested =
            |column: &Name| (self.tested_for_blank.iter()).any(|own| is_alike(own, column));
        self.sought.iter().filter(move |column| !is_tested(column))
    }

    /// `formula`, with [`WRITTEN_CASE`] wherever this case's cell meets a text, and its result.
    pub fn evaluate(
        &self,
        formula: &Formula,
        scope: &dyn Host,
    ) -> (Formula, Result<Value, EvalError>) {
        let decided = |used: &Use| match used {
            Use::Text => Some(true),
            Use::Value => Some(false),
            // It fails if it reads a row's column, or a name that `With` gives.
            Use::Beside(other) => other.evaluate(scope).ok().as_ref().map(is_text),
            Use::Unknown => None,
        };
        let uses: Vec<_> = self
            .uses
            .iter()
            .map(|(at, used)| (at, decided(used)))
            .collect();
        let reading = |if_unknown: bool| {
            let mut source = formula.source().to_owned();
            for (at, _) in uses
                .iter()
                .rev()
                .filter(|(_, is_text)| is_text.unwrap_or(if_unknown))
            {
                source.replace_range((*at).clone(), WRITTEN_CASE);
            }
            let rewritten = (source != formula.source())
                .then(|| Formula::compile(&source, Dialect::Workflow).ok());
            let formula = rewritten.flatten().unwrap_or_else(|| formula.clone());
            let result = formula.evaluate(scope);
            (formula, result)
        };
        match reading(true) {
            (_, Err(_)) if uses.iter().any(|(_, is_text)| is_text.is_none()) => reading(false),
            as_text => as_text,
        }
    }

    fn look_in(&mut self, expr: &Expr, used: Use, source: &str) {
        let (inner, used): (Vec<&Expr>, _) = match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Path(_) => {
                return self.uses.extend(cell(expr).map(|(at, _)| (at, used)));
            }
            ExprKind::Chain(first, rest) => return self.look_in_chain(first, rest, source),
            ExprKind::Call(function, arguments) => {
                return self.look_in_call(&function.name, arguments, source);
            }
            ExprKind::Unary(_, inner) | ExprKind::Fields(inner, _) | ExprKind::As(inner, _) => {
                (vec![inner], Use::Value)
            }
            ExprKind::Interpolation(parts) => (parts.iter().collect(), Use::Text),
            ExprKind::Table(items) => (items.iter().collect(), Use::Unknown),
            ExprKind::Record(fields) => (fields.iter().map(|(_, own)| own).collect(), Use::Unknown),
        };
        for expr in inner {
            self.look_in(expr, used.clone(), source);
        }
    }

    fn look_in_call(&mut self, function: &str, arguments: &[Expr], source: &str) {
        match (function, arguments) {
            ("StartsWith" | "EndsWith", [_, sought]) | ("Find", [sought, ..]) => {
                self.sought.extend(column_in(sought));
            }
            ("IsBlank", [tested]) => self.tested_for_blank.extend(column_in(tested)),
            _ => {}
        }
        for (place, argument) in arguments.iter().enumerate() {
            let used = match function {
                _ if takes_as_text(function, place, arguments.len()) => Use::Text,
                _ if PASSING_ON.contains(&function) => Use::Unknown,
                _ => Use::Value,
            };
            self.look_in(argument, used, source);
        }
    }

    fn look_in_chain(&mut self, first: &Expr, rest: &[(Binary, Expr)], source: &str) {
        let use_of = |operand: &Expr, operator: Binary, other: Range<usize>| match operator {
            Binary::Join => Use::Text,
            Binary::In | Binary::ExactIn | Binary::Equal | Binary::NotEqual
                if cell(operand).is_some() =>
            {
                let other = source
                    .get(other)
                    .and_then(|own| Formula::compile(own, Dialect::Workflow).ok());
                other.map_or(Use::Unknown, Use::Beside)
            }
            _ => Use::Value,
        };
        if let Some((operator, second)) = rest.first() {
            let is_list = matches!(second.kind, ExprKind::Table(_));
            if matches!(operator, Binary::In | Binary::ExactIn) && !is_list {
                self.sought.extend(column_in(first));
            }
            self.look_in(first, use_of(first, *operator, second.span.clone()), source);
        }
        let mut left = first.span.clone();
        for (operator, right) in rest {
            self.look_in(right, use_of(right, *operator, left.clone()), source);
            left.end = right.span.end;
        }
    }
}

/// The column of a cell, which may have been through functions such as `Lower`.
fn column_in(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Call(function, arguments)
            if let [only] = &arguments[..]
                && takes_as_text(&function.name, 0, 1) =>
        {
            column_in(only)
        }
        _ => cell(expr).map(|(_, column)| column),
    }
}

/// For `Case.name`, where `Case` is, and the name.
fn cell(expr: &Expr) -> Option<(Range<usize>, Name)> {
    match &expr.kind {
        ExprKind::Path(path) if let [space, column] = &path[..] => {
            (&*space.name == "Case").then(|| (space.span.clone(), column.name.clone()))
        }
        _ => None,
    }
}

/// Or a list of texts.
fn is_text(value: &Value) -> bool {
    match value {
        Value::Table(table) => table.rows().first().is_some_and(is_text),
        Value::Record(row) => row.iter().all(|(_, own)| own.as_text().is_some()),
        other => other.as_text().is_some(),
    }
}
