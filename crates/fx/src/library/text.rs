//! Cutting, joining and searching text. Positions count UTF-16 units from 1, as .NET's do.

use super::aggregates::over_rows_or_values;
use super::declaration::Param::{Float, Text};
use super::declaration::{BOOLEAN, Checked, DECIMAL, Gives, MANY, TEXT, custom, takes};
use crate::bind::Binder;
use crate::error::{Outcome, ProblemKind, both, invalid, raise_all};
use crate::eval::{Args, Context, Overload};
use crate::program::{Call, Detail};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{Table, Value};

declare! { "Text", Plain:
    Len "(text)", "The length of text. An emoji counts as 2.",
    r#"Len("baton")"# => "5",
    takes(&[Text], DECIMAL).on_columns(), Eager(|_, args| Ok(length(args.text(0)).into()));

    Left "(text, count)", "The first characters of text.",
    r#"Left("workflow", 4)"# => r#""work""#,
    takes(&[Text, Float], TEXT).on_columns(), Eager(|_, args| Ok(split(args.text(0), count(args, 1)?).0.into()));

    Right "(text, count)", "The last characters of text.",
    r#"Right("workflow", 4)"# => r#""flow""#,
    takes(&[Text, Float], TEXT).on_columns(), Eager(right);

    Mid "(text, start, [count])", "The characters of text from a position.",
    r#"Mid("workflow", 2, 2)"# => r#""or""#,
    takes(&[Text, Float, Float], TEXT).optional(1).on_columns(), Eager(mid);

    Upper "(text)", "Text in upper case.",
    r#"Upper("ok")"# => r#""OK""#,
    takes(&[Text], TEXT).on_columns(), Eager(|context, args| recase(context, args.text(0), true));

    Lower "(text)", "Text in lower case.",
    r#"Lower("OK")"# => r#""ok""#,
    takes(&[Text], TEXT).on_columns(), Eager(|context, args| recase(context, args.text(0), false));

    Proper "(text)", "Text with each word capitalized.",
    r#"Proper("ada LOVELACE")"# => r#""Ada Lovelace""#,
    takes(&[Text], TEXT).on_columns(), Eager(proper);

    Trim "(text)", "Text without spaces at its ends, and with one space between words.",
    r#"Trim("  two   words ")"# => r#""two words""#,
    takes(&[Text], TEXT).on_columns(), Eager(trim);

    TrimEnds "(text)", "Text without white space at its ends.",
    r#"TrimEnds("  two   words ")"# => r#""two   words""#,
    takes(&[Text], TEXT).on_columns(), Eager(|_, args| Ok(args.text(0).trim().into()));

    StartsWith "(text, start)", "Whether text starts with other text, ignoring case.",
    r#"StartsWith("Yes, please", "yes")"# => "true",
    takes(&[Text, Text], BOOLEAN), Eager(|context, args| has_end(context, args, |text, end| text.starts_with(end)));

    EndsWith "(text, end)", "Whether text ends with other text, ignoring case.",
    r#"EndsWith("report.PDF", ".pdf")"# => "true",
    takes(&[Text, Text], BOOLEAN), Eager(|context, args| has_end(context, args, |text, end| text.ends_with(end)));

    Find "(part, text, [start])", "The position of a part of text, or Blank. Case matters.",
    r#"Find("flow", "workflow")"# => "5",
    takes(&[Text, Text, Float], DECIMAL).optional(1).on_columns(), Eager(find);

    Replace "(text, start, count, new)", "Text with the characters at a position replaced.",
    r#"Replace("2023-05", 1, 4, "2024")"# => r#""2024-05""#,
    takes(&[Text, Float, Float, Text], TEXT).on_columns(), Eager(replace);

    Substitute "(text, old, new, [occurrence])", "Text with every occurrence of a part replaced, or only the given one.",
    r#"Substitute("a-b-c", "-", "+")"# => r#""a+b+c""#,
    takes(&[Text, Text, Text, Float], TEXT).optional(1).on_columns(), Eager(substitute);

    Split "(text, separator)", "A table of the parts of text. An empty separator gives its characters.",
    r#"Last(Split("a,b,c", ",")).Value"# => r#""c""#,
    takes(&[Text, Text], Gives::Fixed(|| Type::column(Type::Text))), Eager(split_text);

    Concatenate "(text, ...)", "Texts joined together, as with `&`.",
    r#"Concatenate("step ", 2)"# => r#""step 2""#,
    takes(&[Text], TEXT).repeating().on_columns(), Eager(|context, args| context.join(args.0));

    Concat "(table, formula, [separator])", "A formula's text for each row, joined. In a workflow, arguments that do not start with a table are rendered and joined.",
    r#"Concat(["a", "b"], Upper(Value), ", ")"# => r#""A, B""#,
    custom(1, MANY, check_concat), Lazy(concat);
}

fn length(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.encode_utf16().count()
    }
}

/// Splits after `units` UTF-16 units. A character that would be cut in half goes to the right.
fn split(text: &str, units: usize) -> (&str, &str) {
    if text.get(..units.min(text.len())).is_some_and(str::is_ascii) {
        return text.split_at(units.min(text.len()));
    }
    let mut seen = 0;
    let end = text.find(|character: char| {
        seen += character.len_utf16();
        seen > units
    });
    text.split_at(end.unwrap_or(text.len()))
}

fn count(args: Args, index: usize) -> Outcome<usize> {
    match args.float(index) {
        count if count < 0.0 => Err(invalid("a count cannot be negative")),
        count => Ok(count as usize),
    }
}

/// How many units come before a position.
fn offset(args: Args, index: usize) -> Outcome<usize> {
    (args.float(index) as usize)
        .checked_sub(1)
        .ok_or_else(|| invalid("positions start at 1"))
}

fn right(_: &mut Context, args: Args) -> Outcome {
    let text = args.text(0);
    Ok(split(text, length(text).saturating_sub(count(args, 1)?))
        .1
        .into())
}

fn mid(_: &mut Context, args: Args) -> Outcome {
    let count = if args.has(2) {
        count(args, 2)
    } else {
        Ok(usize::MAX)
    };
    let (offset, count) = both(offset(args, 1), count)?;
    Ok(split(split(args.text(0), offset).1, count).0.into())
}

/// Changes case one character for one, as .NET does: `ß` stays as it is.
fn with_case(character: char, upper: bool) -> char {
    fn only(mut changed: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if changed.len() == 1 {
            changed.next()
        } else {
            None
        }
    }
    let changed = if upper {
        only(character.to_uppercase())
    } else {
        only(character.to_lowercase())
    };
    changed.unwrap_or(character)
}

fn recase(context: &mut Context, text: &str, upper: bool) -> Outcome {
    if text.is_ascii() {
        return Ok(if upper {
            text.to_uppercase()
        } else {
            text.to_lowercase()
        }
        .into());
    }
    context.budget.spend_on_scan(text.len())?;
    Ok(text
        .chars()
        .map(|character| with_case(character, upper))
        .collect::<String>()
        .into())
}

fn proper(context: &mut Context, args: Args) -> Outcome {
    context.budget.spend_on_scan(args.text(0).len())?;
    let mut in_word = false;
    let characters = args.text(0).chars().map(|character| {
        let changed = with_case(character, !in_word);
        in_word =
            character.is_alphabetic() || (in_word && (character == '\'' || character.is_numeric()));
        changed
    });
    Ok(characters.collect::<String>().into())
}

fn trim(context: &mut Context, args: Args) -> Outcome {
    context.budget.spend_on_scan(args.text(0).len())?;
    let mut trimmed = String::new();
    for word in args
        .text(0)
        .trim()
        .split(' ')
        .filter(|word| !word.is_empty())
    {
        trimmed.push_str(if trimmed.is_empty() { "" } else { " " });
        trimmed.push_str(word);
    }
    Ok(trimmed.into())
}

fn has_end(context: &mut Context, args: Args, test: fn(&str, &str) -> bool) -> Outcome {
    let text = recase(context, args.text(0), false)?;
    let end = recase(context, args.text(1), false)?;
    Ok(test(
        text.as_text().unwrap_or_default(),
        end.as_text().unwrap_or_default(),
    )
    .into())
}

fn find(_: &mut Context, args: Args) -> Outcome {
    let skipped = if args.has(2) { offset(args, 2)? } else { 0 };
    if skipped > length(args.text(1)) {
        return Err(invalid("the start is past the end of the text"));
    }
    let (before, rest) = split(args.text(1), skipped);
    let found = rest.find(args.text(0));
    Ok(found.map_or(Value::Blank, |at| {
        (length(before) + length(&rest[..at]) + 1).into()
    }))
}

fn replace(_: &mut Context, args: Args) -> Outcome {
    let (before, rest) = split(args.text(0), offset(args, 1)?);
    Ok([before, args.text(3), split(rest, count(args, 2)?).1]
        .concat()
        .into())
}

fn substitute(context: &mut Context, args: Args) -> Outcome {
    let (text, old, new) = (args.text(0), args.text(1), args.text(2));
    let only = if args.has(3) {
        Some(offset(args, 3)?)
    } else {
        None
    };
    if old.is_empty() {
        return Ok(text.into());
    }
    let (mut result, mut copied) = (String::new(), 0);
    for (occurrence, (at, _)) in text.match_indices(old).enumerate() {
        context.budget.spend_on_steps(1)?;
        if only.is_none_or(|only| only == occurrence) {
            result.push_str(&text[copied..at]);
            context.append(&mut result, new)?;
            copied = at + old.len();
        }
    }
    result.push_str(&text[copied..]);
    Ok(result.into())
}

fn split_text(context: &mut Context, args: Args) -> Outcome {
    let (text, separator) = (args.text(0), args.text(1));
    context.budget.spend_on_text(text.len())?;
    let mut rows = Table::new();
    for part in text
        .split(separator)
        .filter(|part| !(separator.is_empty() && part.is_empty()))
    {
        context.budget.spend_on_record(2)?;
        rows.push(Table::value_row(part.into()));
    }
    Ok(rows.into())
}

fn check_concat(binder: &mut Binder, args: &[Expr]) -> Checked {
    let fits_table_form = (2..=3).contains(&args.len());
    let (bound, mut detail) =
        over_rows_or_values(binder, args, fits_table_form, binder.in_workflow());
    let starts_with_table = matches!(bound[0].ty, Type::Table(_));
    if !fits_table_form && (starts_with_table || !binder.in_workflow()) {
        let message = "`Concat` takes a table, a formula and, optionally, a separator";
        binder.report(ProblemKind::Arguments, &args[0].span, message);
    } else if matches!(detail, Detail::OverRows) || !binder.in_workflow() {
        if !starts_with_table && !bound[0].ty.is_open() {
            binder.mismatch(&bound[0], "a table");
        }
        bound[1..]
            .iter()
            .for_each(|part| binder.check(part, &Type::Text));
        detail = Detail::OverRows;
    }
    Checked::new(
        bound.into_iter().map(|arg| arg.node).collect::<Vec<_>>(),
        Type::Text,
    )
    .with(detail)
}

fn concat(context: &mut Context, call: &Call) -> Outcome {
    let mut joined = String::new();
    match context.overload(call)? {
        Overload::Values(values) => {
            raise_all(&values)?;
            for value in &values {
                let text = super::messages::rendered(context, value, Value::render)?;
                context.append(&mut joined, &text)?;
            }
        }
        Overload::Rows(None) if !context.in_workflow() => return Ok(Value::Blank),
        Overload::Rows(table) => {
            let separator = call
                .args
                .get(2)
                .map_or(Ok(Value::Blank), |node| context.evaluate(node))?;
            let separator = context.text(&separator)?;
            let mut before = "";
            context.map_rows(&table.unwrap_or_default(), |context, _| {
                let value = context.evaluate(&call.args[1])?;
                let text = context.text(&value)?;
                context.append(&mut joined, std::mem::replace(&mut before, &separator))?;
                context.append(&mut joined, &text)
            })?;
        }
    }
    Ok(joined.into())
}
