//! Running a statement on the thread that holds the connection.

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{CachedStatement, Connection, ToSql};

use crate::Result;
use crate::sql::{Row, Sql, Value};

pub(crate) fn rows<T: Row>(db: &Connection, sql: Sql) -> Result<Vec<T>> {
    let mut found = Vec::new();
    run(db, sql, &mut |row| {
        T::try_from(row).map(|row| found.push(row))
    })?;
    Ok(found)
}

/// Gives the number of rows that it changed.
pub(crate) fn execute(db: &Connection, sql: Sql) -> Result<u64> {
    run(db, sql, &mut |_| Ok(()))?;
    Ok(db.changes())
}

type OnRow<'a> = &'a mut dyn FnMut(&rusqlite::Row) -> rusqlite::Result<()>;

fn run(db: &Connection, sql: Sql, on_row: OnRow) -> rusqlite::Result<()> {
    // SQLite takes `$2` for a name, and `?2` for a number.
    let mut statement = db.prepare_cached(&sql.text.replace('$', "?"))?;
    let outcome = step_through(&mut statement, &sql.values, on_row);
    if !sql.is_common {
        statement.discard();
    }
    outcome
}

fn step_through(
    statement: &mut CachedStatement,
    values: &[Value],
    on_row: OnRow,
) -> rusqlite::Result<()> {
    let values = values.iter().take(statement.parameter_count());
    let mut rows = statement.query(rusqlite::params_from_iter(values))?;
    while let Some(row) = rows.next()? {
        on_row(row)?;
    }
    Ok(())
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Text(text) => text.as_deref().into(),
            Self::Number(number) => number.map_or(ValueRef::Null, ValueRef::Integer),
            Self::Flag(flag) => ValueRef::Integer((*flag).into()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}
