//! Explicit conversions between text, numbers, dates and Booleans.

use super::declaration::{BOOLEAN, Checked, Param, TEXT, custom, takes};
use crate::bind::Binder;
use crate::calendar;
use crate::error::{Outcome, ProblemKind, invalid, overflow};
use crate::eval::convert::out_of_range;
use crate::eval::{Args, Context, Number};
use crate::format::{Format, NamedFormat, write_date, write_number};
use crate::locale::{Locale, write_named};
use crate::number::Digits;
use crate::program::Node;
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{ChoiceSet, Json, Value};

declare! { "Conversion", Plain:
    Text "(value, [format], [language])", "A value as text. A number or date takes a format such as `#,##0.00` or `yyyy-mm-dd`, or a `DateTimeFormat`.",
    r##"Text(1234.5, "#,##0.00")"## => r#""1,234.50""#,
    custom(1, 3, check_text), Eager(text);

    Value "(text, [language])", "The number that text spells. It may have grouping, and a currency or percent sign.",
    r#"Value("$1,200.50")"# => "1200.5",
    custom(1, 2, |binder, args| check(binder, args, Type::Decimal)), Eager(|context, args| read(context, args, &Type::Decimal));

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

    DateTimeValue "(text, [language])", "The date and time that text spells. One with an offset is moved to local time.",
    r#"DateTimeValue("2024-05-06T09:00:00+02:00")"# => "DateTime(2024, 5, 6, 7, 0, 0, 0)",
    custom(1, 2, |binder, args| check(binder, args, Type::DateTime)), Eager(|context, args| read(context, args, &Type::DateTime));

    Language "()", "The language that formulas run in, which is always the same.",
    "Language()" => r#""en-US""#,
    takes(&[], TEXT), Eager(|_, _| Ok(Locale::en_us().tag.as_str().into()));
}

/// Checks a value to convert, and an optional language.
fn check(binder: &mut Binder, args: &[Expr], wanted: Type) -> Checked {
    let value = binder.bind(&args[0]);
    binder.check(&value, &wanted);
    let mut nodes = vec![value.node];
    nodes.extend(
        args.get(1)
            .map(|language| binder.expect(language, &Type::Text)),
    );
    Checked::new(nodes, wanted)
}

fn check_text(binder: &mut Binder, args: &[Expr]) -> Checked {
    let value = binder.bind(&args[0]);
    binder.check(&value, &Type::Text);
    let is_quantity = value.ty.is_number() || value.ty.is_temporal();
    if args.len() > 1 && !(is_quantity || value.ty.is_open() || value.ty == Type::Dynamic) {
        binder.mismatch(&value, "a number or a date to format");
    }
    let mut nodes = vec![value.node];
    if let Some(format) = args.get(1) {
        let format = binder.bind(format);
        binder.check(&format, &Type::Text);
        if let Node::Constant(Value::Text(text)) = &format.node
            && let Err(reason) = Format::parse(text)
        {
            binder.report(ProblemKind::Arguments, &format.span, invalid_format(reason));
        }
        nodes.push(format.node);
    }
    nodes.extend(
        args.get(2)
            .map(|language| binder.expect(language, &Type::Text)),
    );
    Checked::new(nodes, Type::Text)
}

fn invalid_format(reason: &str) -> String {
    format!("invalid format: {reason}")
}

fn text(context: &mut Context, args: Args) -> Outcome {
    if !args.has(1) {
        return context.convert(args.get(0), &Type::Text);
    }
    let locale = &*context.locale(args.text(2))?;
    let named = args
        .choice(1)
        .filter(|named| named.set() == ChoiceSet::DateTimeFormat)
        .map(|named| NamedFormat::new(&named.name()));
    let format = match named {
        Some(named) => named.pattern().into(),
        None => context.text(args.get(1))?,
    };
    context.budget.spend_on_steps(32 + 2 * format.len())?;
    let format = Format::parse(&format).map_err(|reason| invalid(invalid_format(reason)))?;
    let value = context.plain(args.get(0))?;
    let text = if format.is_for_dates() {
        let mut millis = calendar::millis(&context.convert(&value, &Type::DateTime)?).unwrap_or(0);
        if named.is_some_and(|named| named.is_utc) {
            millis = calendar::to_utc(millis, context.zone());
        }
        let at = calendar::instant(millis).ok_or_else(out_of_range)?;
        match named.filter(|named| !named.is_utc && !locale.is_en_us()) {
            Some(named) => write_named(named, at, locale).ok_or_else(out_of_range)?,
            None => write_date(&format, at, locale),
        }
    } else {
        let digits = match context.number(&value, matches!(value, Value::Float(_)))? {
            Number::Decimal(decimal) => Digits::of_decimal(decimal),
            Number::Float(float) => Digits::of_float(float).ok_or_else(overflow)?,
        };
        write_number(&format, digits, locale)
    };
    context.budget.spend_on_scan(text.len())?;
    Ok(text.into())
}

fn read(context: &mut Context, args: Args, wanted: &Type) -> Outcome {
    let locale = &*context.locale(args.text(1))?;
    match args.get(0) {
        Value::Text(text) => context.parse(text, wanted, locale),
        Value::Dynamic(dynamic)
            if args.has(1)
                && let Json::Text(text) = dynamic.json() =>
        {
            context.parse(text, wanted, locale)
        }
        // Unlike an implicit conversion, asking for the time drops the date.
        other
            if *wanted == Type::Time
                && let Some(millis) = calendar::millis(other) =>
        {
            Ok(calendar::time(millis.rem_euclid(calendar::DAY)))
        }
        other => context.convert(other, wanted),
    }
}
