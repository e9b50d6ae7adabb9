//! Copies rows between PostgreSQL and SQLite. The tables are found in SQLite's schema, so a
//! migration that adds one needs nothing here.

use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, ColumnIndex, Connection, Decode, PgConnection, Row, SqliteConnection, Type,
};

use crate::postgres::lease;
use crate::sql::{Sql, Value, sql};
use crate::{Result, RunId, StoreError, sqlite};

const ROWS_AT_ONCE: usize = 50;
const BYTES_AT_ONCE: usize = 4 << 20;

struct Table {
    name: String,
    /// Each one's name, and its type in SQLite.
    columns: Vec<(String, String)>,
}

/// Rows that wait to be inserted together.
#[derive(Default)]
struct Batch {
    rows: Vec<Vec<Value>>,
    bytes: usize,
}

pub(super) async fn save(source: &mut PgConnection, backup: &mut SqliteConnection) -> Result<()> {
    let snapshot = source.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    let (mut source, mut backup) = (snapshot.await?, backup.begin().await?);
    const VERSION: &str = "SELECT max(version) FROM _sqlx_migrations";
    let theirs = sqlx::query_scalar::<_, i64>(VERSION).fetch_one(&mut *source);
    if theirs.await.ok() != Some(sqlx::query_scalar(VERSION).fetch_one(&mut *backup).await?) {
        return Err(StoreError::OtherVersion);
    }
    for table in tables().await? {
        let mut rows = sqlx::query(table.select()).fetch(&mut *source);
        let mut batch = Batch::default();
        while let Some(row) = rows.try_next().await? {
            if batch.add(&table, &row)? {
                batch
                    .insert(&table, "")
                    .query()
                    .execute(&mut *backup)
                    .await?;
            }
        }
        if !batch.rows.is_empty() {
            batch
                .insert(&table, "")
                .query()
                .execute(&mut *backup)
                .await?;
        }
    }
    Ok(backup.commit().await?)
}

pub(super) async fn restore(
    backup: &mut SqliteConnection,
    target: &mut PgConnection,
) -> Result<()> {
    const KEEP_IDS: &str = "OVERRIDING SYSTEM VALUE";
    for table in tables().await? {
        let name = &table.name;
        let any = sql(format!("SELECT true FROM {name} LIMIT 1"));
        if !any
            .rows_in_postgres::<(bool,)>(&mut *target)
            .await?
            .is_empty()
        {
            return Err(StoreError::NotEmpty);
        }
        let mut rows = sqlx::query(table.select()).fetch(&mut *backup);
        let mut batch = Batch::default();
        while let Some(row) = rows.try_next().await? {
            if batch.add(&table, &row)? {
                batch
                    .insert(&table, KEEP_IDS)
                    .query()
                    .execute(&mut *target)
                    .await?;
            }
        }
        if !batch.rows.is_empty() {
            batch
                .insert(&table, KEEP_IDS)
                .query()
                .execute(&mut *target)
                .await?;
        }
        // It does nothing for a column that counts by no sequence.
        for (column, _) in table.columns.iter().filter(|(_, kind)| kind == "INTEGER") {
            let go_on = format!(
                "SELECT setval(pg_get_serial_sequence('{name}', '{column}'), max({column})) FROM {name}"
            );
            sql(go_on).query().execute(&mut *target).await?;
        }
    }
    let unfinished = sql("SELECT id FROM runs WHERE ended_at IS NULL ORDER BY position");
    for (id,) in unfinished
        .rows_in_postgres::<(String,)>(&mut *target)
        .await?
    {
        let enqueue = lease::release_and_enqueue(&RunId::from(id));
        enqueue.query().execute(&mut *target).await?;
    }
    Ok(())
}

/// Each after those that it refers to. They are read from a new database, as a backup's own names
/// could be anything. The search index is SQLite's alone, and a server builds it again.
async fn tables() -> Result<Vec<Table>> {
    let mut db = SqliteConnection::connect("sqlite::memory:").await?;
    sqlite::migrate(&mut db).await?;
    let names = sql(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search_index*' AND name <> '_sqlx_migrations' ORDER BY rowid",
    );
    let mut tables = Vec::new();
    for (name,) in names.rows_in_sqlite::<(String,)>(&mut db).await? {
        let columns = sql("SELECT name, type FROM pragma_table_info($1)").bind(name.as_str());
        let columns = columns.rows_in_sqlite(&mut db).await?;
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

impl Table {
    fn select(&self) -> AssertSqlSafe<String> {
        let read = |(name, kind): &(String, String)| match kind.as_str() {
            "INTEGER" => format!("CAST({name} AS BIGINT)"),
            _ => name.clone(),
        };
        let columns: Vec<_> = self.columns.iter().map(read).collect();
        AssertSqlSafe(format!("SELECT {} FROM {}", columns.join(", "), self.name))
    }
}

impl Batch {
    /// Whether it is now full.
    fn add<R: Row>(&mut self, table: &Table, row: &R) -> Result<bool>
    where
        usize: ColumnIndex<R>,
        for<'r> Option<String>: Decode<'r, R::Database> + Type<R::Database>,
        for<'r> Option<i64>: Decode<'r, R::Database> + Type<R::Database>,
        for<'r> bool: Decode<'r, R::Database> + Type<R::Database>,
        for<'r> Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
    {
        let mut values = Vec::new();
        for (place, (_, kind)) in table.columns.iter().enumerate() {
            values.push(match kind.as_str() {
                "BOOLEAN" => Value::Flag(row.try_get(place)?),
                "INTEGER" | "BIGINT" => Value::Number(row.try_get(place)?),
                "BLOB" => {
                    let bytes: Vec<u8> = row.try_get(place)?;
                    self.bytes += bytes.len();
                    Value::Bytes(bytes)
                }
                _ => {
                    let text: Option<String> = row.try_get(place)?;
                    self.bytes += text.as_ref().map_or(0, String::len);
                    text.into()
                }
            });
        }
        self.rows.push(values);
        Ok(self.rows.len() == ROWS_AT_ONCE || self.bytes > BYTES_AT_ONCE)
    }

    fn insert(&mut self, table: &Table, option: &str) -> Sql {
        let columns: Vec<_> = table
            .columns
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        let (name, columns) = (&table.name, columns.join(", "));
        let insert = sql(format!(
            "INSERT INTO {name} ({columns}) {option} VALUES {{rows}}"
        ));
        insert.with_rows(std::mem::take(self).rows)
    }
}
