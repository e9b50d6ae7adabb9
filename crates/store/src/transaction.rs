//! What a write runs its statements in.

use sqlx::PgConnection;

use crate::sql::{Row, Sql};
use crate::sqlite::statement;
use crate::{Result, StoreError};

pub(crate) enum Transaction<'a> {
    Sqlite(&'a mut rusqlite::Connection),
    Postgres(&'a mut PgConnection),
}

impl Transaction<'_> {
    /// Whether other servers may be writing too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub async fn rows<T: Row>(&mut self, sql: Sql) -> Result<Vec<T>> {
        match self {
            Self::Sqlite(db) => statement::rows(db, sql),
            Self::Postgres(db) => sql.rows_in_postgres(&mut **db).await,
        }
    }

    pub async fn row<T: Row>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.rows(sql).await?.pop())
    }

    /// Gives the number of rows that it changed.
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        match self {
            Self::Sqlite(db) => statement::execute(db, sql),
            Self::Postgres(db) => Ok(sql.query().execute(&mut **db).await?.rows_affected()),
        }
    }

    pub async fn execute_all(&mut self, statements: Vec<Sql>) -> Result<()> {
        for statement in statements {
            self.execute(statement).await?;
        }
        Ok(())
    }

    /// Fails with `refusal` unless the statement changes a row.
    pub async fn require(&mut self, sql: Sql, refusal: StoreError) -> Result<()> {
        match self.execute(sql).await? {
            0 => Err(refusal),
            _ => Ok(()),
        }
    }
}
