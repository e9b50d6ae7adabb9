//! The shape of a formula's result, from those of its variables.

use std::ops::Range;

use super::{FieldShape, Kind, Lookup, ValueShape};
use crate::syntax::{self, Binary, Expr, ExprKind, Identifier, Unary};
use crate::value::{ChoiceSet, Name};

/// Knows the variables, and is told what the formula does with them.
pub trait Observer {
    /// The shape of a prefix of `path`, and how many names that prefix has. With `may_be_column`,
    /// a row of unknown shape is in scope.
    fn read(&mut self, path: &[Identifier], may_be_column: bool) -> Option<(ValueShape, usize)>;

    fn observe(&mut self, _: Observation<'_>) {}

    /// Whether this much more work may be done. If not, the rest is unknown.
    fn spend(&mut self, work: usize) -> bool;
}

/// Spans are bytes of the formula.
pub enum Observation<'a> {
    Field {
        owner: Operand<'a>,
        name: &'a Identifier,
        /// Whether the owner is a table, and this is the name of a column.
        is_column: bool,
        /// Whether `IfError` or a relative would catch a failure.
        is_caught: bool,
    },
    /// A name that is no variable.
    Column {
        name: &'a Identifier,
        found: Option<&'a FieldShape>,
        /// The innermost is the last.
        scopes: &'a [RowScope],
        /// Whether all the columns in scope are known.
        is_certain: bool,
    },
    Comparison {
        left: Operand<'a>,
        right: Operand<'a>,
        how: Comparison,
        is_caught: bool,
    },
    /// This part is tested for being blank, so its author expects that it may be.
    BlankTest(Range<usize>),
    /// The constant format of a call of `Text`, and its span with the quotes.
    Format(&'a str, Range<usize>),
    Call(&'a Identifier),
}

#[derive(Clone)]
pub struct Operand<'a> {
    pub shape: &'a ValueShape,
    pub span: Range<usize>,
    pub is_literal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    /// `in` with a list, which ignores letter case.
    In,
    Order,
}

/// The names that a function such as `Filter` brings into an argument.
pub struct RowScope {
    pub row: ValueShape,
    /// The name after `As`, through which alone the columns are then reached.
    pub alias: Option<Name>,
}

/// A formula that does not parse is unknown. One that does not compile is followed as far as it goes.
pub fn infer(source: &str, observer: &mut dyn Observer) -> ValueShape {
    let may_parse = observer.spend(source.len() / 4);
    let Some(Ok(tree)) = may_parse.then(|| syntax::parse(source)) else {
        return ValueShape::UNKNOWN;
    };
    let mut inference = Inference {
        observer,
        scopes: Vec::new(),
        is_caught: false,
    };
    inference.shape(&tree)
}

pub(super) struct Inference<'a> {
    pub observer: &'a mut dyn Observer,
    pub scopes: Vec<RowScope>,
    pub is_caught: bool,
}

pub(super) fn operand<'a>(shape: &'a ValueShape, expr: &Expr) -> Operand<'a> {
    Operand {
        shape,
        span: expr.span.clone(),
        is_literal: matches!(expr.kind, ExprKind::Literal(_)),
    }
}

fn may_be_moment(shape: &ValueShape) -> bool {
    let kinds = [Kind::Date, Kind::Time, Kind::DateTime];
    shape.is_unknown() || kinds.iter().any(|kind| shape.may_be(*kind))
}

impl Inference<'_> {
    pub fn shape(&mut self, expr: &Expr) -> ValueShape {
        match &expr.kind {
            _ if !self.observer.spend(1) => ValueShape::UNKNOWN,
            ExprKind::Literal(value) => ValueShape::of(value),
            ExprKind::Path(path) => self.path(path),
            ExprKind::Fields(base, fields) => {
                let shape = self.shape(base);
                self.fields(shape, base.span.clone(), fields)
            }
            ExprKind::Unary(operator, inner) => self.unary(*operator, inner),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Interpolation(parts) => {
                self.all(parts);
                Kind::Text.into()
            }
            ExprKind::Record(fields) => self.record(fields),
            ExprKind::Table(items) => {
                let items = self.all(items);
                ValueShape::list(self.any_of(&items))
            }
            ExprKind::Call(name, args) => self.call(name, args),
            ExprKind::As(inner, _) => self.shape(inner),
        }
    }

    /// A loop rather than an iterator chain, whose frames would add up in a deep formula.
    pub fn all(&mut self, exprs: &[Expr]) -> Vec<ValueShape> {
        let mut shapes = Vec::with_capacity(exprs.len());
        for expr in exprs {
            shapes.push(self.shape(expr));
        }
        shapes
    }

    pub fn any_of<'s>(&mut self, shapes: impl IntoIterator<Item = &'s ValueShape>) -> ValueShape {
        let mut all = ValueShape::NOTHING;
        for shape in shapes {
            if !self.observer.spend(all.weight() + shape.weight()) {
                return ValueShape::UNKNOWN;
            }
            all = all.join(shape);
        }
        all
    }

    fn unary(&mut self, operator: Unary, inner: &Expr) -> ValueShape {
        match (operator, may_be_moment(&self.shape(inner))) {
            (Unary::Not, _) => Kind::Boolean.into(),
            (_, true) => ValueShape::UNKNOWN,
            (_, false) => Kind::Number.into(),
        }
    }

    fn record(&mut self, fields: &[(Identifier, Expr)]) -> ValueShape {
        let mut shapes = Vec::with_capacity(fields.len());
        for (name, value) in fields {
            shapes.push((name.name.clone(), self.shape(value).into()));
        }
        ValueShape::record(shapes, false)
    }

    fn path(&mut self, path: &[Identifier]) -> ValueShape {
        let Some((shape, used)) = self.start_of(path) else {
            return ValueShape::UNKNOWN;
        };
        let (start, fields) = path.split_at(used.clamp(1, path.len()));
        let span = start[0].span.start..start[start.len() - 1].span.end;
        self.fields(shape, span, fields)
    }

    /// As when running: the rows in scope from the innermost, and then the variables.
    fn start_of(&mut self, path: &[Identifier]) -> Option<(ValueShape, usize)> {
        let (name, mut may_be_column, mut found) = (path.first()?, false, None);
        for scope in self.scopes.iter().rev() {
            if scope.alias.as_deref().unwrap_or("ThisRecord") == &*name.name {
                return Some((scope.row.clone(), 1));
            }
            match scope.row.lookup(&name.name) {
                _ if scope.alias.is_some() => {}
                Lookup::Found(field) => {
                    found = Some((field, scope.row.field(&name.name)));
                    break;
                }
                Lookup::Missing => {}
                Lookup::Unknown | Lookup::NoRecord => may_be_column = true,
            }
        }
        if found.is_none() {
            let is_enumeration = ChoiceSet::named(&name.name).is_some() || &*name.name == "Match";
            let is_error = self.is_caught && ["FirstError", "AllErrors"].contains(&&*name.name);
            if is_enumeration && path.len() > 1 || is_error {
                return None;
            }
            if let Some(variable) = self.observer.read(path, may_be_column) {
                return Some(variable);
            }
        }
        self.observer.observe(Observation::Column {
            name,
            found: found.as_ref().map(|(field, _)| *field),
            scopes: &self.scopes,
            is_certain: !may_be_column,
        });
        Some((found.filter(|_| !may_be_column)?.1, 1))
    }

    fn fields(
        &mut self,
        mut shape: ValueShape,
        mut span: Range<usize>,
        fields: &[Identifier],
    ) -> ValueShape {
        for name in fields {
            self.observer.observe(Observation::Field {
                owner: Operand {
                    shape: &shape,
                    span: span.clone(),
                    is_literal: false,
                },
                name,
                is_column: false,
                is_caught: self.is_caught,
            });
            (shape, span.end) = (shape.field(&name.name), name.span.end);
        }
        shape
    }

    fn chain(&mut self, first: &Expr, rest: &[(Binary, Expr)]) -> ValueShape {
        let mut shape = self.shape(first);
        let Operand {
            mut span,
            mut is_literal,
            ..
        } = operand(&shape, first);
        for (operator, right) in rest {
            let left = Operand {
                shape: &shape,
                span: span.clone(),
                is_literal,
            };
            shape = self.binary(left, *operator, right);
            (span.end, is_literal) = (right.span.end, false);
        }
        shape
    }

    fn binary(&mut self, left: Operand, operator: Binary, right: &Expr) -> ValueShape {
        use Binary::*;
        if let (In | ExactIn, ExprKind::Table(items)) = (operator, &right.kind) {
            let how = match operator {
                In => Comparison::In,
                _ => Comparison::Equal,
            };
            for item in items {
                self.compare(left.clone(), how, item);
            }
            return Kind::Boolean.into();
        }
        match operator {
            Equal | NotEqual => self.compare(left, Comparison::Equal, right),
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                self.compare(left, Comparison::Order, right)
            }
            _ => {
                let right = self.shape(right);
                return match operator {
                    Or | And | In | ExactIn => Kind::Boolean.into(),
                    Join => Kind::Text.into(),
                    Add | Subtract if may_be_moment(left.shape) || may_be_moment(&right) => {
                        ValueShape::UNKNOWN
                    }
                    _ => Kind::Number.into(),
                };
            }
        }
        Kind::Boolean.into()
    }

    pub fn compare(&mut self, left: Operand, how: Comparison, right: &Expr) {
        let shape = self.shape(right);
        if matches!(&right.kind, ExprKind::Call(name, _) if &*name.name == "Blank") {
            (self.observer).observe(Observation::BlankTest(left.span.clone()));
        }
        self.observer.observe(Observation::Comparison {
            left,
            right: operand(&shape, right),
            how,
            is_caught: self.is_caught,
        });
    }
}
