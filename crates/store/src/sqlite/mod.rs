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
    (
        "people",
        include_str!("../../../../migrations/sqlite/0005_people.sql"),
    ),
    (
        "inbox and outbox",
        include_str!("../../../../migrations/sqlite/0006_inbox_and_outbox.sql"),
    ),
    (
        "triggers",
        include_str!("../../../../migrations/sqlite/0007_triggers.sql"),
    ),
    (
        "files",
        include_str!("../../../../migrations/sqlite/0008_files.sql"),
    ),
    (
        "releases and costs",
        include_str!("../../../../migrations/sqlite/0009_releases_and_costs.sql"),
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

/// Gives the readers, and the writer. A guest drives no run, so it may work beside a server.
pub(crate) async fn open(path: &Path, is_guest: bool) -> Result<(SqlitePool, Writer)> {
    let created = File::options().create(true).append(true).open(path);
    let path = created
        .and_then(|_| path.canonicalize())
        .map_err(StoreError::cannot_open)?;
    let lock = match lock(&path) {
        Err(StoreError::InUse) if is_guest => None,
        lock => Some(lock?),
    };
    let mut db = connect(&path).await?;
    // The tables must not change under a server of another version.
    let version = sqlx::query_scalar::<_, i64>("SELECT max(version) FROM _sqlx_migrations");
    if lock.is_none() && version.fetch_one(&mut db).await? != MIGRATIONS.len() as i64 {
        return Err(StoreError::InUse);
    }
    let set_up = sqlx::raw_sql(WRITING).execute(&mut db).await;
    set_up.map_err(StoreError::cannot_open)?;
    migrate(&mut db).await?;
    let readers = SqlitePoolOptions::new()
        .test_before_acquire(false)
        .max_connections(READERS)
        .connect_lazy_with(options(&path));
    Ok((readers, Writer::start(GroupCommit::new(db), lock)))
}
