//! Making tables, and picking rows from them.

use super::declaration::{Checked, MANY, custom};
use crate::bind::{Binder, Bound, Scope, Source};
use crate::error::{Outcome, Stop, hold, invalid, raise, raise_all};
use crate::eval::{Args, Context, Number, cell, contains_ignoring_case};
use crate::program::{Call, Detail, Items, Node};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::{Dynamic, Json, Table, Value};

declare! { "Tables", Plain:
    Table "(record or table, ...)", "A table of the given records and the rows of the given tables, or of a parsed JSON array.",
    "Table([{n: 1}], {n: 2})" => "Table({n: 1}, {n: 2})",
    custom(0, MANY, check_table), Lazy(table);

    Sequence "(count, [start], [step])", "A column of evenly spaced numbers.",
    "Sequence(2, 10, 5)" => "Table({Value: 10}, {Value: 15})",
    custom(1, 3, check_sequence), Eager(sequence);

    IsEmpty "(table)", "Whether a table has no rows.",
    "IsEmpty([])" => "true",
    custom(1, 1, |binder, args| Checked::new([table_or_array(binder, &args[0]).node], Type::Boolean)), Eager(is_empty);

    First "(table)", "The first row, or Blank.",
    "First([7, 8, 9]).Value" => "7",
    custom(1, 1, check_row), Eager(|_, args| Ok(rows(args.get(0))?.first().cloned().unwrap_or_default()));

    Last "(table)", "The last row, or Blank.",
    "Last([7, 8, 9]).Value" => "9",
    custom(1, 1, check_row), Eager(|_, args| Ok(rows(args.get(0))?.last().cloned().unwrap_or_default()));

    Index "(table, position)", "The row at a position, counted from 1.",
    "Index([7, 8, 9], 2).Value" => "8",
    custom(2, 2, check_row), Eager(index);

    FirstN "(table, count)", "The first rows.",
    "FirstN([7, 8, 9], 2)" => "Table({Value: 7}, {Value: 8})",
    custom(2, 2, check_rows), Eager(|context, args| slice(context, args, |rows, count| &rows[..count]));

    LastN "(table, count)", "The last rows.",
    "LastN([7, 8, 9], 2)" => "Table({Value: 8}, {Value: 9})",
    custom(2, 2, check_rows), Eager(|context, args| slice(context, args, |rows, count| &rows[rows.len() - count..]));

    Filter "(table, condition)", "The rows that meet a condition.",
    "Filter([3, 8, 12], Value > 10)" => "Table({Value: 12})",
    custom(2, 2, check_conditions), Lazy(filter);

    LookUp "(table, condition, [formula])", "The first row that meets a condition, or a formula's value for it.",
    r#"LookUp([{id: 1, name: "Ada"}, {id: 2, name: "Lin"}], id = 2, name)"# => r#""Lin""#,
    custom(2, 3, check_look_up), Lazy(look_up);

    Search "(table, text, column, ...)", "The rows in which one of the columns contains the text, ignoring case.",
    r#"Search([{name: "Ada"}, {name: "Lin"}], "li", name)"# => r#"Table({name: "Lin"})"#,
    custom(3, MANY, check_search), Eager(search);

    ForAll "(table, formula)", "A table of a formula's value for each row.",
    "ForAll([1, 2] As n, {square: n.Value * n.Value})" => "Table({square: 1}, {square: 4})",
    custom(2, 2, check_for_all), Lazy(for_all);
}

/// Binds a table, or a parsed JSON array, whose rows are then its items.
pub(super) fn table_or_array(binder: &mut Binder, expr: &Expr) -> Source {
    let (expr, alias) = expr.without_alias();
    match binder.bind(expr) {
        Bound {
            node,
            ty: Type::Dynamic,
            ..
        } => Source {
            node,
            ty: Type::Dynamic,
            scope: Scope::new(Type::Dynamic, alias),
        },
        other => binder.as_table(other, alias),
    }
}

fn rows(value: &Value) -> Outcome<&[Value]> {
    match value {
        Value::Blank => Ok(&[]),
        Value::Table(table) => Ok(table.rows()),
        Value::Dynamic(array) => array.items(),
        other => Err(invalid(format!(
            "expected a table, found {}",
            other.type_name()
        ))),
    }
}

fn check_table(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    let mut row = Type::Blank;
    for arg in &args {
        let next = match &arg.ty {
            Type::Table(fields) => Type::Record(fields.clone()),
            Type::Dynamic if args.len() == 1 => Type::record([("Value".into(), Type::Dynamic)]),
            Type::Record(_) | Type::Any | Type::Blank => arg.ty.clone(),
            _ => {
                binder.mismatch(arg, "a record or a table");
                Type::Any
            }
        };
        row = binder.widen(&row, &next, &arg.span);
    }
    let ty = row.rows();
    // A variable that is not set yet is an empty table, so that `Table(Local.rows, {...})` appends.
    let is_table = |arg: &Bound| matches!(arg.ty, Type::Table(_) | Type::Dynamic | Type::Any);
    let tables = args.iter().map(is_table).collect();
    let convert = |arg: Bound| match arg.ty {
        Type::Table(_) => arg.converted(&ty),
        Type::Record(_) => arg.converted(&row),
        _ => arg.node,
    };
    Checked::new(args.into_iter().map(convert).collect::<Vec<_>>(), ty).with(Detail::Tables(tables))
}

fn table(context: &mut Context, call: &Call) -> Outcome {
    let mut all = Vec::new();
    context.budget.spend_on_rows(1)?;
    for (index, arg) in call.args.iter().enumerate() {
        let is_table = matches!(&call.detail, Detail::Tables(tables) if tables[index]);
        match hold(context.evaluate(arg))? {
            Value::Dynamic(array) => {
                context.budget.spend_on_rows(array.items()?.len())?;
                all.extend(array.items()?.iter().cloned().map(Table::value_row));
            }
            row @ Value::Record(_) => all.push(row),
            row @ (Value::Blank | Value::Error(_)) if !is_table => all.push(row),
            table => {
                let table = raise(table)?;
                context.budget.spend_on_steps(rows(&table)?.len())?;
                all.extend_from_slice(rows(&table)?);
            }
        }
    }
    Ok(Value::Table(all.into_iter().collect()))
}

fn check_sequence(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    args.iter()
        .for_each(|arg| binder.check(arg, &Type::Decimal));
    let is_float = args.get(1).is_some_and(|start| start.ty == Type::Float);
    let ty = if is_float { Type::Float } else { Type::Decimal };
    let nodes: Vec<Node> = args.into_iter().map(|arg| arg.converted(&ty)).collect();
    Checked::new(nodes, Type::column(ty))
}

fn sequence(context: &mut Context, args: Args) -> Outcome {
    let count = usize::try_from(args.number(0).float().floor() as i64);
    let count = count.map_err(|_| invalid("a count cannot be negative"))?;
    context.budget.spend_on_rows(count.saturating_add(1))?;
    let or_one = |index| {
        if args.has(index) {
            args.number(index)
        } else {
            Number::from(1)
        }
    };
    let step = or_one(2);
    let next = |last: &Outcome<Number>| Some(last.clone().and_then(|last| last.plus(step)));
    let numbers = std::iter::successors(Some(Ok(or_one(1))), next).take(count);
    let rows = numbers.map(|number| hold(number.map(Value::from)).map(Table::value_row));
    Ok(Value::Table(rows.collect::<Outcome<_>>()?))
}

fn is_empty(_: &mut Context, args: Args) -> Outcome {
    Ok(rows(args.get(0))?.is_empty().into())
}

/// Checks a table and an optional number. Gives the types of the table and of its rows.
fn table_and_number(binder: &mut Binder, args: &[Expr]) -> (Vec<Node>, Type, Type) {
    let source = table_or_array(binder, &args[0]);
    let mut nodes = vec![source.node];
    nodes.extend(
        args.get(1)
            .map(|number| binder.expect(number, &Type::Float)),
    );
    (nodes, source.ty, source.scope.row)
}

fn check_row(binder: &mut Binder, args: &[Expr]) -> Checked {
    let (nodes, _, row) = table_and_number(binder, args);
    Checked::new(nodes, row)
}

fn check_rows(binder: &mut Binder, args: &[Expr]) -> Checked {
    let (nodes, table, _) = table_and_number(binder, args);
    Checked::new(nodes, table)
}

fn index(_: &mut Context, args: Args) -> Outcome {
    if args.get(0).is_blank() {
        return Ok(Value::Blank);
    }
    let (rows, position) = (rows(args.get(0))?, args.whole(1));
    let row = (args.float(1) as usize)
        .checked_sub(1)
        .and_then(|index| rows.get(index));
    row.cloned().ok_or_else(|| {
        invalid(format!(
            "there is no row {position} in a table of {}",
            rows.len()
        ))
    })
}

fn slice(context: &mut Context, args: Args, part: fn(&[Value], usize) -> &[Value]) -> Outcome {
    let all = rows(args.get(0))?;
    let kept = part(all, (args.float(1) as usize).min(all.len()));
    context.budget.spend_on_steps(kept.len() + 8)?;
    Ok(match args.get(0) {
        Value::Blank => Value::Blank,
        Value::Dynamic(_) => Dynamic::value(Json::Array(kept.to_vec())),
        _ => Value::Table(kept.iter().cloned().collect()),
    })
}

pub(super) fn check_conditions(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let mut nodes = vec![source.node];
    for condition in binder.in_scope(&source.scope, |binder| binder.bind_all(&args[1..])) {
        binder.check(&condition, &Type::Boolean);
        nodes.push(condition.node);
    }
    Checked::new(nodes, source.ty)
}

pub(super) fn meets(context: &mut Context, conditions: &[Node]) -> Outcome<bool> {
    for condition in conditions {
        if !context.test(condition)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn filter(context: &mut Context, call: &Call) -> Outcome {
    let Some(table) = context.table(&call.args[0])? else {
        return Ok(Value::Blank);
    };
    let mut kept = Table::new();
    context.budget.spend_on_rows(1)?;
    context.map_rows(&table, |context, row| {
        match meets(context, &call.args[1..]) {
            Ok(true) => kept.push(row.clone()),
            Ok(false) => {}
            Err(Stop::Error(faults)) => kept.push(Value::Error(faults)),
            Err(abort) => return Err(abort),
        }
        Ok(())
    })?;
    Ok(kept.into())
}

fn check_look_up(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let formulas = binder.in_scope(&source.scope, |binder| binder.bind_all(&args[1..]));
    binder.check(&formulas[0], &Type::Boolean);
    let ty = formulas
        .get(1)
        .map_or(source.scope.row, |formula| formula.ty.clone());
    let formulas = formulas.into_iter().map(|formula| formula.node);
    Checked::new(
        std::iter::once(source.node)
            .chain(formulas)
            .collect::<Vec<_>>(),
        ty,
    )
}

fn look_up(context: &mut Context, call: &Call) -> Outcome {
    let table = context.table(&call.args[0])?.unwrap_or_default();
    let found = context.find_in_rows(&table, |context, row| match call.args.get(2) {
        _ if !context.test(&call.args[1])? => Ok(None),
        Some(formula) => context.evaluate(formula).map(Some),
        None => Ok(Some(row.clone())),
    })?;
    Ok(found.unwrap_or_default())
}

fn check_search(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let mut nodes = vec![source.node, binder.expect(&args[1], &Type::Text)];
    for arg in &args[2..] {
        let (name, ty) = binder.column(arg, &source.scope.row);
        let column = Bound {
            node: Node::Constant(name.into()),
            ty,
            span: arg.span.clone(),
        };
        if column.ty != Type::Text && !column.ty.is_open() {
            binder.mismatch(&column, "a column of text");
        }
        nodes.push(column.node);
    }
    Checked::new(nodes, source.ty)
}

fn search(context: &mut Context, args: Args) -> Outcome {
    let (table, wanted) = (context.as_table(args.get(0))?, args.text(1));
    let Some(table) = table.filter(|_| !wanted.is_empty()) else {
        return context.plain(args.get(0));
    };
    let mut kept = Table::new();
    for row in table.rows() {
        for column in 2..args.0.len() {
            let text = context.text(&cell(row, args.text(column))?)?;
            context
                .budget
                .spend_on_reading(4 * (text.len() + wanted.len() + 64))?;
            if contains_ignoring_case(&text, wanted) {
                kept.push(row.clone());
                break;
            }
        }
    }
    Ok(kept.into())
}

fn check_for_all(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = table_or_array(binder, &args[0]);
    let formula = binder.in_scope(&source.scope, |binder| binder.bind(&args[1]));
    Checked::new([source.node, formula.node], formula.ty.list())
        .with(Detail::Items(Items::of(&formula.ty)))
}

fn for_all(context: &mut Context, call: &Call) -> Outcome {
    let table = match context.evaluate(&call.args[0])? {
        Value::Blank => return Ok(Value::Blank),
        Value::Table(table) => table,
        array => rows(&array)?.iter().cloned().collect(),
    };
    let items = context.map_rows(&table, |context, _| hold(context.evaluate(&call.args[1])))?;
    raise_all(&items)?;
    context.list(
        items,
        if let Detail::Items(kind) = call.detail {
            kind
        } else {
            Items::Unknown
        },
    )
}
