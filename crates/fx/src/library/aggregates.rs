//! Sums, extremes and counts, over a table or a list of values.

use std::cmp::Ordering;

use super::declaration::{Checked, MANY, custom};
use crate::bind::{Binder, Bound};
use crate::error::{Outcome, division_by_zero, hold, invalid, raise, raise_all};
use crate::eval::{Args, Context, Number, Overload, order};
use crate::program::{Call, Detail};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::Value;

declare! { "Aggregates", Plain:
    Sum "(table, formula) or (number, ...)", "The total. Blanks are skipped.",
    "Sum([{price: 2}, {price: 3.5}], price)" => "5.5",
    custom(1, MANY, check_numbers), Lazy(sum);

    Average "(table, formula) or (number, ...)", "The mean. Blanks are skipped.",
    "Average(1, 2, 6)" => "3",
    custom(1, MANY, check_numbers), Lazy(|context, call| over_numbers(context, call, mean));

    Min "(table, formula) or (value, ...)", "The least number or the earliest date.",
    "Min([4, 2, 9], Value)" => "2",
    custom(1, MANY, check_extreme), Lazy(|context, call| extreme(context, call, Ordering::Less));

    Max "(table, formula) or (value, ...)", "The greatest number or the latest date.",
    "Max(4, 2, 9)" => "9",
    custom(1, MANY, check_extreme), Lazy(|context, call| extreme(context, call, Ordering::Greater));

    VarP "(table, formula) or (number, ...)", "The variance of a population.",
    "VarP(2, 6)" => "4",
    custom(1, MANY, check_spread), Lazy(|context, call| over_numbers(context, call, variance));

    StdevP "(table, formula) or (number, ...)", "The standard deviation of a population.",
    "StdevP(2, 6)" => "2",
    custom(1, MANY, check_spread), Lazy(|context, call| over_numbers(context, call, |all| Number::finite(variance(all)?.float().sqrt())));

    CountRows "(table)", "How many rows a table has. Blank has none.",
    r#"CountRows(["a", "b"])"# => "2",
    custom(1, 1, check_count_rows), Eager(count_rows);

    Count "(column)", "How many numbers a single-column table has.",
    "Count([1, Blank(), 3])" => "2",
    custom(1, 1, |binder, args| check_count(binder, args, true)), Eager(|context, args| count(context, args, |cell| cell.as_f64().is_some()));

    CountA "(column)", "How many values of a single-column table are not Blank.",
    r#"CountA(["a", Blank(), ""])"# => "2",
    custom(1, 1, |binder, args| check_count(binder, args, false)), Eager(|context, args| count(context, args, |cell| !cell.is_blank()));

    CountIf "(table, condition, ...)", "How many rows meet every condition.",
    "CountIf([3, 8, 12], Value > 5)" => "2",
    custom(2, MANY, check_count_if), Lazy(count_if);
}

/// Binds the arguments of a function that takes either a table and a formula for each row, or
/// plain values. `fits` says whether their number suits the first form.
pub(super) fn over_rows_or_values(
    binder: &mut Binder,
    args: &[Expr],
    fits: bool,
    has_values_form: bool,
) -> (Vec<Bound>, Detail) {
    let (first, alias) = args[0].without_alias();
    let first = binder.bind(first);
    let detail = match first.ty {
        _ if !fits => Detail::None,
        _ if alias.is_some() || !has_values_form => Detail::OverRows,
        Type::Table(_) => Detail::OverRows,
        Type::Any => Detail::MaybeOverRows,
        Type::Blank | Type::Dynamic if binder.in_workflow() => Detail::MaybeOverRows,
        _ => Detail::None,
    };
    let mut bound = Vec::new();
    if matches!(detail, Detail::None) {
        bound.push(first);
    } else {
        let span = first.span.clone();
        let source = binder.as_table(first, alias);
        let formula = binder.in_scope(&source.scope, |binder| binder.bind(&args[1]));
        bound.extend([
            Bound {
                node: source.node,
                ty: source.ty,
                span,
            },
            formula,
        ]);
    }
    bound.extend(binder.bind_all(&args[bound.len()..]));
    (bound, detail)
}

/// Checks the values to aggregate, and converts them to the type that the first one sets.
fn check_values(binder: &mut Binder, args: &[Expr], result: fn(&Type) -> Type) -> Checked {
    let (bound, detail) = over_rows_or_values(binder, args, args.len() == 2, true);
    let skipped = usize::from(matches!(detail, Detail::OverRows));
    let values = &bound[skipped..];
    let is_known = values.iter().all(|value| value.ty != Type::Any);
    let ty = if is_known {
        result(&values[0].ty)
    } else {
        Type::Any
    };
    let mut nodes = Vec::new();
    for (index, arg) in bound.into_iter().enumerate() {
        if index >= skipped {
            binder.check(&arg, if ty == Type::Any { &Type::Decimal } else { &ty });
        }
        nodes.push(if index < skipped {
            arg.node
        } else {
            arg.converted(&ty)
        });
    }
    Checked::new(nodes, ty).with(detail)
}

fn number_type(first: &Type) -> Type {
    if *first == Type::Float {
        Type::Float
    } else {
        Type::Decimal
    }
}

fn check_numbers(binder: &mut Binder, args: &[Expr]) -> Checked {
    check_values(binder, args, number_type)
}

fn check_spread(binder: &mut Binder, args: &[Expr]) -> Checked {
    check_values(binder, args, |_| Type::Float)
}

fn check_extreme(binder: &mut Binder, args: &[Expr]) -> Checked {
    check_values(binder, args, |first| {
        if first.is_temporal() {
            first.clone()
        } else {
            number_type(first)
        }
    })
}

/// The values that are not Blank, as numbers or, if `keep_dates`, dates. `None` for a Blank table.
fn gather(context: &mut Context, call: &Call, keep_dates: bool) -> Outcome<Option<Vec<Value>>> {
    let mut values = match context.overload(call)? {
        Overload::Values(values) => values,
        Overload::Rows(None) => return Ok(None),
        Overload::Rows(Some(table)) => {
            context.map_rows(&table, |context, _| context.evaluate(&call.args[1]))?
        }
    };
    for value in &mut values {
        let ty = Type::of(value);
        if !(ty.is_number() || (keep_dates && ty.is_temporal())) {
            *value = hold(context.convert(value, &Type::Decimal))?;
        }
    }
    raise_all(&values)?;
    values.retain(|value| !value.is_blank());
    Ok(Some(values))
}

fn numbers(values: &[Value]) -> Vec<Number> {
    values.iter().filter_map(Number::of).collect()
}

fn over_numbers(
    context: &mut Context,
    call: &Call,
    fold: fn(&[Number]) -> Outcome<Number>,
) -> Outcome {
    match gather(context, call, false)? {
        Some(values) => fold(&numbers(&values)).map(Value::from),
        None => Ok(Value::Blank),
    }
}

fn total(numbers: &[Number]) -> Outcome<Number> {
    numbers
        .iter()
        .try_fold(Number::ZERO, |sum, number| sum.plus(*number))
}

fn sum(context: &mut Context, call: &Call) -> Outcome {
    match gather(context, call, false)?.filter(|values| !values.is_empty()) {
        Some(values) => total(&numbers(&values)).map(Value::from),
        None => Ok(Value::Blank),
    }
}

fn mean(numbers: &[Number]) -> Outcome<Number> {
    total(numbers)?.over(Number::from(numbers.len() as i64))
}

fn variance(numbers: &[Number]) -> Outcome<Number> {
    if numbers.is_empty() {
        return Err(division_by_zero());
    }
    let count = numbers.len() as f64;
    let mean = numbers.iter().map(|number| number.float()).sum::<f64>() / count;
    Number::finite(
        numbers
            .iter()
            .map(|number| (number.float() - mean).powi(2))
            .sum::<f64>()
            / count,
    )
}

fn extreme(context: &mut Context, call: &Call, wanted: Ordering) -> Outcome {
    let values = gather(context, call, true)?.unwrap_or_default().into_iter();
    let best = values.reduce(|best, next| {
        if order(&next, &best) == wanted {
            next
        } else {
            best
        }
    });
    Ok(best.unwrap_or_default())
}

fn check_count_rows(binder: &mut Binder, args: &[Expr]) -> Checked {
    Checked::new(
        [super::tables::table_or_array(binder, &args[0]).node],
        Type::Decimal,
    )
}

fn count_rows(context: &mut Context, args: Args) -> Outcome {
    let table = match args.get(0) {
        Value::Dynamic(array) => return Ok(array.items()?.len().into()),
        other => context.as_table(other)?.unwrap_or_default(),
    };
    if args.get(0).is_transient() {
        context.budget.spend(table.len())?;
        let first_error = table
            .rows()
            .iter()
            .find(|row| matches!(row, Value::Error(_)));
        raise_all(first_error)?;
    }
    Ok(table.len().into())
}

fn check_count(binder: &mut Binder, args: &[Expr], of_numbers: bool) -> Checked {
    let table = binder.bind(&args[0]);
    let column = binder.single_column(&table);
    if of_numbers && !column.is_number() && !column.is_open() {
        binder.mismatch(&table, "a column of numbers");
    }
    Checked::new([table.node], Type::Decimal)
}

/// The only cell of a row.
pub(super) fn only_cell(row: &Value) -> Outcome {
    match row {
        Value::Record(record) if record.len() > 1 => {
            Err(invalid("expected a table with one column"))
        }
        Value::Record(record) => raise(
            record
                .iter()
                .next()
                .map(|(_, cell)| cell.clone())
                .unwrap_or_default(),
        ),
        other => raise(other.clone()),
    }
}

fn count(context: &mut Context, args: Args, counts: fn(&Value) -> bool) -> Outcome {
    let table = context.as_table(args.get(0))?.unwrap_or_default();
    context.budget.spend_on_steps(table.len())?;
    let mut count = 0;
    for row in table.rows() {
        count += usize::from(counts(&only_cell(row)?));
    }
    Ok(count.into())
}

fn check_count_if(binder: &mut Binder, args: &[Expr]) -> Checked {
    Checked {
        ty: Type::Decimal,
        ..super::tables::check_conditions(binder, args)
    }
}

fn count_if(context: &mut Context, call: &Call) -> Outcome {
    let table = context.table(&call.args[0])?.unwrap_or_default();
    let met = context.map_rows(&table, |context, _| {
        super::tables::meets(context, &call.args[1..])
    })?;
    Ok(met.into_iter().filter(|met| *met).count().into())
}
