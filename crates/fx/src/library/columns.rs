//! Reshaping the columns of a table, or the fields of a record.

use indexmap::IndexMap;

use super::declaration::{Checked, MANY, custom};
use super::sorting::Identity;
use crate::bind::{Binder, Scope, Source};
use crate::error::{Outcome, ProblemKind, hold, invalid};
use crate::eval::{Args, Context, cell};
use crate::program::{Call, Node};
use crate::syntax::{Expr, Identifier};
use crate::types::Type;
use crate::value::{Name, Record, Table, Value};

declare! { "Columns and records", Plain:
    AddColumns "(table, name, formula, ...)", "A table or record with new columns.",
    "AddColumns([{n: 3}], twice, n * 2)" => "Table({n: 3, twice: 6})",
    custom(3, MANY, check_add), Lazy(add);

    DropColumns "(table, column, ...)", "A table or record without some columns.",
    "DropColumns({id: 1, secret: 2}, secret)" => "{id: 1}",
    custom(2, MANY, |binder, args| check_pick(binder, args, false)), Eager(|context, args| pick(context, args, false));

    ShowColumns "(table, column, ...)", "A table or record with only some columns.",
    "ShowColumns([{id: 1, secret: 2}], id)" => "Table({id: 1})",
    custom(2, MANY, |binder, args| check_pick(binder, args, true)), Eager(|context, args| pick(context, args, true));

    RenameColumns "(table, old, new, ...)", "A table or record with columns renamed.",
    "RenameColumns([5], Value, score)" => "Table({score: 5})",
    custom(3, MANY, check_rename), Eager(rename);

    Patch "(record, changes, ...)", "Records merged into one; later fields win.",
    "Patch({id: 1, done: false}, {done: true})" => "{id: 1, done: true}",
    custom(2, MANY, check_patch), Eager(patch);

    Summarize "(table, column, ..., formula As name, ...)", "One row for each group of rows that agree in the columns. A formula reads its group as `ThisGroup`.",
    r#"Summarize([{team: "a", n: 1}, {team: "a", n: 2}], team, Sum(ThisGroup, n) As total)"# => r#"Table({team: "a", total: 3})"#,
    custom(2, MANY, check_summarize), Lazy(summarize);
}

type Columns = IndexMap<Name, Type>;

fn source(binder: &mut Binder, expr: &Expr) -> (Source, Columns) {
    let (expr, alias) = expr.without_alias();
    let bound = binder.bind(expr);
    let source = binder.as_table_or_record(bound, alias);
    let columns = source
        .ty
        .fields()
        .map(|fields| fields.to_map())
        .unwrap_or_default();
    (source, columns)
}

/// The type of the source, with other columns.
fn reshaped(source: &Type, columns: Columns) -> Type {
    match source {
        Type::Record(_) => Type::record(columns),
        Type::Table(_) => Type::record(columns).rows(),
        _ => Type::Any,
    }
}

fn insert_new(binder: &mut Binder, columns: &mut Columns, column: &Identifier, ty: Type) -> Node {
    if columns.insert(column.name.clone(), ty).is_some() {
        let message = format!("there is already a column `{}`", column.name);
        binder.report(ProblemKind::Arguments, &column.span, message);
    }
    Node::Constant(column.name.clone().into())
}

fn pairs<'a>(binder: &mut Binder, args: &'a [Expr]) -> std::slice::ChunksExact<'a, Expr> {
    let pairs = args.chunks_exact(2);
    if let [odd] = pairs.remainder() {
        binder.report(
            ProblemKind::Arguments,
            &odd.span,
            "this column needs one more argument",
        );
    }
    pairs
}

fn name_of(node: &Node) -> Name {
    match node {
        Node::Constant(Value::Text(name)) => name.clone(),
        _ => Name::default(),
    }
}

/// Changes a record, or each record of a table. `change` runs with the row in scope.
fn reshape(
    context: &mut Context,
    source: &Value,
    mut change: impl FnMut(&mut Context, &Record) -> Outcome<Record>,
) -> Outcome {
    let mut change_row = |context: &mut Context, row: &Value| match row {
        Value::Record(record) => {
            context.budget.spend_on_record(record.len())?;
            change(context, record).map(Value::Record)
        }
        other => Ok(other.clone()),
    };
    match context.plain(source)? {
        row @ Value::Record(_) => {
            context.with_row(row.clone(), |context| change_row(context, &row))
        }
        other => match context.as_table(&other)? {
            Some(table) => Ok(Value::Table(
                context.map_rows(&table, change_row)?.into_iter().collect(),
            )),
            None => Ok(Value::Blank),
        },
    }
}

fn check_add(binder: &mut Binder, args: &[Expr]) -> Checked {
    let (source, mut columns) = source(binder, &args[0]);
    let mut nodes = vec![source.node];
    for pair in pairs(binder, &args[1..]) {
        let formula = binder.in_scope(&source.scope, |binder| binder.bind(&pair[1]));
        if let Some(column) = binder.column_name(&pair[0]) {
            nodes.extend([
                insert_new(binder, &mut columns, &column, formula.ty),
                formula.node,
            ]);
        }
    }
    Checked::new(nodes, reshaped(&source.ty, columns))
}

fn add(context: &mut Context, call: &Call) -> Outcome {
    let source = context.evaluate(&call.args[0])?;
    reshape(context, &source, |context, record| {
        context.budget.spend_on_record(call.args.len())?;
        let mut record = record.clone();
        for pair in call.args[1..].chunks_exact(2) {
            record.set(name_of(&pair[0]), hold(context.evaluate(&pair[1]))?);
        }
        Ok(record)
    })
}

fn check_pick(binder: &mut Binder, args: &[Expr], keep: bool) -> Checked {
    let (source, mut columns) = source(binder, &args[0]);
    let (mut nodes, mut named) = (vec![source.node], Columns::new());
    for arg in &args[1..] {
        let (name, ty) = binder.column(arg, &source.scope.row);
        nodes.push(insert_new(
            binder,
            &mut named,
            &Identifier {
                name,
                span: arg.span.clone(),
            },
            ty,
        ));
    }
    columns.retain(|name, _| named.contains_key(name) == keep);
    Checked::new(nodes, reshaped(&source.ty, columns))
}

fn pick(context: &mut Context, args: Args, keep: bool) -> Outcome {
    let named: std::collections::HashSet<&str> =
        args.0[1..].iter().filter_map(Value::as_text).collect();
    reshape(context, args.get(0), |_, record| {
        let kept = record
            .iter()
            .filter(|(name, _)| named.contains(&***name) == keep);
        Ok(kept
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect())
    })
}

fn check_rename(binder: &mut Binder, args: &[Expr]) -> Checked {
    let (source, mut columns) = source(binder, &args[0]);
    let (mut nodes, mut renamed) = (vec![source.node], Columns::new());
    for pair in pairs(binder, &args[1..]) {
        let (name, ty) = binder.column(&pair[0], &source.scope.row);
        let old = Identifier {
            name,
            span: pair[0].span.clone(),
        };
        if let Some(new) = binder.column_name(&pair[1]) {
            columns.swap_remove(&old.name);
            nodes.push(insert_new(binder, &mut renamed, &old, Type::Any));
            nodes.push(insert_new(binder, &mut columns, &new, ty));
        }
    }

    Checked::new(nodes, reshaped(&source.ty, columns))
}

fn rename(context: &mut Context, args: Args) -> Outcome {
    let pairs = (1..args.0.len()).step_by(2);
    let names: IndexMap<&str, Name> = pairs
        .map(|at| (args.text(at), args.text(at + 1).into()))
        .collect();
    reshape(context, args.get(0), |_, record| {
        let renamed = |(name, value): (&Name, &Value)| {
            (names.get(&**name).unwrap_or(name).clone(), value.clone())
        };
        Ok(record.iter().map(renamed).collect())
    })
}

fn check_patch(binder: &mut Binder, args: &[Expr]) -> Checked {
    let args = binder.bind_all(args);
    let mut columns = Columns::new();
    for arg in &args {
        let Type::Record(fields) = &arg.ty else {
            if !arg.ty.is_open() {
                binder.mismatch(arg, "a record");
            }
            continue;
        };
        for (name, ty) in fields.iter() {
            let earlier = columns
                .insert(name.clone(), ty.clone())
                .unwrap_or(Type::Blank);
            let is_alike = earlier.name() == ty.name() || earlier.is_open() || ty.is_open();
            if !is_alike && !binder.in_workflow() {
                let message = format!(
                    "the field `{name}` is {}, not {}",
                    earlier.name(),
                    ty.name()
                );
                binder.report(ProblemKind::Type, &arg.span, message);
            }
        }
    }
    let is_known = args.iter().all(|arg| arg.ty != Type::Any);
    let ty = if is_known {
        Type::record(columns)
    } else {
        Type::Any
    };
    Checked::new(args.into_iter().map(|arg| arg.node).collect::<Vec<_>>(), ty)
}

fn patch(context: &mut Context, args: Args) -> Outcome {
    let mut fields = Vec::new();
    for arg in args.0 {
        match context.plain(arg)? {
            Value::Blank => {}
            Value::Record(record) => {
                context.budget.spend_on_record(record.len())?;
                fields.extend(
                    record
                        .iter()
                        .map(|(name, value)| (name.clone(), value.clone())),
                );
            }
            other => {
                return Err(invalid(format!(
                    "expected a record, found {}",
                    other.type_name()
                )));
            }
        }
    }
    let is_blank = args.0.iter().all(Value::is_blank);
    Ok(if is_blank {
        Value::Blank
    } else {
        Value::Record(fields.into_iter().collect())
    })
}

/// The call's arguments become the table, a table of the grouping columns' names, and then a name
/// and a formula for each aggregate.
fn check_summarize(binder: &mut Binder, args: &[Expr]) -> Checked {
    let table = binder.bind(&args[0]);
    let source = binder.as_table(table, None);
    let (mut columns, mut keys) = (Columns::new(), Table::new());
    for arg in args[1..]
        .iter()
        .filter(|arg| arg.without_alias().1.is_none())
    {
        let (name, ty) = binder.column(arg, &source.scope.row);
        if ty.fields().is_some() {
            binder.report(
                ProblemKind::Type,
                &arg.span,
                format!("cannot group by {}", ty.name()),
            );
        }
        keys.push(Table::value_row(name.clone().into()));
        insert_new(
            binder,
            &mut columns,
            &Identifier {
                name,
                span: arg.span.clone(),
            },
            ty,
        );
    }
    if keys.is_empty() {
        binder.report(
            ProblemKind::Arguments,
            &args[1].span,
            "expected a column to group by",
        );
    }
    let group = columns
        .clone()
        .into_iter()
        .chain([("ThisGroup".into(), source.ty)]);
    let scope = Scope::new(Type::record(group), None);
    let mut nodes = vec![source.node, Node::Constant(keys.into())];
    for arg in &args[1..] {
        if let (formula, Some(name)) = arg.without_alias() {
            let formula = binder.in_scope(&scope, |binder| binder.bind(formula));
            nodes.extend([
                insert_new(binder, &mut columns, name, formula.ty),
                formula.node,
            ]);
        }
    }
    Checked::new(nodes, Type::record(columns).rows())
}

fn summarize(context: &mut Context, call: &Call) -> Outcome {
    let Some(table) = context.table(&call.args[0])? else {
        return Ok(Value::Blank);
    };
    let keys = context.table(&call.args[1])?.unwrap_or_default();
    let keys: Vec<Name> = keys
        .rows()
        .iter()
        .map(|key| Table::item_of(key).render().into())
        .collect();
    let mut groups: IndexMap<Vec<Identity>, (Record, Table)> = IndexMap::new();
    for row in table.rows() {
        context.budget.spend_on_record(keys.len())?;
        let key: Record = keys
            .iter()
            .map(|key| Ok((key.clone(), cell(row, key)?)))
            .collect::<Outcome<_>>()?;
        let identity = key
            .iter()
            .map(|(_, value)| Identity::of(context, value))
            .collect::<Outcome<_>>()?;
        groups
            .entry(identity)
            .or_insert((key, Table::new()))
            .1
            .push(row.clone());
    }
    let mut rows = Table::new();
    for (mut row, group) in groups.into_values() {
        context
            .budget
            .spend_on_record(keys.len() + call.args.len())?;
        let mut scope = row.clone();
        scope.set("ThisGroup".into(), group.into());
        for pair in call.args[2..].chunks_exact(2) {
            let value =
                context.with_row(scope.clone().into(), |context| context.evaluate(&pair[1]));
            row.set(name_of(&pair[0]), hold(value)?);
        }
        rows.push(row.into());
    }
    Ok(rows.into())
}
