//! Regular expressions. A pattern is a constant, because its groups are fields of the result.

use std::ops::Range;

use super::declaration::{Checked, custom};
use crate::bind::Binder;
use crate::error::{Outcome, ProblemKind};
use crate::eval::Context;
use crate::pattern::{Matcher, Options, Pattern};
use crate::program::{Call, Detail, Items, Node};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{ChoiceSet, Record, Value};

declare! { "Regular expressions", Plain:
    IsMatch "(text, pattern, [options])", "Whether text contains a match, or is one under `MatchOptions.Complete`.",
    r#"IsMatch("A-17", "[a-z]-\d+", MatchOptions.Complete & MatchOptions.IgnoreCase)"# => "true",
    custom(2, 3, |binder, args| check(binder, args, |_| Type::Boolean)), Lazy(is_match);

    Match "(text, pattern, [options])", "The first match, with `FullMatch`, `StartMatch` and a field for each named group, or Blank.",
    r#"Match("order 17", "order (?<id>\d+)").id"# => r#""17""#,
    custom(2, 3, |binder, args| check(binder, args, |found| found)), Lazy(|context, call| Ok(matches(context, call, 1)?.pop().unwrap_or_default()));

    MatchAll "(text, pattern, [options])", "A table of all the matches.",
    r#"Concat(MatchAll("1 of 25", "\d+"), FullMatch, "/")"# => r#""1/25""#,
    custom(2, 3, |binder, args| check(binder, args, |found| found.rows())), Lazy(|context, call| Ok(Value::Table(matches(context, call, usize::MAX)?.into_iter().collect())));
}

fn options(binder: &mut Binder, expr: Option<&Expr>) -> Option<Options> {
    let Some(expr) = expr else {
        return Some(Options::default());
    };
    match binder.bind(expr).node.constant() {
        Some(Value::Choice(given)) if given.set() == ChoiceSet::MatchOptions => Some(Options {
            ignore_case: given.is("IgnoreCase"),
            multiline: given.is("Multiline"),
            dot_all: given.is("DotAll"),
            free_spacing: given.is("FreeSpacing"),
            numbered: given.is("NumberedSubMatches"),
            at_start: given.is("BeginsWith") || given.is("Complete"),
            at_end: given.is("EndsWith") || given.is("Complete"),
        }),
        _ => {
            binder.report(
                ProblemKind::Arguments,
                &expr.span,
                "expected constant `MatchOptions`",
            );
            None
        }
    }
}

fn check(binder: &mut Binder, args: &[Expr], result: fn(Type) -> Type) -> Checked {
    let text = binder.expect(&args[0], &Type::Text);
    let source = binder.bind(&args[1]).node.constant();
    let options = options(binder, args.get(2)).unwrap_or_default();
    let pattern = match source {
        Some(Value::Text(source)) => Pattern::compile(&source, options),
        _ => Err("it must be constant text"),
    };
    match pattern {
        Ok(pattern) => Checked::new([text], result(match_type(&pattern)))
            .with(Detail::Pattern(Box::new(pattern))),
        Err(reason) => {
            binder.report(
                ProblemKind::Arguments,
                &args[1].span,
                format!("invalid regular expression: {reason}"),
            );
            Checked::new([text], Type::Any)
        }
    }
}

fn match_type(pattern: &Pattern) -> Type {
    let mut fields = vec![
        ("FullMatch".into(), Type::Text),
        ("StartMatch".into(), Type::Decimal),
    ];
    fields.extend(
        pattern
            .options
            .numbered
            .then(|| ("SubMatches".into(), Type::column(Type::Text))),
    );
    fields.extend(
        pattern
            .groups
            .iter()
            .filter_map(|group| Some((group.name.clone()?, Type::Text))),
    );
    Type::record(fields)
}

fn start<'a>(context: &mut Context, text: &Node, pattern: &'a Pattern) -> Outcome<Matcher<'a>> {
    let text = context.evaluate(text)?;
    Matcher::new(
        pattern,
        text.as_text().unwrap_or_default(),
        &mut context.budget,
    )
}

fn is_match(context: &mut Context, call: &Call) -> Outcome {
    let Detail::Pattern(pattern) = &call.detail else {
        return Ok(false.into());
    };
    Ok(start(context, &call.args[0], pattern)?
        .find(0, &mut context.budget)?
        .is_some()
        .into())
}

fn matches(context: &mut Context, call: &Call, most: usize) -> Outcome<Vec<Value>> {
    let mut rows = Vec::new();
    let Detail::Pattern(pattern) = &call.detail else {
        return Ok(rows);
    };
    let mut matcher = start(context, &call.args[0], pattern)?;
    let (mut from, mut counted, mut units) = (0, 0, 0);
    while rows.len() < most
        && let Some(found) = matcher.find(from, &mut context.budget)?
    {
        context.budget.spend_on_rows(2 + pattern.groups.len())?;
        units += matcher.text[counted..found.start]
            .iter()
            .map(|c| c.len_utf16())
            .sum::<usize>();
        (counted, from) = (found.start, found.end.max(found.start + 1));
        let mut text = |range: Option<Range<usize>>| -> Outcome {
            context
                .budget
                .spend_on_scan(range.as_ref().map_or(0, Range::len))?;
            Ok(range.map_or(Value::Blank, |range| {
                String::from_iter(&matcher.text[range]).into()
            }))
        };
        let mut row = Record::of([
            ("FullMatch", text(Some(found))?),
            ("StartMatch", (units + 1).into()),
        ]);
        let mut numbered = Vec::new();
        for group in &pattern.groups {
            match &group.name {
                Some(name) => row.set(name.clone(), text(matcher.capture(group))?),
                None => numbered.push(text(matcher.capture(group))?),
            }
        }
        if pattern.options.numbered {
            row.set("SubMatches".into(), context.list(numbered, Items::Scalars)?);
        }
        rows.push(row.into());
    }
    Ok(rows)
}
