//! The server's own few settings, and the lock around saving a file.

use sqlx::{ConnectOptions, Postgres};
use tokio::sync::OwnedMutexGuard;

use crate::sql::{Sql, sql};
use crate::{Backend, Database, Result, Store, StoreError, postgres, sqlite};

const REVISION: &str = "settings_revision";

/// While it lasts, no other request on any replica has one.
pub struct FileLock {
    _among_replicas: Option<sqlx::Transaction<'static, Postgres>>,
    _in_this_process: OwnedMutexGuard<()>,
}

fn select(name: &str) -> Sql {
    sql("SELECT value FROM settings WHERE name = $1").bind(name)
}

impl Database {
    /// For a command that is no server. It makes, locks and migrates nothing.
    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        let mut rows = match self {
            Self::Sqlite(path) if !path.exists() => Vec::new(),
            Self::Sqlite(path) => {
                let mut db = sqlite::connect(path).await?;
                select(name).rows_in_sqlite(&mut db).await?
            }
            Self::Postgres(url) => {
                let db = postgres::options(url)?.connect().await;
                let mut db = db.map_err(StoreError::cannot_open)?;
                select(name).rows_in_postgres(&mut db).await?
            }
        };
        Ok(rows.pop().map(|(value,)| value))
    }
}

impl Store {
    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(self.row(select(name)).await?.map(|(value,)| value))
    }

    pub async fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        let upsert = sql(
            "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
        );
        self.execute(upsert.bind(name).bind(value)).await.map(drop)
    }

    /// How often a server has written the operator's files.
    pub async fn settings_revision(&self) -> Result<u64> {
        let stored = self.setting(REVISION).await?;
        Ok(stored.and_then(|count| count.parse().ok()).unwrap_or(0))
    }

    /// Gives the new revision.
    pub async fn raise_settings_revision(&self, _: &FileLock) -> Result<u64> {
        let next = self.settings_revision().await? + 1;
        self.set_setting(REVISION, &next.to_string()).await?;
        Ok(next)
    }

    /// To be held from comparing a file's revision until it has been written.
    pub async fn lock_files(&self) -> Result<FileLock> {
        // First, so that those who wait hold no connection.
        let in_this_process = self.file_lock.clone().lock_owned().await;
        let among_replicas = match &*self.backend {
            Backend::Sqlite(..) => None,
            Backend::Postgres(pool, _) => Some(postgres::lock_files(pool).await?),
        };
        Ok(FileLock {
            _among_replicas: among_replicas,
            _in_this_process: in_this_process,
        })
    }
}
