//! The types that operators accept and give.

use super::{Binder, Bound, Typed};
use crate::calendar;
use crate::error::ProblemKind;
use crate::operands;
use crate::program::{Node, Step};
use crate::syntax::{Binary, Expr, Unary};
use crate::types::Type;
use crate::value::Value;

impl Binder {
    pub(super) fn unary(&mut self, operator: Unary, operand: &Expr) -> Typed {
        let operand = self.bind(operand);
        let wanted = if operator == Unary::Not {
            Type::Boolean
        } else {
            Type::Decimal
        };
        self.check(&operand, &wanted);
        let ty = match (operator, operand.ty) {
            (Unary::Not, _) => wanted,
            (_, ty @ (Type::Any | Type::Float)) => ty,
            (Unary::Negate, ty) if ty.is_temporal() => ty,
            _ => wanted,
        };
        (Node::Unary(operator, Box::new(operand.node)), ty)
    }

    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Binary, Expr)]) -> Typed {
        let mut left = self.bind(first);
        let mut steps = Vec::with_capacity(rest.len());
        for (operator, right) in rest {
            let right = self.bind(right);
            steps.push(self.step(&mut left, *operator, right));
        }
        (Node::Chain(Box::new(left.node), steps.into()), left.ty)
    }

    /// Checks one operator, and moves the type and span of `left` on to its result.
    fn step(&mut self, left: &mut Bound, operator: Binary, right: Bound) -> Step {
        use Binary::{Add, Divide, Multiply, Subtract};
        let ty = self.binary(left, operator, &right);
        let zeros = [zero(&left.ty), zero(&right.ty)];
        let matter = matches!(operator, Add | Subtract | Multiply | Divide)
            && zeros.iter().any(|zero| !zero.is_blank());
        left.ty = ty;
        left.span.end = right.span.end;
        Step {
            operator,
            right: right.node,
            zeros: matter.then(|| Box::new(zeros)),
        }
    }

    fn binary(&mut self, left: &Bound, operator: Binary, right: &Bound) -> Type {
        let mut both = |wanted: Type| {
            self.check(left, &wanted);
            self.check(right, &wanted);
            wanted
        };
        match operator {
            Binary::And | Binary::Or => both(Type::Boolean),
            Binary::Power => {
                both(Type::Float);
                for side in [left, right]
                    .into_iter()
                    .filter(|side| side.ty.is_temporal())
                {
                    self.mismatch(side, "a number");
                }
                Type::Float
            }
            Binary::Join => match (&left.ty, &right.ty) {
                (Type::Choice(a), Type::Choice(b)) if a == b && a.is_options() => left.ty.clone(),
                _ => both(Type::Text),
            },
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide => {
                both(Type::Decimal);
                operands::arithmetic(&left.ty, operator, &right.ty).unwrap_or_else(|| {
                    self.report(ProblemKind::Type, &right.span, operands::MISPLACED_DATE);
                    Type::Any
                })
            }
            Binary::In | Binary::ExactIn => {
                self.membership(left, right);
                Type::Boolean
            }
            _ => {
                self.comparison(left, operator, right);
                Type::Boolean
            }
        }
    }

    pub fn comparison(&mut self, left: &Bound, operator: Binary, right: &Bound) {
        // In a workflow, parsed JSON compares as the plain values that it would be stored as.
        let both_dynamic = left.ty == Type::Dynamic && right.ty == Type::Dynamic;
        if !(operands::comparable(&left.ty, operator, &right.ty)
            || both_dynamic && self.in_workflow())
        {
            let message = operands::not_comparable(left.ty.name(), operator, right.ty.name());
            self.report(
                ProblemKind::Type,
                &(left.span.start..right.span.end),
                message,
            );
        }
    }

    fn membership(&mut self, item: &Bound, within: &Bound) {
        match (&item.ty, &within.ty) {
            (Type::Table(_), _) => self.mismatch(item, "a single value"),
            (_, Type::Any | Type::Blank) | (Type::Any, Type::Table(_)) => {}
            (Type::Record(_), Type::Table(columns)) => {
                if Type::Record(columns.clone()).union(&item.ty).is_none() {
                    self.mismatch(item, "a row of the table");
                }
            }
            (_, Type::Table(columns)) => match columns.single() {
                Some(column) if item.ty.converts_to(column) || column.is_open() => {}
                Some(column) => self.mismatch(item, column.name()),
                None if columns.iter().len() == 0 => {}
                None => self.mismatch(within, "text or a table with one column"),
            },
            _ => {
                self.check(item, &Type::Text);
                self.check(within, &Type::Text);
            }
        }
    }
}

/// What Blank of this type counts as in arithmetic, if that is not a Decimal zero.
fn zero(ty: &Type) -> Value {
    match ty {
        Type::Float => Value::Float(0.0),
        Type::Date => calendar::date(0).unwrap_or_default(),
        Type::DateTime => calendar::date_time(0).unwrap_or_default(),
        Type::Time => calendar::time(0),
        _ => Value::Blank,
    }
}
