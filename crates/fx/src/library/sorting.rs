//! Ordering rows, and finding those that are alike.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rust_decimal::Decimal;

use super::aggregates::only_cell;
use super::declaration::{Checked, MANY, custom};
use crate::bind::{Binder, Bound};
use crate::calendar;
use crate::error::{ErrorKind, Outcome, fail, invalid};
use crate::eval::convert::excerpt;
use crate::eval::{Args, Context, cell};
use crate::locale::sort_key;
use crate::program::{Call, Node};
use crate::syntax::{Expr, ExprKind, Identifier};
use crate::types::Type;
use crate::value::{ChoiceSet, Table, Value};

const SORT_ORDER: Type = Type::Choice(ChoiceSet::SortOrder);

declare! { "Sorting", Plain:
    Sort "(table, formula, [order])", "The rows in the order of a formula's value. Blanks go last.",
    "Sort([2, 3], Value, SortOrder.Descending)" => "Table({Value: 3}, {Value: 2})",
    custom(2, 3, check_sort), Lazy(sort);

    SortByColumns "(table, column, [order], ...)", "The rows in the order of columns. An order is a `SortOrder`, or a column of values in the order wanted.",
    r#"First(SortByColumns([{level: "low"}, {level: "high"}], level, ["high", "low"]))"# => r#"{level: "high"}"#,
    custom(2, MANY, check_sort_by_columns), Eager(sort_by_columns);

    Distinct "(table, formula)", "A column of a formula's values, without repeats.",
    r#"Distinct(["a", "b", "a"], Value)"# => r#"Table({Value: "a"}, {Value: "b"})"#,
    custom(2, 2, check_distinct), Lazy(distinct);
}

/// A scalar, in a form that is equal exactly when the values are alike.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Blank,
    Boolean(bool),
    Decimal(Decimal),
    Float(u64),
    Moment(i64),
    Text(Arc<str>),
}

impl Identity {
    pub fn of(context: &mut Context, value: &Value) -> Outcome<Self> {
        context.budget.spend_on_steps(4)?;
        context.budget.spend_on_reading(value.size())?;
        Ok(match context.plain(value)? {
            Value::Blank => Self::Blank,
            Value::Boolean(flag) => Self::Boolean(flag),
            Value::Decimal(decimal) => Self::Decimal(decimal),
            Value::Float(float) => Self::Float((float + 0.0).to_bits()),
            Value::Text(text) => Self::Text(text),
            other @ (Value::Record(_) | Value::Table(_)) => {
                return Err(invalid(format!(
                    "expected a single value, found {}",
                    other.type_name()
                )));
            }
            other => calendar::millis(&other)
                .map_or_else(|| Self::Text(other.render().into()), Self::Moment),
        })
    }
}

/// What a row is sorted by. The keys of one column are all of one variant, or Blank.
enum Key {
    /// The Float decides, and the exact Decimal breaks ties; the order is total across both kinds.
    Number(f64, Option<Decimal>),
    Moment(i64),
    Boolean(bool),
    Text(Vec<u8>),
    Blank,
}

impl Key {
    fn of(context: &mut Context, value: &Value) -> Outcome<Self> {
        let value = context.plain(value)?;
        Ok(match value {
            Value::Blank => Self::Blank,
            Value::Boolean(flag) => Self::Boolean(flag),
            Value::Decimal(decimal) => {
                Self::Number(crate::number::to_float(decimal), Some(decimal))
            }
            Value::Float(float) => Self::Number(float + 0.0, None),
            _ if let Some(millis) = calendar::millis(&value) => Self::Moment(millis),
            Value::Record(_) | Value::Table(_) => {
                return Err(invalid(format!("cannot sort by {}", value.type_name())));
            }
            _ => {
                let text = context.text(&value)?;
                context.budget.spend_on_scan(text.len())?;
                Self::Text(sort_key(&text))
            }
        })
    }

    fn compare(&self, other: &Self, descending: bool) -> Ordering {
        let ordering = match (self, other) {
            (Self::Number(a, exact_a), Self::Number(b, exact_b)) => {
                a.total_cmp(b).then(exact_a.cmp(exact_b))
            }
            (Self::Moment(a), Self::Moment(b)) => a.cmp(b),
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => return matches!(self, Self::Blank).cmp(&matches!(other, Self::Blank)),
        };
        if descending {
            ordering.reverse()
        } else {
            ordering
        }
    }
}

/// One key for each row, and whether the order is descending.
type Column = (Vec<Key>, bool);

fn sorted(context: &mut Context, table: &Table, columns: &[Column]) -> Outcome {
    for (keys, _) in columns {
        context
            .budget
            .spend_on_steps(keys.len() * (keys.len() + 1).ilog2() as usize / 2 + 8)?;
        let mut kinds = keys
            .iter()
            .filter(|key| !matches!(key, Key::Blank))
            .map(std::mem::discriminant);
        if kinds
            .next()
            .is_some_and(|first| kinds.any(|kind| kind != first))
        {
            return Err(invalid("cannot sort values of different types"));
        }
    }
    let mut order: Vec<usize> = (0..table.len()).collect();
    order.sort_by(|&a, &b| {
        let mut orderings = columns
            .iter()
            .map(|(keys, descending)| keys[a].compare(&keys[b], *descending));
        orderings
            .find(|ordering| ordering.is_ne())
            .unwrap_or(Ordering::Equal)
    });
    Ok(Value::Table(
        order
            .into_iter()
            .map(|index| table.rows()[index].clone())
            .collect(),
    ))
}

fn check_sort(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let key = binder.in_scope(&source.scope, |binder| binder.bind(&args[1]));
    if key.ty.fields().is_some() {
        binder.mismatch(&key, "a single value to sort by");
    }
    let mut nodes = vec![source.node, key.node];
    nodes.extend(args.get(2).map(|order| binder.expect(order, &SORT_ORDER)));
    Checked::new(nodes, source.ty)
}

fn sort(context: &mut Context, call: &Call) -> Outcome {
    let Some(table) = context.table(&call.args[0])? else {
        return Ok(Value::Blank);
    };
    let order = call
        .args
        .get(2)
        .map_or(Ok(Value::Blank), |order| context.evaluate(order))?;
    let keys = context.map_rows(&table, |context, _| {
        let key = context.evaluate(&call.args[1])?;
        Key::of(context, &key)
    })?;
    sorted(
        context,
        &table,
        &[(keys, Args(&[order]).is(0, "Descending"))],
    )
}

/// A column is given by its name, or by text that is worked out when running.
fn check_sort_column(binder: &mut Binder, expr: &Expr, row: &Type) -> Node {
    let name = match (&expr.kind, expr.as_identifier()) {
        (ExprKind::Literal(Value::Text(name)), _) => name,
        (_, Some(Identifier { name, .. }))
            if row.fields().is_none_or(|row| row.get(name).is_some()) =>
        {
            name
        }
        _ => return binder.expect(expr, &Type::Text),
    };
    let ty = binder.field_type(
        row,
        &Identifier {
            name: name.clone(),
            span: expr.span.clone(),
        },
    );
    let column = Bound {
        node: Node::Constant(name.clone().into()),
        ty,
        span: expr.span.clone(),
    };
    if column.ty.fields().is_some() {
        binder.mismatch(&column, "a column of single values");
    }
    column.node
}

fn check_sort_by_columns(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let mut nodes = vec![source.node];
    for pair in args[1..].chunks(2) {
        nodes.push(check_sort_column(binder, &pair[0], &source.scope.row));
        if let Some(order) = pair.get(1) {
            let order = binder.bind(order);
            match order.ty {
                Type::Table(_) => drop(binder.single_column(&order)),
                _ => binder.check(&order, &SORT_ORDER),
            }
            nodes.push(order.node);
        }
    }
    Checked::new(nodes, source.ty)
}

fn sort_by_columns(context: &mut Context, args: Args) -> Outcome {
    let Some(table) = context.as_table(args.get(0))? else {
        return Ok(Value::Blank);
    };
    let mut columns = Vec::new();
    for index in (1..args.0.len()).step_by(2) {
        let name = args.text(index);
        context.budget.spend_on_rows(table.len())?;
        let records = || {
            table.rows().iter().filter_map(|row| {
                if let Value::Record(record) = row {
                    Some(record)
                } else {
                    None
                }
            })
        };
        if records().next().is_some() && records().all(|record| record.get(name).is_none()) {
            return Err(fail(
                ErrorKind::InvalidFunctionUsage,
                format!("there is no column {}", excerpt(name)),
            ));
        }
        let cells: Vec<Value> = table
            .rows()
            .iter()
            .map(|row| cell(row, name))
            .collect::<Outcome<_>>()?;
        columns.push(match args.get(index + 1) {
            Value::Table(wanted) => (ranks(context, &cells, wanted)?, false),
            order => {
                let order = [context.convert(order, &SORT_ORDER)?];
                let keys = cells
                    .iter()
                    .map(|cell| Key::of(context, cell))
                    .collect::<Outcome<_>>()?;
                (keys, Args(&order).is(0, "Descending"))
            }
        });
    }
    sorted(context, &table, &columns)
}

/// Each cell's position among the wanted values. Those that are not there go last.
fn ranks(context: &mut Context, cells: &[Value], wanted: &Table) -> Outcome<Vec<Key>> {
    let mut positions = HashMap::new();
    for (row, position) in wanted.rows().iter().zip(0..) {
        if positions
            .insert(Identity::of(context, &only_cell(row)?)?, position)
            .is_some()
        {
            return Err(invalid("the order lists a value twice"));
        }
    }
    let rank = |cell| {
        Ok(positions
            .get(&Identity::of(context, cell)?)
            .map_or(Key::Blank, |at| Key::Moment(*at)))
    };
    cells.iter().map(rank).collect()
}

fn check_distinct(binder: &mut Binder, args: &[Expr]) -> Checked {
    let source = binder.table(&args[0]);
    let formula = binder.in_scope(&source.scope, |binder| binder.bind(&args[1]));
    Checked::new([source.node, formula.node], Type::column(formula.ty))
}

fn distinct(context: &mut Context, call: &Call) -> Outcome {
    let Some(table) = context.table(&call.args[0])? else {
        return Ok(Value::Blank);
    };
    let (mut seen, mut rows) = (HashSet::new(), Table::new());
    context.map_rows(&table, |context, _| {
        let value = context.evaluate(&call.args[1])?;
        if seen.insert(Identity::of(context, &value)?) {
            context.budget.spend_on_rows(1)?;
            rows.push(Table::value_row(value));
        }
        Ok(())
    })?;
    Ok(rows.into())
}
