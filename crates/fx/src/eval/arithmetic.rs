//! Arithmetic on numbers of either kind. One Float makes the result a Float.

use std::cmp::Ordering;

use rust_decimal::Decimal;

use crate::calendar::DAY;
use crate::error::{Outcome, division_by_zero, overflow};
use crate::number;
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Decimal(Decimal),
    Float(f64),
}

impl Number {
    pub const ZERO: Self = Self::Decimal(Decimal::ZERO);

    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Decimal(decimal) => Some(Self::Decimal(*decimal)),
            Value::Float(float) => Some(Self::Float(*float)),
            _ => None,
        }
    }

    /// There is no infinity or NaN, only an error.
    pub fn finite(float: f64) -> Outcome<Self> {
        if float.is_finite() {
            Ok(Self::Float(float))
        } else {
            Err(overflow())
        }
    }

    /// Milliseconds as days.
    pub fn days(millis: i64) -> Self {
        Self::Decimal((Decimal::from(millis) / Decimal::from(DAY)).normalize())
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Decimal(decimal) => number::to_float(decimal),
            Self::Float(float) => float,
        }
    }

    /// The whole part, or the nearest `i64` to it.
    pub fn whole(self) -> i64 {
        match self {
            Self::Decimal(decimal) => decimal
                .trunc()
                .mantissa()
                .clamp(i64::MIN.into(), i64::MAX.into())
                as i64,
            Self::Float(float) => float as i64,
        }
    }

    pub fn is_zero(self) -> bool {
        match self {
            Self::Decimal(decimal) => decimal.is_zero(),
            Self::Float(float) => float == 0.0,
        }
    }

    pub fn is_negative(self) -> bool {
        self.compare(Self::ZERO).is_lt()
    }

    pub fn negated(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            Self::Decimal(decimal) => Self::Decimal(-decimal),
            Self::Float(float) => Self::Float(-float),
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Decimal(left), Self::Decimal(right)) => left.cmp(&right),
            // Adding zero turns -0 into 0.
            _ => (self.float() + 0.0).total_cmp(&(other.float() + 0.0)),
        }
    }

    #[inline]
    fn combine(
        self,
        other: Self,
        decimals: impl FnOnce(Decimal, Decimal) -> Option<Decimal>,
        floats: impl FnOnce(f64, f64) -> f64,
    ) -> Outcome<Self> {
        match (self, other) {
            (Self::Decimal(a), Self::Decimal(b)) => {
                decimals(a, b).map(Self::Decimal).ok_or_else(overflow)
            }
            _ => Self::finite(floats(self.float(), other.float())),
        }
    }

    pub fn plus(self, other: Self) -> Outcome<Self> {
        self.combine(other, Decimal::checked_add, |a, b| a + b)
    }

    pub fn minus(self, other: Self) -> Outcome<Self> {
        self.combine(other, Decimal::checked_sub, |a, b| a - b)
    }

    pub fn times(self, other: Self) -> Outcome<Self> {
        self.combine(other, Decimal::checked_mul, |a, b| a * b)
    }

    pub fn over(self, other: Self) -> Outcome<Self> {
        if other.is_zero() {
            return Err(division_by_zero());
        }
        self.combine(other, quotient, |a, b| a / b)
    }

    /// The remainder, with the sign of the divisor.
    pub fn modulo(self, divisor: Self) -> Outcome<Self> {
        if divisor.is_zero() {
            return Err(division_by_zero());
        }
        let rest = self.combine(divisor, Decimal::checked_rem, |a, b| a % b)?;
        if rest.is_zero() || rest.is_negative() == divisor.is_negative() {
            Ok(rest)
        } else {
            rest.plus(divisor)
        }
    }

    pub fn power(self, exponent: Self) -> Outcome<Self> {
        if self.is_zero() && exponent.is_negative() {
            return Err(division_by_zero());
        }
        Self::finite(self.float().powf(exponent.float()))
    }
}

/// As in .NET, a quotient has no more places than it needs, or than the operands call for.
fn quotient(dividend: Decimal, divisor: Decimal) -> Option<Decimal> {
    let mut quotient = dividend.checked_div(divisor)?.normalize();
    quotient.rescale(
        quotient
            .scale()
            .max(dividend.scale().saturating_sub(divisor.scale())),
    );
    Some(quotient)
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self::Decimal(whole.into())
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Decimal(decimal) => Self::Decimal(decimal),
            Number::Float(float) => Self::Float(float),
        }
    }
}
