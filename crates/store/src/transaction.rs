//! What a write runs its statements in.

use std::ops::Range;

use sqlx::PgConnection;

use crate::Result;
use crate::sql::{Row, Sql};
use crate::sqlite::GroupCommit;

pub(crate) enum Transaction<'a> {
    Sqlite(&'a mut GroupCommit),
    Postgres(&'a mut PgConnection),
}

impl Transaction<'_> {
    /// Whether other servers may be writing too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub async fn rows<T: Row>(&mut self, sql: Sql) -> Result<Vec<T>> {
        match self {
            Self::Sqlite(group) => group.rows(sql).await,
            Self::Postgres(db) => sql.rows_in_postgres(&mut **db).await,
        }
    }

    pub async fn row<T: Row>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.rows(sql).await?.pop())
    }

    /// Gives the number of rows that it changed.
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        self.execute_guarded(sql, Vec::new()).await
    }

    pub async fn execute_all(&mut self, statements: Vec<Sql>) -> Result<()> {
        for statement in statements {
            self.execute(statement).await?;
        }
        Ok(())
    }

    /// Whether each statement at the `required` places changed a row. If not, the write must fail.
    pub async fn execute_requiring(
        &mut self,
        statements: Vec<Sql>,
        required: Range<usize>,
    ) -> Result<bool> {
        if let Self::Sqlite(group) = self {
            return group.execute_requiring(statements, required).await;
        }
        for (place, statement) in statements.into_iter().enumerate() {
            if self.execute(statement).await? == 0 && required.contains(&place) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives the number of rows that `guard` changed. If that is 0 the rest may or may not have
    /// run, and the write must fail. SQLite gets them all at once, as each trip to its thread costs
    /// more than a statement does.
    pub async fn execute_guarded(&mut self, guard: Sql, rest: Vec<Sql>) -> Result<u64> {
        let db = match self {
            Self::Sqlite(group) => return group.execute_guarded(guard, rest).await,
            Self::Postgres(db) => &mut **db,
        };
        let changed = guard.query().execute(&mut *db).await?.rows_affected();
        for statement in rest.into_iter().filter(|_| changed > 0) {
            statement.query().execute(&mut *db).await?;
        }
        Ok(changed)
    }
}
