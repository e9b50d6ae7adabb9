//! Conditions, blanks and local names.

use super::declaration::{BOOLEAN, Checked, Gives, MANY, Param, custom, takes};
use crate::bind::{Binder, Bound, Scope};
use crate::error::{Outcome, hold, invalid};
use crate::eval::{Args, Context};
use crate::program::Call;
use crate::syntax::{Binary, Expr};
use crate::types::Type;
use crate::value::{Json, Value};

declare! { "Logic", Plain:
    If "(condition, result, ..., [otherwise])", "The result after the first true condition. The first result sets the type.",
    r#"If(2 > 3, "big", 2 > 1, "medium", "small")"# => r#""medium""#,
    custom(2, MANY, check_if), Lazy(choose);

    Switch "(value, match, result, ..., [otherwise])", "The result after the first match that equals the value.",
    r#"Switch("b", "a", 1, "b", 2, 0)"# => "2",
    custom(3, MANY, check_switch), Lazy(switch);

    And "(condition, ...)", "Whether every condition is true. It stops at the first that is not.",
    "And(1 < 2, 2 < 1)" => "false",
    takes(&[Param::Boolean], BOOLEAN).optional(1).repeating(), Lazy(|context, call| until(context, call, false));

    Or "(condition, ...)", "Whether any condition is true. It stops at the first that is.",
    "Or(1 < 2, 2 < 1)" => "true",
    takes(&[Param::Boolean], BOOLEAN).optional(1).repeating(), Lazy(|context, call| until(context, call, true));

    Not "(condition)", "The opposite of a condition.",
    "Not(1 < 2)" => "false",
    takes(&[Param::Boolean], BOOLEAN), Eager(|context, args| Ok((!context.truth(args.get(0))?).into()));

    Blank "()", "No value.",
    "Blank() + 1" => "1",
    takes(&[], Gives::Fixed(|| Type::Blank)), Eager(|_, _| Ok(Value::Blank));

    IsBlank "(value)", "Whether a value is Blank or empty text.",
    r#"IsBlank("")"# => "true",
    takes(&[Param::Any], BOOLEAN), Eager(|_, args| Ok(is_blank(args.get(0)).into()));

    IsNumeric "(value)", "Whether a value is a number, a date, or text that reads as a number.",
    r#"IsNumeric("4.5")"# => "true",
    takes(&[Param::Any], BOOLEAN), Eager(is_numeric);

    Coalesce "(value, ...)", "The first value that is neither Blank nor empty text.",
    r#"Coalesce(Blank(), "", "fallback")"# => r#""fallback""#,
    custom(1, MANY, check_coalesce), Lazy(coalesce);

    With "(record, formula)", "A formula's value, with the record's fields as names.",
    "With({width: 3, height: 4}, width * height)" => "12",
    custom(2, 2, check_with), Lazy(with);
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.is_empty(),
        Value::Dynamic(dynamic) => matches!(dynamic.json(), Json::Text(text) if text.is_empty()),
        other => other.is_blank(),
    }
}

/// Checks pairs of a test and a result, and a last result on its own. Tests start at `first`.
fn branches(binder: &mut Binder, args: Vec<Bound>, first: usize) -> Checked {
    let count = args.len();
    let is_result =
        |index: usize| index >= first && ((index - first) % 2 == 1 || index == count - 1);
    let results = args
        .iter()
        .enumerate()
        .filter(|(index, _)| is_result(*index));
    let ty = binder.common_type(results.map(|(_, arg)| arg));
    let convert = |(index, arg): (usize, Bound)| match is_result(index) {
        true => arg.converted(&ty),
        false => arg.node,
    };
    Checked::new(
        args.into_iter()
            .enumerate()
            .map(convert)
            .collect::<Vec<_>>(),
        ty,
    )
}

fn check_if(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    for pair in args.chunks_exact(2) {
        binder.check(&pair[0], &Type::Boolean);
    }
    branches(binder, args, 0)
}

fn choose(context: &mut Context, call: &Call) -> Outcome {
    for branch in call.args.chunks(2) {
        match branch {
            [condition, _] if !context.test(condition)? => {}
            [.., result] => return context.evaluate(result),
            [] => {}
        }
    }
    Ok(Value::Blank)
}

fn check_switch(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    for pair in args[1..].chunks_exact(2) {
        binder.comparison(&args[0], Binary::Equal, &pair[0]);
    }
    branches(binder, args, 1)
}

fn switch(context: &mut Context, call: &Call) -> Outcome {
    let value = context.evaluate(&call.args[0])?;
    for branch in call.args[1..].chunks(2) {
        if let [candidate, _] = branch {
            let candidate = context.evaluate(candidate)?;
            if !context.compare(&value, Binary::Equal, &candidate)? {
                continue;
            }
        }
        return context.evaluate(&branch[branch.len() - 1]);
    }
    Ok(Value::Blank)
}

fn until(context: &mut Context, call: &Call, decisive: bool) -> Outcome {
    for condition in &call.args {
        if context.test(condition)? == decisive {
            return Ok(decisive.into());
        }
    }
    Ok((!decisive).into())
}

fn is_numeric(context: &mut Context, args: Args) -> Outcome {
    let is_number = match args.get(0) {
        Value::Boolean(_) | Value::Choice(_) => false,
        value => {
            let number = hold(context.convert(value, &Type::Float))?;
            number.as_f64().is_some()
        }
    };
    Ok(is_number.into())
}

fn check_coalesce(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    let ty = binder.common_type(&args);
    Checked::new(
        args.into_iter()
            .map(|arg| arg.converted(&ty))
            .collect::<Vec<_>>(),
        ty,
    )
}

fn coalesce(context: &mut Context, call: &Call) -> Outcome {
    for arg in &call.args {
        let value = context.evaluate(arg)?;
        if !is_blank(&value) {
            return Ok(value);
        }
    }
    Ok(Value::Blank)
}

fn check_with(binder: &mut Binder, args: &[Expr]) -> Checked {
    let (record, alias) = args[0].without_alias();
    let record = binder.bind(record);
    let row = match &record.ty {
        Type::Record(_) | Type::Any => record.ty.clone(),
        Type::Blank | Type::Dynamic if binder.in_workflow() => Type::Any,
        Type::Blank => Type::record([]),
        _ => {
            binder.mismatch(&record, "a record");
            Type::Any
        }
    };
    let body = binder.in_scope(&Scope::new(row, alias), |binder| binder.bind(&args[1]));
    Checked::new([record.node, body.node], body.ty)
}

fn with(context: &mut Context, call: &Call) -> Outcome {
    let record = context.evaluate(&call.args[0])?;
    match context.plain(&record)? {
        Value::Blank => Ok(Value::Blank),
        record @ Value::Record(_) => {
            context.with_row(record, |context| context.evaluate(&call.args[1]))
        }
        other => Err(invalid(format!(
            "expected a record, found {}",
            other.type_name()
        ))),
    }
}
