//! Rounding, powers and trigonometry.

use std::f64::consts::PI;

use rust_decimal::Decimal;
use rust_decimal::RoundingStrategy::{self, AwayFromZero, MidpointAwayFromZero, ToZero};

use super::declaration::Param::{Float, Number as Numeric};
use super::declaration::{FLOAT, Gives, Rule, takes};
use crate::error::{Outcome, division_by_zero, overflow};
use crate::eval::{Args, Context, Number};
use crate::value::Value;

const ROUNDING: Rule = takes(&[Numeric, Float], Gives::Number).on_columns();
const OF_FLOAT: Rule = takes(&[Float], FLOAT).on_columns();

declare! { "Numbers", Plain:
    Abs "(number)", "A number without its sign.",
    "Abs(-4.5)" => "4.5",
    takes(&[Numeric], Gives::Number).on_columns(), Eager(abs);

    Int "(number)", "A number rounded down to a whole one.",
    "Int(-4.5)" => "-5",
    takes(&[Numeric], Gives::Number).on_columns(), Eager(floor);

    Trunc "(number, [places])", "A number with its further places cut off.",
    "Trunc(-4.5)" => "-4",
    ROUNDING.optional(1), Eager(|_, args| round(args, ToZero));

    Round "(number, places)", "A number rounded, with halves away from zero.",
    "Round(2.345, 2)" => "2.35",
    ROUNDING, Eager(|_, args| round(args, MidpointAwayFromZero));

    RoundUp "(number, places)", "A number rounded away from zero.",
    "RoundUp(1201, -2)" => "1300",
    ROUNDING, Eager(|_, args| round(args, AwayFromZero));

    RoundDown "(number, places)", "A number rounded toward zero.",
    "RoundDown(2.349, 2)" => "2.34",
    ROUNDING, Eager(|_, args| round(args, ToZero));

    Mod "(number, divisor)", "The remainder, with the divisor's sign.",
    "Mod(-7, 3)" => "2",
    takes(&[Numeric, Numeric], Gives::Number).on_columns(), Eager(|_, args| Ok(args.number(0).modulo(args.number(1))?.into()));

    Power "(base, exponent)", "A number raised to a power, as with `^`.",
    "Power(2, 10)" => "1024",
    takes(&[Float, Float], FLOAT).on_columns(), Eager(|_, args| Ok(args.number(0).power(args.number(1))?.into()));

    Sqrt "(number)", "The square root.",
    "Sqrt(81)" => "9",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).sqrt()));

    Exp "(number)", "The number e raised to a power.",
    "Round(Exp(1), 3)" => "2.718",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).exp()));

    Ln "(number)", "The natural logarithm.",
    "Ln(1)" => "0",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).ln()));

    Log "(number, [base])", "The logarithm, to base 10 unless another is given.",
    "Log(1000)" => "3",
    takes(&[Float, Float], FLOAT).optional(1).on_columns(), Eager(log);

    Pi "()", "The number π.",
    "Round(Pi(), 4)" => "3.1416",
    takes(&[], FLOAT), Eager(|_, _| finite(PI));

    Radians "(degrees)", "An angle in radians.",
    "Radians(180) = Pi()" => "true",
    OF_FLOAT, Eager(|_, args| finite(args.float(0) * PI / 180.0));

    Degrees "(radians)", "An angle in degrees.",
    "Degrees(Pi())" => "180",
    OF_FLOAT, Eager(|_, args| finite(args.float(0) * 180.0 / PI));

    Sin "(radians)", "The sine.",
    "Sin(Pi() / 2)" => "1",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).sin()));

    Cos "(radians)", "The cosine.",
    "Cos(0)" => "1",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).cos()));

    Tan "(radians)", "The tangent.",
    "Round(Tan(1), 3)" => "1.557",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).tan()));

    Cot "(radians)", "The cotangent.",
    "Round(Cot(1), 3)" => "0.642",
    OF_FLOAT, Eager(|_, args| Ok(Number::Float(1.0).over(Number::Float(args.float(0).tan()))?.into()));

    Asin "(number)", "The angle with this sine.",
    "Degrees(Asin(1))" => "90",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).asin()));

    Acos "(number)", "The angle with this cosine.",
    "Degrees(Acos(-1))" => "180",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).acos()));

    Atan "(number)", "The angle with this tangent.",
    "Degrees(Atan(1))" => "45",
    OF_FLOAT, Eager(|_, args| finite(args.float(0).atan()));

    Acot "(number)", "The angle with this cotangent.",
    "Degrees(Acot(0))" => "90",
    OF_FLOAT, Eager(|_, args| finite(PI / 2.0 - args.float(0).atan()));

    Atan2 "(x, y)", "The angle of a point from the x axis.",
    "Degrees(Atan2(0, 2))" => "90",
    takes(&[Float, Float], FLOAT), Eager(angle);
}

fn finite(float: f64) -> Outcome {
    Number::finite(float).map(Value::from)
}

fn abs(_: &mut Context, args: Args) -> Outcome {
    let number = args.number(0);
    Ok(if number.is_negative() {
        number.negated()
    } else {
        number
    }
    .into())
}

fn floor(_: &mut Context, args: Args) -> Outcome {
    match args.number(0) {
        Number::Decimal(decimal) => Ok(decimal.floor().into()),
        Number::Float(float) => finite(float.floor()),
    }
}

fn round(args: Args, strategy: RoundingStrategy) -> Outcome {
    let places = args.whole(1).clamp(-400, 400) as i32;
    match args.number(0) {
        Number::Decimal(decimal) => round_decimal(decimal, places, strategy)
            .map(Value::from)
            .ok_or_else(overflow),
        Number::Float(float) => finite(round_float(float, places, strategy)),
    }
}

fn round_decimal(decimal: Decimal, places: i32, strategy: RoundingStrategy) -> Option<Decimal> {
    if let Ok(places) = u32::try_from(places) {
        return Some(decimal.round_dp_with_strategy(places, strategy));
    }
    // Any unit past 10^30 rounds every Decimal as that one does.
    let unit = 10i128.pow(places.unsigned_abs().min(30));
    let whole = decimal.abs().trunc().mantissa();
    let goes_up = match strategy {
        AwayFromZero => whole % unit > 0 || !decimal.is_integer(),
        MidpointAwayFromZero => whole % unit * 2 >= unit,
        _ => false,
    };
    let rounded = (whole / unit + i128::from(goes_up)) * unit * decimal.mantissa().signum();
    Decimal::try_from_i128_with_scale(rounded, 0).ok()
}

fn round_float(float: f64, places: i32, strategy: RoundingStrategy) -> f64 {
    let scale = 10f64.powi(places.abs().min(308));
    let scaled = if places < 0 {
        float.abs() / scale
    } else {
        float.abs() * scale
    };
    if scaled >= 1e15 {
        return float;
    }
    // Scaling can land a hair to either side of a boundary that the decimal digits are exactly on.
    let slack = scaled * f64::EPSILON * 2.0;
    let whole = match strategy {
        AwayFromZero => (scaled - slack).ceil(),
        MidpointAwayFromZero => (scaled + slack).round(),
        _ => (scaled + slack).floor(),
    };
    if places < 0 {
        whole * scale
    } else {
        whole / scale
    }
    .copysign(float)
}

fn log(_: &mut Context, args: Args) -> Outcome {
    match if args.has(1) { args.float(1) } else { 10.0 } {
        10.0 => finite(args.float(0).log10()),
        1.0 => Err(division_by_zero()),
        ..=0.0 => Err(overflow()),
        base => finite(args.float(0).log(base)),
    }
}

fn angle(_: &mut Context, args: Args) -> Outcome {
    match (args.float(0), args.float(1)) {
        (0.0, 0.0) => Err(division_by_zero()),
        (x, y) => finite(y.atan2(x)),
    }
}
