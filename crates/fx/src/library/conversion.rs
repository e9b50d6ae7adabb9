//! Explicit conversions between text, numbers, dates and Booleans.

use super::declaration::{BOOLEAN, Checked, Param, custom, takes};
use crate::bind::Binder;
use crate::error::{ErrorKind, Outcome, fail};
use crate::eval::convert::excerpt;
use crate::eval::{Args, Context};
use crate::locale::Locale;
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{Json, Value};

declare! { "Conversion", Plain:
    Text "(value)", "A value as text.",
    "Text(1.50)" => r#""1.5""#,
    custom(1, 1, |binder, args| check(binder, args, Type::Text)), Eager(|context, args| context.convert(args.get(0), &Type::Text));

    Value "(text, [language])", "The number that text spells. It may have grouping, and a currency or percent sign.",
    r#"Value("$1,200.50")"# => "1200.5",
    custom(1, 2, check_value), Eager(value);

    Decimal "(value, [language])", "A value as an exact decimal number.",
    r#"Decimal("0,1", "de") * 3"# => "0.3",
    custom(1, 2, |binder, args| check(binder, args, Type::Decimal)), Eager(|context, args| read(context, args, &Type::Decimal));

    Float "(value, [language])", "A value as a floating-point number, which has a wider range.",
    r#"Float("1e40")"# => "1E+40",
    custom(1, 2, |binder, args| check(binder, args, Type::Float)), Eager(|context, args| read(context, args, &Type::Float));

    Boolean "(value)", "A number, or the text `true` or `false`, as a Boolean.",
    r#"Boolean("TRUE")"# => "true",
    takes(&[Param::Boolean], BOOLEAN).on_columns(), Eager(|_, args| Ok(args.get(0).clone()));

    DateValue "(text, [language])", "The date that text spells.",
    r#"DateValue("6 May 2024")"# => "Date(2024, 5, 6)",
    custom(1, 2, |binder, args| check(binder, args, Type::Date)), Eager(|context, args| read(context, args, &Type::Date));

    TimeValue "(text, [language])", "The time that text spells.",
    r#"TimeValue("5:30 PM")"# => "Time(17, 30, 0, 0)",
    custom(1, 2, |binder, args| check(binder, args, Type::Time)), Eager(|context, args| read(context, args, &Type::Time));

    DateTimeValue "(text, [language])", "The date and time that text spells, in UTC.",
    r#"DateTimeValue("2024-05-06T09:00:00+02:00")"# => "DateTime(2024, 5, 6, 7, 0, 0, 0)",
    custom(1, 2, |binder, args| check(binder, args, Type::DateTime)), Eager(|context, args| read(context, args, &Type::DateTime));

    Language "()", "The language that formulas run in, which is always the same.",
    "Language()" => r#""en-US""#,
    takes(&[], super::declaration::TEXT), Eager(|_, _| Ok(Locale::EN_US.tag.into()));
}

/// Checks a value to convert and an optional language. The result has the value's own type.
fn check_source(binder: &mut Binder, args: &[Expr], wanted: &Type) -> Checked {
    let value = binder.bind(&args[0]);
    binder.check(&value, wanted);
    let mut nodes = vec![value.node];
    nodes.extend(
        args.get(1)
            .map(|language| binder.expect(language, &Type::Text)),
    );
    Checked::new(nodes, value.ty)
}

fn check(binder: &mut Binder, args: &[Expr], wanted: Type) -> Checked {
    let checked = check_source(binder, args, &wanted);
    Checked {
        ty: wanted,
        ..checked
    }
}

fn check_value(binder: &mut Binder, args: &[Expr]) -> Checked {
    check(binder, args, Type::Decimal)
}

fn value(context: &mut Context, args: Args) -> Outcome {
    read(context, args, &Type::Decimal)
}

pub(super) fn locale(tag: &str) -> Outcome<&'static Locale> {
    let unknown = || {
        fail(
            ErrorKind::BadLanguageCode,
            format!("the language {} is not supported", excerpt(tag)),
        )
    };
    if tag.is_empty() {
        Ok(Locale::EN_US)
    } else {
        Locale::find(tag).ok_or_else(unknown)
    }
}

fn read(context: &mut Context, args: Args, wanted: &Type) -> Outcome {
    let locale = locale(args.text(1))?;
    match args.get(0) {
        Value::Text(text) => context.parse(text, wanted, locale),
        Value::Dynamic(dynamic)
            if args.has(1)
                && let Json::Text(text) = dynamic.json() =>
        {
            context.parse(text, wanted, locale)
        }
        other => context.convert(other, wanted),
    }
}
