//! Chats, runs, their events and file versions, in SQLite or PostgreSQL. Every commit is synced to
//! disk. The queries are the same for both.

mod chats;
mod events;
mod postgres;
mod runs;
mod sqlite;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};
use sqlx::any::AnyArguments;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AnyPool, SqlSafeStr};

pub use chats::ChatMemory;
pub use postgres::{Cluster, Heard, Lane, Lease, Listener};
pub use runs::{NewRun, RunFilter, RunStart};
pub use sqlite::back_up;

#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(String),
    #[error("the database cannot be opened: {0}")]
    Unreachable(String),
    #[error("another Baton server is using this database")]
    InUse,
    #[error("the database or this run was written by a newer version of Baton")]
    TooNew,
    #[error("the database cannot be brought up to date: {0}")]
    Migration(String),
    #[error("stored data cannot be read: {0}")]
    Encoding(String),
    #[error("the run was changed or deleted by someone else")]
    Conflict,
    #[error("this chat's last reply is not finished; answer its question, or stop it")]
    ChatBusy,
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Encoding(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, StoreError>;

/// It has no `Debug`, as a URL may hold a password.
#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    kind: Arc<Kind>,
}

enum Kind {
    Sqlite(sqlite::Writer),
    Postgres(Cluster),
}

/// Statements that take effect together, giving the number of rows that they changed. Writes may
/// share a transaction, so one that refuses, with `Conflict` or `ChatBusy`, must do so first.
type Write = Box<dyn FnOnce(&mut AnyConnection) -> BoxFuture<'_, Result<u64>> + Send>;

impl Store {
    pub async fn open(database: &Database) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (pool, kind) = match database {
            Database::Sqlite(path) => {
                let (pool, writer) = sqlite::open(path).await?;
                (pool, Kind::Sqlite(writer))
            }
            Database::Postgres(url) => {
                let (pool, cluster) = postgres::open(url).await?;
                (pool, Kind::Postgres(cluster))
            }
        };
        Ok(Self {
            pool,
            kind: Arc::new(kind),
        })
    }

    /// What replicas use to work together. SQLite has one server, and needs none of it.
    pub fn cluster(&self) -> Option<&Cluster> {
        match &*self.kind {
            Kind::Sqlite(_) => None,
            Kind::Postgres(cluster) => Some(cluster),
        }
    }

    pub async fn close(&self) {
        self.pool.close().await;
        if let Kind::Sqlite(writer) = &*self.kind {
            writer.close().await;
        }
    }

    async fn write(
        &self,
        write: impl FnOnce(&mut AnyConnection) -> BoxFuture<'_, Result<u64>> + Send + 'static,
    ) -> Result<u64> {
        if let Kind::Sqlite(writer) = &*self.kind {
            return writer.commit(Box::new(write)).await;
        }
        let mut transaction = self.pool.begin().await?;
        let changed = write(&mut transaction).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    async fn execute(&self, query: Query<'static, Any, AnyArguments>) -> Result<u64> {
        self.write(|db| Box::pin(async { Ok(query.execute(db).await?.rows_affected()) }))
            .await
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = $1");
        Ok(query.bind(name).fetch_optional(&self.pool).await?)
    }

    pub async fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.execute(sqlx::query(sql).bind(name).bind(plain(value)))
            .await
            .map(drop)
    }
}

/// Each script has a name, and its version is its place in the list.
async fn migrate(pool: &AnyPool, scripts: &[(&'static str, &'static str)]) -> Result<()> {
    let migrations = scripts.iter().zip(1..).map(|((name, sql), version)| {
        let sql = sql.into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    migrator.run(pool).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => StoreError::TooNew,
        _ => StoreError::Migration(error.to_string()),
    })
}

fn unreachable(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Unreachable(cause.to_string())
}

/// A name for this text that no other text has.
pub fn hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// An id or a title as PostgreSQL accepts it. Text that must stay exact is stored as JSON.
fn plain(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// An enum's variant, from the word that a column holds.
fn variant<T: serde::de::DeserializeOwned>(word: String) -> Result<T> {
    Ok(serde_json::from_value(word.into())?)
}
