//! Raising and catching errors.

use super::declaration::{BOOLEAN, Checked, MANY, Param, custom, takes};
use super::logic::is_blank;
use crate::bind::{Binder, Bound, Scope};
use crate::error::{ErrorKind, Fault, Faults, Outcome, ProblemKind, Stop, fail, hold};
use crate::eval::{Args, Context, cell};
use crate::program::Call;
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{Record, Table, Value};

declare! { "Errors", Plain:
    IfError "(value, fallback, ..., [otherwise])", "The fallback of the first value that is an error, else the last value. A fallback can read `FirstError` and `AllErrors`.",
    "IfError(1 / 0, -1)" => "-1",
    custom(2, MANY, check_if_error), Lazy(if_error);

    IsError "(value)", "Whether a value is an error.",
    r#"IsError(Value("ten"))"# => "true",
    takes(&[Param::Any], BOOLEAN), Lazy(|context, call| is_error_or(context, call, |_| false));

    IsBlankOrError "(value)", "Whether a value is Blank, empty text or an error.",
    "IsBlankOrError(1 / 0)" => "true",
    takes(&[Param::Any], BOOLEAN), Lazy(|context, call| is_error_or(context, call, is_blank));

    Error "(error)", "Raises an error, from a message, a `{Kind, Message}` record or a table of those.",
    r#"IfError(Error("out of stock"), FirstError.Message)"# => r#""out of stock""#,
    custom(1, 1, check_error), Eager(error);
}

const TEXT_FIELDS: [&str; 3] = ["Message", "Source", "Observed"];

fn error_scope() -> Scope {
    let texts = TEXT_FIELDS.map(|name| (name.into(), Type::Text));
    let error = Type::record([("Kind".into(), Type::Decimal)].into_iter().chain(texts));
    Scope::unnamed(Type::record([
        ("AllErrors".into(), error.rows()),
        ("FirstError".into(), error),
    ]))
}

fn check_if_error(binder: &mut Binder, args: &[Expr]) -> Checked {
    let scope = error_scope();
    let mut bound = Vec::new();
    for (index, arg) in args.iter().enumerate() {
        bound.push(match index % 2 {
            0 => binder.bind(arg),
            _ => binder.in_scope(&scope, |binder| binder.bind(arg)),
        });
    }
    let is_result = |index: usize| index % 2 == 1 || index + 2 >= args.len();
    let results = bound
        .iter()
        .enumerate()
        .filter(|(index, _)| is_result(*index));
    let ty = binder.common_type(results.map(|(_, arg)| arg));
    let convert = |(index, arg): (usize, Bound)| {
        if is_result(index) {
            arg.converted(&ty)
        } else {
            arg.node
        }
    };
    Checked::new(
        bound
            .into_iter()
            .enumerate()
            .map(convert)
            .collect::<Vec<_>>(),
        ty,
    )
}

fn if_error(context: &mut Context, call: &Call) -> Outcome {
    let mut last = Value::Blank;
    for pair in call.args.chunks(2) {
        match (context.evaluate(&pair[0]), pair.get(1)) {
            (Err(Stop::Error(faults)), Some(fallback)) => {
                context.budget.spend_on_rows(3 * faults.len())?;
                return context.with_row(caught(&faults), |context| context.evaluate(fallback));
            }
            (outcome, _) => last = outcome?,
        }
    }
    Ok(last)
}

fn caught(faults: &Faults) -> Value {
    let row = |fault: &Fault| {
        Value::Record(Record::of([
            ("Kind", fault.kind.into()),
            ("Message", fault.message.clone().into()),
            ("Source", Value::Blank),
            ("Observed", Value::Blank),
        ]))
    };
    let all: Table = faults.iter().map(row).collect();
    let first = all.rows().first().cloned().unwrap_or_default();
    Record::of([("FirstError", first), ("AllErrors", all.into())]).into()
}

fn is_error_or(context: &mut Context, call: &Call, test: fn(&Value) -> bool) -> Outcome {
    let value = hold(context.evaluate(&call.args[0]))?;
    Ok((matches!(value, Value::Error(_)) || test(&value)).into())
}

fn check_error(binder: &mut Binder, args: &[Expr]) -> Checked {
    let error = binder.bind(&args[0]);
    match error.ty.fields() {
        None => binder.check(&error, &Type::Text),
        Some(fields) => {
            let fits = |(name, ty): (&crate::value::Name, &Type)| match &**name {
                "Kind" => ty.converts_to(&Type::Decimal),
                "Details" => true,
                name => TEXT_FIELDS.contains(&name) && ty.converts_to(&Type::Text),
            };
            let says_what = fields.get("Kind").or(fields.get("Message")).is_some();
            if !says_what || !fields.iter().all(fits) {
                let message = "an error has the fields `Kind`, a number, and `Message`, text";
                binder.report(ProblemKind::Type, &error.span, message);
            }
        }
    }
    Checked::new([error.node], Type::Blank)
}

fn error(context: &mut Context, args: Args) -> Outcome {
    let rows = match args.get(0) {
        Value::Blank => &[],
        Value::Table(table) => table.rows(),
        record @ Value::Record(_) => std::slice::from_ref(record),
        message => {
            let message = context.text(message)?;
            context.budget.spend_on_text(message.len())?;
            return Err(fail(ErrorKind::Custom, &*message));
        }
    };
    let faults: Faults = rows
        .iter()
        .map(|row| fault(context, row))
        .collect::<Outcome<_>>()?;
    if faults.is_empty() {
        Ok(Value::Blank)
    } else {
        Err(faults.into())
    }
}

fn fault(context: &mut Context, row: &Value) -> Outcome<Fault> {
    context.budget.spend_on_rows(1)?;
    let kind = match cell(row, "Kind")? {
        Value::Blank => ErrorKind::Custom as i64,
        kind => context.number(&kind, false)?.whole(),
    };
    let message = match cell(row, "Message")? {
        Value::Blank => ErrorKind::default_message(kind).into(),
        message => context.text(&message)?,
    };
    Ok(Fault { kind, message })
}
