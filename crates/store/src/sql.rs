//! A statement that either database can run.
//!
//! sqlx's own `Any` driver connects by URL only, and no URL turns off the startup parameter that
//! PgBouncer refuses. Nor can it send SQLite several statements at once.

use std::borrow::Cow;
use std::fmt::Write;

use sqlx::postgres::PgRow;
use sqlx::query::Query;
use sqlx::sqlite::SqliteRow;
use sqlx::{
    AssertSqlSafe, Database, Encode, FromRow, PgExecutor, Postgres, Sqlite, SqliteExecutor, Type,
};

use crate::Result;

/// A tuple of columns.
pub(crate) trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Row for T {}

/// Parameters are written `$1`, `$2` and so on. The text is never a user's.
pub(crate) struct Sql {
    text: Cow<'static, str>,
    values: Vec<Value>,
    /// Whether the same text will come again, so that it is worth keeping prepared.
    is_common: bool,
}

pub(crate) enum Value {
    Text(Option<String>),
    Number(Option<i64>),
    Flag(bool),
    Bytes(Vec<u8>),
}

pub(crate) fn sql(text: impl Into<Cow<'static, str>>) -> Sql {
    Sql {
        text: text.into(),
        values: Vec::new(),
        is_common: true,
    }
}

impl Sql {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Writes the rows as `($2, $3), ($4, $5)` in place of `{rows}`, and binds them.
    pub fn with_rows<R: IntoIterator<Item = Value>>(
        mut self,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let mut lists = Vec::new();
        for row in rows {
            let first = self.values.len() + 1;
            self.values.extend(row);
            let names: Vec<_> = (first..=self.values.len())
                .map(|number| format!("${number}"))
                .collect();
            lists.push(format!("({})", names.join(", ")));
        }
        self.is_common = lists.len() == 1;
        self.text = self.text.replace("{rows}", &lists.join(", ")).into();
        self
    }

    /// This statement and then the other, whose parameters are numbered on from its own.
    pub fn then(mut self, other: Self) -> Self {
        let (text, offset) = (self.text.to_mut(), self.values.len());
        let mut pieces = other.text.split('$');
        text.push_str("; ");
        text.push_str(pieces.next().unwrap_or(""));
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let number: usize = piece[..piece.len() - rest.len()].parse().unwrap_or(0);
            let _ = write!(text, "${}{rest}", number + offset);
        }
        self.values.extend(other.values);
        self.is_common &= other.is_common;
        self
    }

    pub fn query<D>(self) -> Query<'static, D, D::Arguments>
    where
        D: Database + sqlx::database::HasStatementCache,
        Option<String>: Encode<'static, D> + Type<D>,
        Option<i64>: Encode<'static, D> + Type<D>,
        bool: Encode<'static, D> + Type<D>,
        Vec<u8>: Encode<'static, D> + Type<D>,
    {
        let query = sqlx::query(AssertSqlSafe(self.text.into_owned())).persistent(self.is_common);
        self.values
            .into_iter()
            .fold(query, |query, value| match value {
                Value::Text(text) => query.bind(text),
                Value::Number(number) => query.bind(number),
                Value::Flag(flag) => query.bind(flag),
                Value::Bytes(bytes) => query.bind(bytes),
            })
    }

    pub async fn rows_in_sqlite<T: Row>(self, db: impl SqliteExecutor<'_>) -> Result<Vec<T>> {
        let rows = self.query::<Sqlite>().fetch_all(db).await?;
        rows.iter().map(|row| Ok(T::from_row(row)?)).collect()
    }

    pub async fn rows_in_postgres<T: Row>(self, db: impl PgExecutor<'_>) -> Result<Vec<T>> {
        let rows = self.query::<Postgres>().fetch_all(db).await?;
        rows.iter().map(|row| Ok(T::from_row(row)?)).collect()
    }
}

/// PostgreSQL takes no NUL in text, so what must stay exact is stored as JSON.
impl From<Option<String>> for Value {
    fn from(text: Option<String>) -> Self {
        Self::Text(text.map(|text| match text.contains('\0') {
            true => text.replace('\0', "\u{fffd}"),
            false => text,
        }))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Some(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Some(text).into()
    }
}

impl From<Option<&str>> for Value {
    fn from(text: Option<&str>) -> Self {
        text.map(str::to_owned).into()
    }
}

impl From<Option<i64>> for Value {
    fn from(number: Option<i64>) -> Self {
        Self::Number(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Some(number).into()
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        i64::try_from(number).unwrap_or(i64::MAX).into()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}
