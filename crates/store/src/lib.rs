//! Accounts, chats, runs, their events and file versions, in SQLite or PostgreSQL. Every commit is synced to
//! disk. The queries are the same for both, but for what replicas need to work together.

mod audit;
mod backup;
mod chats;
mod commands;
mod credentials;
mod error;
mod evaluations;
mod events;
mod failed_sign_ins;
mod files;
mod hooks;
mod ids;
mod inbox;
mod log_writer;
mod new_run;
mod outbox;
mod pages;
mod pauses;
mod postgres;
mod questions;
mod records;
mod releases;
mod run_filter;
mod run_keys;
mod run_list;
mod runs;
mod schedules;
mod search_index;
mod search_query;
mod settings;
mod spending;
mod sql;
mod sqlite;
mod summaries;
mod terms;
mod transaction;
mod trigger_log;
mod users;
mod versions;
mod visibility;
mod watchers;

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{PgPool, SqlSafeStr, SqlitePool};

pub use audit::AuditRecord;
pub use backup::{Backup, SavedFile};
pub use commands::CommandNumber;
pub use credentials::{CredentialKind, CredentialRecord};
pub use error::{Result, StoreError};
pub use evaluations::{EvaluationLease, EvaluationRecord, EvaluationState, StoredEvaluation};
pub use files::{HeldFiles, StoredFile};
pub use ids::{ChatId, FileKey, RunId, UserId};
pub use inbox::{InboxPlace, InboxRow, QuestionStanding, Tray};
pub use log_writer::{Appended, LogWriter};
pub use new_run::{Claims, NewRun};
pub use outbox::{ClaimedMail, NewMail, Recipients, UnsentMail};
pub use pages::{EventPage, TurnPage};
pub use pauses::{GivenAnswer, Pause};
pub use postgres::{Cluster, Heard, Lease, Listener, RunMarker};
pub use records::*;
pub use releases::ReleaseRecord;
pub use run_filter::RunFilter;
pub use run_list::{ListedRun, PathTally, RunList};
pub use runs::{Lane, RunStart};
pub use schedules::{DueTime, ScheduleRecord};
pub use settings::FileLock;
pub use spending::{SpendingRecord, Spent};
pub use summaries::{AnswerRecord, OlderRuns, ResultsRecord, Summary};
pub use terms::Reached;
pub use trigger_log::{TriggerOutcome, TriggerRecord};
pub use users::{Identity, Role, UserEdit, UserRecord};
pub use visibility::{Sharing, Visibility};

use sql::{Row, Sql};
use transaction::Transaction;

/// It has no `Debug`, as a URL may hold a password.
#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

#[derive(Clone)]
pub struct Store {
    backend: Arc<Backend>,
    /// This process's part of [`FileLock`].
    file_lock: Arc<tokio::sync::Mutex<()>>,
}

enum Backend {
    Sqlite(SqlitePool, sqlite::Writer),
    Postgres(PgPool, Cluster),
}

impl Store {
    pub async fn open(database: &Database) -> Result<Self> {
        Self::open_as(database, false).await
    }

    /// For a command that changes accounts, while a server may be using the database.
    pub async fn open_as_guest(database: &Database) -> Result<Self> {
        Self::open_as(database, true).await
    }

    async fn open_as(database: &Database, is_guest: bool) -> Result<Self> {
        let backend = match database {
            Database::Sqlite(path) => {
                let (readers, writer) = sqlite::open(path, is_guest).await?;
                Backend::Sqlite(readers, writer)
            }
            Database::Postgres(url) => {
                let (pool, cluster) = postgres::open(url).await?;
                Backend::Postgres(pool, cluster)
            }
        };
        Ok(Self {
            backend: Arc::new(backend),
            file_lock: Arc::default(),
        })
    }

    /// What replicas use to work together. SQLite has one server, and needs none of it.
    pub fn cluster(&self) -> Option<&Cluster> {
        match &*self.backend {
            Backend::Sqlite(..) => None,
            Backend::Postgres(_, cluster) => Some(cluster),
        }
    }

    pub async fn close(&self) {
        match &*self.backend {
            Backend::Sqlite(readers, writer) => {
                readers.close().await;
                writer.close().await;
            }
            Backend::Postgres(pool, _) => pool.close().await,
        }
    }

    async fn rows<T: Row>(&self, sql: Sql) -> Result<Vec<T>> {
        match &*self.backend {
            Backend::Sqlite(readers, _) => sql.rows_in_sqlite(readers).await,
            Backend::Postgres(pool, _) => sql.rows_in_postgres(pool).await,
        }
    }

    async fn row<T: Row>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.rows(sql).await?.pop())
    }

    /// Its statements take effect together, or not at all if it fails.
    async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(Transaction<'_>) -> BoxFuture<'_, Result<T>> + Send + 'static,
    ) -> Result<T> {
        match &*self.backend {
            Backend::Sqlite(_, writer) => writer.commit(write).await,
            Backend::Postgres(pool, _) => {
                let mut transaction = pool.begin().await?;
                let outcome = write(Transaction::Postgres(&mut transaction)).await?;
                transaction.commit().await?;
                Ok(outcome)
            }
        }
    }

    async fn execute_all(&self, statements: Vec<Sql>) -> Result<()> {
        self.write(|mut db| Box::pin(async move { db.execute_all(statements).await }))
            .await
    }

    /// Gives the number of rows that it changed.
    async fn execute(&self, sql: Sql) -> Result<u64> {
        self.write(|mut db| Box::pin(async move { db.execute(sql).await }))
            .await
    }
}

/// Each script has a name, and its version is its place in the list.
fn migrator(scripts: &[(&'static str, &'static str)]) -> Migrator {
    let migrations = scripts.iter().zip(1..).map(|((name, sql), version)| {
        let sql = sql.into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, sql, false)
    });
    Migrator::with_migrations(migrations.collect())
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::TooNew,
            _ => Self::Migration(error.to_string()),
        }
    }
}

/// A name for this text that no other text has.
pub fn hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
