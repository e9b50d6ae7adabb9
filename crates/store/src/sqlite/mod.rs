//! SQLite: one server, a few readers, and one writer.

mod group_commit;
mod writer;

use std::fs::{File, TryLockError};
use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{ConnectOptions, SqliteConnection, SqlitePool};

use crate::{Result, StoreError, migrator};
pub(crate) use group_commit::GroupCommit;
pub(crate) use writer::Writer;

const MIGRATIONS: &[(&str, &str)] = &[
    (
        "start",
        include_str!("../../../../migrations/sqlite/0001_start.sql"),
    ),
    (
        "commands and questions",
        include_str!("../../../../migrations/sqlite/0002_commands_and_questions.sql"),
    ),
    (
        "test runs and keys",
        include_str!("../../../../migrations/sqlite/0003_test_runs_and_keys.sql"),
    ),
    (
        "run summaries",
        include_str!("../../../../migrations/sqlite/0004_run_summaries.sql"),
    ),
];
const READERS: u32 = 4;
/// A savepoint keeps the pages that its write changes, and would otherwise spill them to a file.
const WRITING: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY";

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path)
}

pub(crate) async fn connect(path: &Path) -> Result<SqliteConnection> {
    // SQLite would take a relative path that starts with `file:` for a URL.
    let path = std::path::absolute(path).map_err(StoreError::cannot_open)?;
    let connected = options(&path).connect().await;
    connected.map_err(StoreError::cannot_open)
}

pub(crate) async fn migrate(db: &mut SqliteConnection) -> Result<()> {
    Ok(migrator(MIGRATIONS).run(db).await?)
}

/// Keeps other servers off the database. The system releases it however the process ends.
fn lock(path: &Path) -> Result<File> {
    let lock = File::create(path.with_added_extension("lock")).map_err(StoreError::cannot_open)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse,
        TryLockError::Error(error) => StoreError::cannot_open(error),
    })?;
    Ok(lock)
}

/// Gives the readers, and the writer.
pub(crate) async fn open(path: &Path) -> Result<(SqlitePool, Writer)> {
    let created = File::options().create(true).append(true).open(path);
    let path = created
        .and_then(|_| path.canonicalize())
        .map_err(StoreError::cannot_open)?;
    let lock = lock(&path)?;
    let mut db = connect(&path).await?;
    let set_up = sqlx::raw_sql(WRITING).execute(&mut db).await;
    set_up.map_err(StoreError::cannot_open)?;
    migrate(&mut db).await?;
    let readers = SqlitePoolOptions::new()
        .test_before_acquire(false)
        .max_connections(READERS)
        .connect_lazy_with(options(&path));
    Ok((readers, Writer::start(GroupCommit::new(db), lock)))
}
