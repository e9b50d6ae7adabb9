//! Chats, runs, their events and file versions, in SQLite. Every commit is synced to disk.

mod chats;
mod events;
mod runs;
mod versions;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteSynchronous,
};

pub use chats::ChatMemory;
pub use runs::{NewRun, RunFilter, RunStart};

const MIGRATIONS: &[(&str, &str)] = &[(
    "start",
    include_str!("../../../migrations/sqlite/0001_start.sql"),
)];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the database cannot be opened: {0}")]
    Io(#[from] std::io::Error),
    #[error("another Baton server is using this database")]
    InUse,
    #[error("the database or this run was written by a newer version of Baton")]
    TooNew,
    #[error("the database cannot be brought up to date: {0}")]
    Migration(MigrateError),
    #[error("stored data cannot be read: {0}")]
    Encoding(#[from] serde_json::Error),
    #[error("the run was changed or deleted by someone else")]
    Conflict,
    #[error("this chat's last reply is not finished; answer its question, or stop it")]
    ChatBusy,
}

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Store {
    /// One connection, so that writers queue here and never meet SQLite's lock.
    writer: SqlitePool,
    readers: SqlitePool,
    /// The system releases it however the process ends.
    _lock: Arc<File>,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        File::options().create(true).append(true).open(path)?;
        let lock = File::create(path.canonicalize()?.with_added_extension("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        let migration = |((name, sql), version): (&(&'static str, &'static str), i64)| {
            Migration::new(
                version,
                (*name).into(),
                MigrationType::Simple,
                sql.into_sql_str(),
                false,
            )
        };
        let migrated =
            Migrator::with_migrations(MIGRATIONS.iter().zip(1..).map(migration).collect())
                .run(&writer)
                .await;
        migrated.map_err(|error| {
            if matches!(error, MigrateError::VersionMissing(_)) {
                StoreError::TooNew
            } else {
                StoreError::Migration(error)
            }
        })?;
        Ok(Self {
            writer,
            readers: pool(4).connect_lazy_with(options),
            _lock: Arc::new(lock),
        })
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    async fn transaction(&self) -> Result<sqlx::Transaction<'static, sqlx::Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(
            sqlx::query_scalar("SELECT value FROM settings WHERE name = $1")
                .bind(name)
                .fetch_optional(&self.readers)
                .await?,
        )
    }

    pub async fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        sqlx::query(sql)
            .bind(name)
            .bind(value)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}

/// A name for this text that no other text has.
pub fn hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// An enum's variant, from the word that a column holds.
fn variant<T: serde::de::DeserializeOwned>(word: String) -> Result<T> {
    Ok(serde_json::from_value(word.into())?)
}
