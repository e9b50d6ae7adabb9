//! Chance. All of it comes from the host, so that a run can be replayed.

use rust_decimal::Decimal;

use super::declaration::{Checked, DECIMAL, Gives, Param, custom, takes};
use crate::bind::Binder;
use crate::error::{ErrorKind, Outcome, fail, overflow};
use crate::eval::{Args, Context, Number};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::Value;

declare! { "Chance", Plain:
    Rand "()", "A random number from 0 up to, but not including, 1.",
    "Rand() < 1" => "true",
    takes(&[], DECIMAL), Eager(|context, _| Ok(Decimal::new((context.random() % 10u64.pow(15)) as i64, 15).into()));

    RandBetween "(least, most)", "A random whole number in a range, both ends included.",
    "RandBetween(1, 6) in [1, 2, 3, 4, 5, 6]" => "true",
    takes(&[Param::Number, Param::Number], Gives::Number), Eager(between);

    Shuffle "(table)", "The rows in a random order.",
    "Sum(Shuffle([1, 2, 3]), Value)" => "6",
    custom(1, 1, check_shuffle), Eager(shuffle);

    GUID "([text])", "A new random GUID, or the one that text spells.",
    "Len(GUID())" => "36",
    custom(0, 1, check_guid), Eager(guid);
}

fn wide_random(context: &mut Context) -> u128 {
    u128::from(context.random()) << 64 | u128::from(context.random())
}

fn between(context: &mut Context, args: Args) -> Outcome {
    if args.number(0).compare(args.number(1)).is_gt() {
        return Err(fail(
            ErrorKind::Numeric,
            "the least value is greater than the most",
        ));
    }
    if let (Number::Decimal(least), Number::Decimal(most)) = (args.number(0), args.number(1)) {
        let (least, most) = (least.ceil().mantissa(), most.floor().mantissa());
        let drawn = least + (wide_random(context) % ((most - least).max(0) as u128 + 1)) as i128;
        return Decimal::try_from_i128_with_scale(drawn, 0)
            .map(Value::from)
            .map_err(|_| overflow());
    }
    let (least, most) = (args.float(0).ceil(), args.float(1).floor());
    let share = (context.random() >> 11) as f64 / (1u64 << 53) as f64;
    let drawn = (least * (1.0 - share) + (most + 1.0) * share).floor();
    Ok(Number::finite(drawn.min(most).max(least))?.into())
}

fn check_shuffle(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    Checked::new([source.node], source.ty)
}

fn shuffle(context: &mut Context, args: Args) -> Outcome {
    let Some(table) = context.as_table(args.get(0))? else {
        return Ok(Value::Blank);
    };
    context.budget.spend_on_steps(2 * table.len() + 8)?;
    let mut rows = table.rows().to_vec();
    for last in (1..rows.len()).rev() {
        rows.swap(last, (context.random() % (last as u64 + 1)) as usize);
    }
    Ok(Value::Table(rows.into_iter().collect()))
}

fn check_guid(binder: &mut Binder, args: &[Expr]) -> Checked {
    Checked::new(
        Vec::from_iter(args.first().map(|text| binder.expect(text, &Type::Guid))),
        Type::Guid,
    )
}

fn guid(context: &mut Context, args: Args) -> Outcome {
    if args.has(0) {
        return Ok(args.get(0).clone());
    }
    // The version and variant bits of a random UUID.
    let mut bytes = wide_random(context).to_be_bytes();
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok(Value::Guid(bytes))
}
