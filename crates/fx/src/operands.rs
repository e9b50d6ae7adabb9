//! Which types an operator accepts together. The binder applies these rules to the types that it
//! knows, and the evaluator to the rest.

use crate::syntax::Binary;
use crate::types::Type;
use crate::value::ChoiceSet;

pub(crate) const MISPLACED_DATE: &str =
    "a date cannot be added to a date, or subtracted from a time";

/// The type of `+`, `-`, `*` or `/`. `None` where [`MISPLACED_DATE`] applies.
pub(crate) fn arithmetic(left: &Type, operator: Binary, right: &Type) -> Option<Type> {
    use Binary::{Add, Subtract};
    use Type::{Any, Date, DateTime, Decimal, Float, Time};
    Some(match (left, operator, right) {
        (Any, ..) | (.., Any) => Any,
        (Date | DateTime, Add, Date | DateTime) | (Time, Subtract, Date | DateTime) => return None,
        (Date | DateTime, Add | Subtract, Time) | (Time, Add, Date | DateTime) => DateTime,
        (Date | DateTime, Subtract, Date | DateTime) | (Time, Subtract, Time) => Decimal,
        (Date | DateTime | Time, Add | Subtract, _) => left.clone(),
        (_, Add, Date | DateTime | Time) => right.clone(),
        (Float, ..) | (.., Float) => Float,
        _ => Decimal,
    })
}

fn is_equality(operator: Binary) -> bool {
    matches!(operator, Binary::Equal | Binary::NotEqual)
}

/// Comparison converts nothing but dates, which are numbers, and parsed JSON.
pub(crate) fn comparable(left: &Type, operator: Binary, right: &Type) -> bool {
    let is_quantity =
        |ty: &Type| ty.is_number() || ty.is_temporal() || *ty == Type::Choice(ChoiceSet::ErrorKind);
    let is_color = |ty: &Type| matches!(ty, Type::Color | Type::Choice(ChoiceSet::Color));
    match (left, right) {
        (Type::Dynamic, Type::Dynamic) => false,
        _ if !is_equality(operator) => [left, right]
            .into_iter()
            .all(|ty| is_quantity(ty) || ty.is_open() || *ty == Type::Dynamic),
        _ if left.is_open() || right.is_open() => true,
        _ if left.fields().is_some() || right.fields().is_some() => false,
        (Type::Dynamic, _) | (_, Type::Dynamic) => true,
        (Type::Guid, Type::Text) | (Type::Text, Type::Guid) => true,
        _ => {
            left == right
                || (is_quantity(left) && is_quantity(right))
                || (is_color(left) && is_color(right))
        }
    }
}

pub(crate) fn not_comparable(left: &str, operator: Binary, right: &str) -> String {
    match is_equality(operator) {
        true => format!("cannot compare {left} with {right}"),
        false => format!("only numbers and dates have an order; found {left} and {right}"),
    }
}
