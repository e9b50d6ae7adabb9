//! Reading and writing JSON.

use super::declaration::{Checked, custom};
use crate::bind::Binder;
use crate::calendar;
use crate::error::{Outcome, ProblemKind, hold, invalid};
use crate::eval::convert::out_of_range;
use crate::eval::{Args, Context, cell};
use crate::program::{Call, Detail, Items};
use crate::syntax::{Expr, ExprKind};
use crate::types::{Fields, Type};
use crate::value::{ChoiceSet, Dynamic, Json, Name, Table, Value, hex_color};

declare! { "JSON", Plain:
    ParseJSON "(text, [type])", "The value that JSON text spells: dynamic, or of a given type.",
    r#"ParseJSON("{""score"": 4}").score + 1"# => "5",
    custom(1, 2, check_parse), Lazy(parse);

    JSON "(value, [format])", "A value as JSON text, with fields sorted by name.",
    r#"JSON({tags: ["a"], id: 1}, JSONFormat.FlattenValueTables)"# => r#""{""id"":1,""tags"":[""a""]}""#,
    custom(1, 2, check_write), Eager(write);

    AsType "(dynamic, type)", "Parsed JSON as a value of a type, such as `Text` or `Type([{id: Number}])`.",
    r#"AsType(ParseJSON("[1]"), Type([Number]))"# => "Table({Value: 1})",
    custom(2, 2, check_as_type), Lazy(as_type);

    IsType "(dynamic, type)", "Whether parsed JSON has a type.",
    r#"IsType(ParseJSON("1"), Text)"# => "false",
    custom(2, 2, |binder, args| Checked { ty: Type::Boolean, ..check_as_type(binder, args) }), Lazy(is_type);

    Column "(object, name)", "A field of parsed JSON or of a variable, by a name that is worked out.",
    r#"Value(Column(ParseJSON("{""a1"": 7}"), "a" & 1))"# => "7",
    custom(2, 2, check_column), Eager(|_, args| cell(args.get(0), args.text(1)));

    ColumnNames "(object)", "A column of the field names of parsed JSON or of a variable.",
    r#"ColumnNames(ParseJSON("{""a"": 1}"))"# => r#"Table({Value: "a"})"#,
    custom(1, 1, |binder, args| Checked { ty: Type::column(Type::Text), ..check_column(binder, args) }), Eager(column_names);
}

/// Reads a type's name, or a `Type(...)` of names, records and tables.
fn written_type(binder: &mut Binder, expr: &Expr, inside: bool) -> Type {
    match (
        &expr.kind,
        expr.as_identifier().map(|identifier| &*identifier.name),
    ) {
        (_, Some("Boolean")) => Type::Boolean,
        (_, Some("Number" | "Decimal")) => Type::Decimal,
        (_, Some("Float")) => Type::Float,
        (_, Some("Text" | "Hyperlink")) => Type::Text,
        (_, Some("Date")) => Type::Date,
        (_, Some("Time")) => Type::Time,
        (_, Some("DateTime" | "DateTimeTZInd")) => Type::DateTime,
        (_, Some("GUID")) => Type::Guid,
        (_, Some("Dynamic" | "UntypedObject")) => Type::Dynamic,
        (ExprKind::Call(name, args), _) if !inside && &*name.name == "Type" && args.len() == 1 => {
            written_type(binder, &args[0], true)
        }
        (ExprKind::Table(items), _) if inside && items.len() == 1 => {
            written_type(binder, &items[0], true).list()
        }
        (ExprKind::Record(fields), _) if inside => Type::record(
            fields
                .iter()
                .map(|(field, ty)| (field.name.clone(), written_type(binder, ty, true))),
        ),
        _ => {
            binder.report(
                ProblemKind::Type,
                &expr.span,
                "expected a type that JSON can hold",
            );
            Type::Any
        }
    }
}

fn check_parse(binder: &mut Binder, args: &[Expr]) -> Checked {
    let text = binder.expect(&args[0], &Type::Text);
    let ty = args
        .get(1)
        .map_or(Type::Dynamic, |ty| written_type(binder, ty, false));
    Checked::new([text], ty.clone()).with(Detail::Type(ty))
}

fn parse(context: &mut Context, call: &Call) -> Outcome {
    let parsed = match context.evaluate(&call.args[0])? {
        Value::Text(text) if !text.trim().is_empty() => Dynamic::parse(&text, &mut context.budget)?,
        _ => Value::Blank,
    };
    typed(context, &parsed, wanted_type(call))
}

fn wanted_type(call: &Call) -> &Type {
    if let Detail::Type(ty) = &call.detail {
        ty
    } else {
        &Type::Any
    }
}

fn check_as_type(binder: &mut Binder, args: &[Expr]) -> Checked {
    let value = binder.expect(&args[0], &Type::Dynamic);
    let ty = written_type(binder, &args[1], false);
    Checked::new([value], ty.clone()).with(Detail::Type(ty))
}

fn as_type(context: &mut Context, call: &Call) -> Outcome {
    let value = context.evaluate(&call.args[0])?;
    typed(context, &value, wanted_type(call))
}

fn is_type(context: &mut Context, call: &Call) -> Outcome {
    let value = context.evaluate(&call.args[0])?;
    Ok((!matches!(
        hold(typed(context, &value, wanted_type(call)))?,
        Value::Error(_)
    ))
    .into())
}

/// Stricter than conversion: a JSON number is never text, nor a string a number.
fn typed(context: &mut Context, value: &Value, wanted: &Type) -> Outcome {
    let Value::Dynamic(dynamic) = value else {
        return Ok(value.clone());
    };
    context.budget.spend_on_steps(1)?;
    match (dynamic.json(), wanted) {
        (_, Type::Dynamic | Type::Any) => Ok(value.clone()),
        (Json::Boolean(_), Type::Boolean)
        | (Json::Number(_), Type::Decimal | Type::Float)
        | (Json::Text(_), Type::Text | Type::Guid | Type::Date | Type::Time | Type::DateTime) => {
            context.convert(value, wanted)
        }
        (Json::Object(object), Type::Record(fields))
            if object.keys().all(|key| fields.get(key).is_some()) =>
        {
            typed_record(context, dynamic, fields)
        }
        (Json::Array(items), Type::Table(fields)) => {
            let row = Type::Record(fields.clone());
            let item = fields.single().and(fields.get("Value")).unwrap_or(&row);
            let items = items
                .iter()
                .map(|value| typed(context, value, item))
                .collect::<Outcome<_>>()?;
            context.list(items, Items::of(item))
        }
        _ => Err(invalid(format!(
            "{} does not have the type asked for",
            dynamic.description()
        ))),
    }
}

fn typed_record(context: &mut Context, object: &Dynamic, fields: &Fields) -> Outcome {
    context.budget.spend_on_record(fields.iter().len())?;
    let fields = fields.iter().map(|(name, ty)| {
        Ok((
            name.clone(),
            typed(context, &object.field(name).unwrap_or_default(), ty)?,
        ))
    });
    Ok(Value::Record(fields.collect::<Outcome<_>>()?))
}

fn check_column(binder: &mut Binder, args: &[Expr]) -> Checked {
    let object = binder.bind(&args[0]);
    let ty = match object.ty {
        Type::Dynamic | Type::Blank => Type::Dynamic,
        Type::Any => Type::Any,
        Type::Record(_) if binder.in_workflow() => Type::Any,
        _ => {
            binder.mismatch(&object, "parsed JSON");
            Type::Any
        }
    };
    let mut nodes = vec![object.node];
    nodes.extend(args.get(1).map(|name| binder.expect(name, &Type::Text)));
    Checked::new(nodes, ty)
}

fn column_names(context: &mut Context, args: Args) -> Outcome {
    let names: Vec<Value> = match args.get(0) {
        Value::Blank => return Ok(Value::Blank),
        Value::Record(record) => record.iter().map(|(name, _)| name.clone().into()).collect(),
        Value::Dynamic(dynamic) if let Json::Object(fields) = dynamic.json() => {
            fields.keys().map(|name| name.clone().into()).collect()
        }
        _ => return Err(invalid("only a JSON object or a record has column names")),
    };
    context.list(names, Items::Scalars)
}

fn check_write(binder: &mut Binder, args: &[Expr]) -> Checked {
    let mut nodes = vec![binder.bind(&args[0]).node];
    nodes.extend(
        args.get(1)
            .map(|format| binder.expect(format, &Type::Choice(ChoiceSet::JsonFormat))),
    );
    Checked::new(nodes, Type::Text)
}

fn write(context: &mut Context, args: Args) -> Outcome {
    let mut writer = Writer {
        context,
        text: String::new(),
        indent: args.is(1, "IndentFour"),
        flatten: args.is(1, "FlattenValueTables"),
    };
    writer.value(args.get(0), 0)?;
    Ok(writer.text.into())
}

/// Writes JSON directly, so that it draws on the budget as it grows.
struct Writer<'a, 'host> {
    context: &'a mut Context<'host>,
    text: String,
    indent: bool,
    flatten: bool,
}

type Member<'a> = (Option<&'a str>, &'a Value);

impl Writer<'_, '_> {
    fn push(&mut self, text: &str) -> Outcome<()> {
        self.context.append(&mut self.text, text)
    }

    fn string(&mut self, text: &str) -> Outcome<()> {
        self.context.budget.spend_on_scan(text.len() + 16)?;
        let mut escaped = String::new();
        // The same characters as .NET escapes, beyond those that JSON requires.
        for character in serde_json::Value::from(text).to_string().chars() {
            if matches!(character, '\u{7f}'..='\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{10000}'..) {
                self.context.budget.spend_on_steps(2)?;
                for unit in character.encode_utf16(&mut [0; 2]) {
                    escaped += &format!("\\u{unit:04X}");
                }
            } else {
                escaped.push(character);
            }
        }
        self.push(&escaped)
    }

    fn value(&mut self, value: &Value, depth: usize) -> Outcome<()> {
        self.context.budget.spend_on_steps(2)?;
        match value {
            Value::Blank => self.push("null"),
            Value::Error(faults) => Err(faults.clone().into()),
            // A workflow's numbers go back with the digits that they came with.
            Value::Decimal(_) if self.context.in_workflow() => self.push(&value.render()),
            Value::Boolean(_) | Value::Decimal(_) | Value::Float(_) => self.push(&value.literal()),
            Value::Text(text) => self.string(text),
            Value::DateTime(instant) => {
                let utc = calendar::to_utc(calendar::millis_of(*instant), self.context.zone());
                let utc = calendar::instant(utc).ok_or_else(out_of_range)?;
                self.string(&format!("{utc:.3}Z"))
            }
            Value::Time(time) => self.string(&format!("{time:.3}")),
            Value::Duration(length) => {
                self.value(&calendar::time(length.rem_euclid(calendar::DAY)), depth)
            }
            Value::Choice(color) if color.set() == ChoiceSet::Color => {
                self.string(&hex_color(color.number().to_be_bytes()))
            }
            Value::Record(record) => self.object(record.iter(), depth),
            Value::Table(table) => {
                let flatten = self.flatten || self.context.in_workflow() && table.is_list();
                let item = |row| {
                    (
                        None,
                        Table::lone_value(row).filter(|_| flatten).unwrap_or(row),
                    )
                };
                self.members(["[", "]"], table.rows().iter().map(item).collect(), depth)
            }
            Value::Dynamic(dynamic) => match dynamic.json() {
                Json::Boolean(flag) => self.push(&flag.to_string()),
                Json::Number(digits) => self.push(digits),
                Json::Text(text) => self.string(text),
                Json::Array(items) => self.members(
                    ["[", "]"],
                    items.iter().map(|item| (None, item)).collect(),
                    depth,
                ),
                Json::Object(fields) => self.object(fields.iter(), depth),
            },
            other => self.string(&other.render()),
        }
    }

    fn object<'v>(
        &mut self,
        fields: impl Iterator<Item = (&'v Name, &'v Value)>,
        depth: usize,
    ) -> Outcome<()> {
        let mut fields: Vec<Member> = fields.map(|(name, value)| (Some(&**name), value)).collect();
        fields.sort_by_key(|(name, _)| *name);
        self.members(["{", "}"], fields, depth)
    }

    fn members(
        &mut self,
        [open, close]: [&str; 2],
        members: Vec<Member>,
        depth: usize,
    ) -> Outcome<()> {
        self.push(open)?;
        for (index, (name, value)) in members.iter().enumerate() {
            self.push(if index > 0 { "," } else { "" })?;
            self.new_line(depth + 1)?;
            if let Some(name) = name {
                self.string(name)?;
                self.push(if self.indent { ": " } else { ":" })?;
            }
            self.value(value, depth + 1)?;
        }
        if !members.is_empty() {
            self.new_line(depth)?;
        }
        self.push(close)
    }

    fn new_line(&mut self, depth: usize) -> Outcome<()> {
        if self.indent {
            self.push(&format!("\n{}", "    ".repeat(depth)))
        } else {
            Ok(())
        }
    }
}
