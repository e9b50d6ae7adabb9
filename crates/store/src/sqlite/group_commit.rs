//! One transaction for many writes, each in a savepoint, so that one that fails undoes no other.

use std::ops::Range;

use futures_util::StreamExt;
use sqlx::{Connection, Executor, Sqlite, SqliteConnection};

use crate::sql::{Row, Sql, sql};
use crate::{Result, StoreError};

pub(crate) struct GroupCommit {
    db: SqliteConnection,
    is_open: bool,
    savepoint: Savepoint,
}

/// That of the present write. It is sent along with the write's first statement.
#[derive(PartialEq)]
enum Savepoint {
    Unsent,
    /// It was asked for, and SQLite did not say that it was made.
    InDoubt,
    Made,
}

impl GroupCommit {
    pub fn new(db: SqliteConnection) -> Self {
        Self {
            db,
            is_open: false,
            savepoint: Savepoint::Unsent,
        }
    }

    pub async fn rows<T: Row>(&mut self, sql: Sql) -> Result<Vec<T>> {
        if self.savepoint != Savepoint::Made {
            self.send(Vec::new(), &mut Vec::new()).await?;
        }
        sql.rows_in_sqlite(&mut self.db).await
    }

    pub async fn execute_guarded(&mut self, guard: Sql, mut rest: Vec<Sql>) -> Result<u64> {
        let mut changed = Vec::new();
        rest.insert(0, guard);
        match (self.send(rest, &mut changed).await, changed.first()) {
            (_, Some(0)) => Ok(0),
            (sent, first) => sent.map(|()| first.copied().unwrap_or(0)),
        }
    }

    pub async fn execute_requiring(
        &mut self,
        statements: Vec<Sql>,
        required: Range<usize>,
    ) -> Result<bool> {
        let mut changed = Vec::new();
        let sent = self.send(statements, &mut changed).await;
        match changed
            .iter()
            .take(required.end)
            .skip(required.start)
            .any(|count| *count == 0)
        {
            true => Ok(false),
            false => sent.map(|()| true),
        }
    }

    /// Notes how many rows each statement changed, up to the first that fails.
    async fn send(&mut self, statements: Vec<Sql>, changed: &mut Vec<u64>) -> Result<()> {
        let opening = match (&self.savepoint, self.is_open) {
            (Savepoint::Made, _) => None,
            (_, false) => Some(sql("BEGIN IMMEDIATE; SAVEPOINT write")),
            (_, true) => Some(sql("RELEASE write; SAVEPOINT write")),
        };
        let mut unconfirmed = if opening.is_some() { 2 } else { 0 };
        if opening.is_some() {
            (self.savepoint, self.is_open) = (Savepoint::InDoubt, true);
        }
        let Some(all) = opening.into_iter().chain(statements).reduce(Sql::then) else {
            return Ok(());
        };
        let mut results = self.db.execute_many(all.query::<Sqlite>());
        while let Some(result) = results.next().await {
            let count = result?.rows_affected();
            if unconfirmed == 0 {
                changed.push(count);
                continue;
            }
            unconfirmed -= 1;
            if unconfirmed == 0 {
                self.savepoint = Savepoint::Made;
            }
        }
        Ok(())
    }

    /// Undoes the present write if it has failed. Some failures, such as a full disk, end the whole
    /// transaction, and then so does this.
    pub async fn end_write(&mut self, failure: Option<StoreError>) -> Result<()> {
        let savepoint = std::mem::replace(&mut self.savepoint, Savepoint::Unsent);
        let Some(failure) = failure.filter(|_| savepoint != Savepoint::Unsent) else {
            return Ok(());
        };
        if savepoint == Savepoint::Made && self.run("ROLLBACK TO write").await.is_ok() {
            return Ok(());
        }
        self.roll_back().await;
        Err(failure)
    }

    pub async fn commit(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_open) {
            return Ok(());
        }
        let committed = self.run("COMMIT").await;
        if committed.is_err() {
            self.roll_back().await;
        }
        committed
    }

    pub async fn close(self) {
        // Everything is committed, and the next start tidies up whatever this does not.
        let _ = self.db.close().await;
    }

    async fn roll_back(&mut self) {
        self.is_open = false;
        // It fails if SQLite has rolled back by itself.
        let _ = self.run("ROLLBACK").await;
    }

    async fn run(&mut self, statement: &'static str) -> Result<()> {
        sqlx::query(statement).execute(&mut self.db).await?;
        Ok(())
    }
}
