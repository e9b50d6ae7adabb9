//! Where a check uses a cell as text. It is then taken as it is written: as a number, `$50.00` would be
//! found in `$500.00`, and `12345` could not be compared with a postal code.

use std::ops::Range;

use baton_fx::syntax::{self, Binary, Expr, ExprKind};
use baton_fx::{Dialect, Formula, Host, Name, Value};

/// What `Case` is called where its cells are taken as written. No check can name it.
pub(super) const WRITTEN_CASE: &str = "WrittenCase";
const COMPARISONS: [Binary; 4] = [Binary::In, Binary::ExactIn, Binary::Equal, Binary::NotEqual];
/// The functions that take nothing but text.
const OF_TEXT: [&str; 10] = [
    "Lower",
    "Upper",
    "Proper",
    "Trim",
    "TrimEnds",
    "Len",
    "StartsWith",
    "EndsWith",
    "Substitute",
    "IsMatch",
];

#[derive(Default)]
pub(super) struct Quotes {
    quotes: Vec<Quote>,
    /// The columns that are looked for in something.
    pub sought: Vec<Name>,
}

struct Quote {
    /// Of the word `Case`.
    span: Range<usize>,
    /// What the cell is compared with, which decides. Without it, a function takes the cell as text.
    other: Option<Formula>,
}

impl Quotes {
    pub fn of(source: &str) -> Self {
        let mut found = Self::default();
        if let Ok(tree) = syntax::parse(source) {
            found.look_in(&tree, source);
        }
        found.quotes.sort_by_key(|quote| quote.span.start);
        found.quotes.dedup_by_key(|quote| quote.span.start);
        found
    }

    /// `formula`, with [`WRITTEN_CASE`] wherever this case's cell meets a text.
    pub fn applied(&self, formula: &Formula, scope: &dyn Host) -> Formula {
        let mut source = formula.source().to_owned();
        for Quote { span, other } in self.quotes.iter().rev() {
            let gives_text = |other: &Formula| other.evaluate(scope).is_ok_and(|own| is_text(&own));
            if other.as_ref().is_none_or(gives_text) {
                source.replace_range(span.clone(), WRITTEN_CASE);
            }
        }
        Formula::compile(&source, Dialect::Workflow).unwrap_or_else(|_| formula.clone())
    }

    fn look_in(&mut self, expr: &Expr, source: &str) {
        let inner: Vec<&Expr> = match &expr.kind {
            ExprKind::Chain(first, rest) => {
                let mut left = first.span.clone();
                for (operator, right) in rest {
                    if COMPARISONS.contains(operator) {
                        self.compare(right, source.get(left.clone()));
                    }
                    if left == first.span && COMPARISONS.contains(operator) {
                        self.compare(first, source.get(right.span.clone()));
                    }
                    if left == first.span && matches!(operator, Binary::In | Binary::ExactIn) {
                        self.seek(first);
                    }
                    left.end = right.span.end;
                }
                let operands = rest.iter().map(|(_, operand)| operand);
                operands.chain([&**first]).collect()
            }
            ExprKind::Call(function, arguments) => {
                if OF_TEXT.contains(&&*function.name) {
                    let cells = arguments.iter().filter_map(cell);
                    (self.quotes).extend(cells.map(|(span, _)| Quote { span, other: None }));
                }
                if let ("StartsWith" | "EndsWith", [_, sought]) = (&*function.name, &arguments[..])
                {
                    self.seek(sought);
                }
                arguments.iter().collect()
            }
            ExprKind::Unary(_, inner) | ExprKind::Fields(inner, _) | ExprKind::As(inner, _) => {
                vec![inner]
            }
            ExprKind::Interpolation(parts) | ExprKind::Table(parts) => parts.iter().collect(),
            ExprKind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
            ExprKind::Literal(_) | ExprKind::Path(_) => Vec::new(),
        };
        for expr in inner {
            self.look_in(expr, source);
        }
    }

    fn compare(&mut self, operand: &Expr, other: Option<&str>) {
        if let Some(((span, _), other)) = cell(operand).zip(other)
            && let Ok(other) = Formula::compile(other, Dialect::Workflow)
        {
            let other = Some(other);
            self.quotes.push(Quote { span, other });
        }
    }

    fn seek(&mut self, operand: &Expr) {
        match &operand.kind {
            ExprKind::Call(function, arguments) if OF_TEXT.contains(&&*function.name) => {
                arguments.iter().take(1).for_each(|own| self.seek(own));
            }
            _ => self.sought.extend(cell(operand).map(|(_, column)| column)),
        }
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
