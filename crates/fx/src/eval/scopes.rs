//! Reading names: the rows in scope, then the host.

use super::Context;
use crate::error::{EvalError, Outcome, hold, invalid, raise};
use crate::message;
use crate::program::{Call, Detail, Node, Read};
use crate::value::{Name, Table, Value};

#[derive(Default)]
pub(super) struct Scope {
    row: Value,
    /// The table that the row belongs to. A column that only other rows have is Blank in this one.
    table: Option<Table>,
    /// Names that this row lacked, and whether the table has them.
    columns: Vec<(Name, bool)>,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Row,
    /// The function turned out to have no table, so the scope has no columns.
    Absent,
    /// The function was given Blank. If a row name is used, a table was meant.
    Undecided,
    RowNameUsed,
}

/// Which form of a function such as `Sum` or `Concat` a call turned out to be.
pub(crate) enum Overload {
    /// A table, or Blank in place of one.
    Rows(Option<Table>),
    /// The values of all the arguments, with errors held.
    Values(Vec<Value>),
}

/// Reads a path of fields.
pub(crate) fn select(mut value: Value, names: &[Name]) -> Outcome {
    for name in names {
        value = cell(&value, name)?;
    }
    Ok(value)
}

/// Reads one field of a row, raising an error that the row or the field holds.
pub(crate) fn cell(row: &Value, name: &str) -> Outcome {
    match row {
        Value::Error(faults) => Err(faults.clone().into()),
        _ => raise(row.field(name).map_err(|error| invalid(error.message()))?),
    }
}

fn has_column(row: &Value, name: &str) -> bool {
    match row {
        Value::Record(record) => message::field(record, name).is_some(),
        Value::Dynamic(dynamic) => dynamic.field(name).is_some(),
        _ => false,
    }
}

impl Context<'_> {
    pub(super) fn row(&mut self, index: usize) -> Outcome {
        let Some(scope) = self.scopes.get_mut(index) else {
            return Ok(Value::Blank);
        };
        match scope.state {
            // `ThisRecord` was bound to a scope that did not come to be, so it means the one outside.
            State::Absent | State::Undecided if index > 0 => return self.row(index - 1),
            State::Undecided => scope.state = State::RowNameUsed,
            _ => {}
        }
        raise(scope.row.clone())
    }

    pub(super) fn read(&mut self, read: &Read) -> Outcome {
        let path = &read.path[..];
        self.budget.spend((path.len() + self.scopes.len()) / 2)?;
        for index in read.open_scopes.among(self.scopes.len()) {
            if self.has_name(index, &path[0])? {
                return select(self.scopes[index].row.clone(), path);
            }
        }
        if let Some(scope) = read.scope.and_then(|index| self.scopes.get(index)) {
            return select(cell(&scope.row, &path[0])?, &path[1..]);
        }
        match self.host.read(path) {
            Some((value, used)) => select(value, path.get(used..).unwrap_or_default()),
            None => self.unknown_name(read),
        }
    }

    fn has_name(&mut self, index: usize, name: &Name) -> Outcome<bool> {
        let Some(scope) = self.scopes.get_mut(index) else {
            return Ok(false);
        };
        if has_column(&scope.row, name) {
            return Ok(true);
        }
        let Some(table) = &scope.table else {
            return Ok(false);
        };
        self.budget.spend(scope.columns.len() / 4)?;
        if let Some((_, known)) = scope.columns.iter().find(|(column, _)| column == name) {
            return Ok(*known);
        }
        self.budget.spend(table.len())?;
        let found = table.rows().iter().any(|row| has_column(row, name));
        scope.columns.push((name.clone(), found));
        Ok(found)
    }

    /// A Blank row has no columns to go by, so any name may be one of them.
    fn unknown_name(&mut self, read: &Read) -> Outcome {
        for index in read.open_scopes.among(self.scopes.len()) {
            match self.scopes.get_mut(index) {
                Some(scope) if scope.state == State::Undecided => scope.state = State::RowNameUsed,
                Some(Scope {
                    state: State::Row | State::RowNameUsed,
                    row: Value::Blank,
                    ..
                }) => {}
                _ => continue,
            }
            return Ok(Value::Blank);
        }
        Err(EvalError::new(format!("unknown name `{}`", read.path[0])).into())
    }

    /// Runs `body` with one record in scope.
    pub fn with_row<T>(&mut self, row: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope {
            row,
            ..Scope::default()
        });
        let result = body(self);
        self.scopes.pop();
        result
    }

    /// Runs `body` with each row in scope in turn, until it gives something or fails.
    pub fn find_in_rows<T>(
        &mut self,
        table: &Table,
        mut body: impl FnMut(&mut Self, &Value) -> Outcome<Option<T>>,
    ) -> Outcome<Option<T>> {
        let index = self.scopes.len();
        self.scopes.push(Scope {
            table: Some(table.clone()),
            ..Scope::default()
        });
        let mut result = Ok(None);
        for row in table.rows() {
            self.scopes[index].row = row.clone();
            result = self.budget.spend_on_steps(1).and_then(|()| body(self, row));
            if !matches!(result, Ok(None)) {
                break;
            }
        }
        self.scopes.pop();
        result
    }

    /// What `body` gives for each row.
    pub fn map_rows<T>(
        &mut self,
        table: &Table,
        mut body: impl FnMut(&mut Self, &Value) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut results = Vec::new();
        self.find_in_rows::<()>(table, |context, row| {
            results.push(body(context, row)?);
            Ok(None)
        })?;
        Ok(results)
    }

    /// Evaluates an argument that must be a table or Blank.
    pub fn table(&mut self, node: &Node) -> Outcome<Option<Table>> {
        let value = self.evaluate(node)?;
        self.as_table(&value)
    }

    pub fn as_table(&mut self, value: &Value) -> Outcome<Option<Table>> {
        match self.plain(value)? {
            Value::Table(table) => Ok(Some(table)),
            Value::Blank => Ok(None),
            other => Err(invalid(format!(
                "expected a table, found {}",
                other.type_name()
            ))),
        }
    }

    /// Parsed JSON as ordinary records and tables; any other value as it is.
    pub fn plain(&mut self, value: &Value) -> Outcome {
        match value {
            Value::Dynamic(_) => value.settled(&mut self.budget),
            other => raise(other.clone()),
        }
    }

    /// Evaluates as much of a call as it takes to tell its table form from its scalar form.
    pub fn overload(&mut self, call: &Call) -> Outcome<Overload> {
        let (first, second, rest) = match (&call.detail, &call.args[..]) {
            (Detail::OverRows, [table, ..]) => return self.table(table).map(Overload::Rows),
            (Detail::MaybeOverRows, [first, second, rest @ ..]) => (first, second, rest),
            _ => return self.evaluate_all(&call.args).map(Overload::Values),
        };
        let first = self.evaluate(first)?;
        let state = match &first {
            Value::Table(table) => return Ok(Overload::Rows(Some(table.clone()))),
            Value::Dynamic(dynamic) if dynamic.items().is_ok() => {
                return self.as_table(&first).map(Overload::Rows);
            }
            Value::Blank => State::Undecided,
            _ => State::Absent,
        };
        self.scopes.push(Scope {
            state,
            ..Scope::default()
        });
        let second = self.evaluate(second);
        let scope = self.scopes.pop();
        let mut values = vec![first, hold(second)?];
        if scope.is_some_and(|scope| scope.state == State::RowNameUsed) {
            return Ok(Overload::Rows(None));
        }
        values.extend(self.evaluate_all(rest)?);
        Ok(Overload::Values(values))
    }
}
