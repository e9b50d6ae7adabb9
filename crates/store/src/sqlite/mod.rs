//! SQLite: one server, a few readers, and one writer. They go through rusqlite, as sqlx passes each
//! statement and each row between threads. sqlx only migrates, and copies for backups.

mod readers;
pub(crate) mod statement;
mod writer;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection as _, SqliteConnection};

use crate::{Result, StoreError, migrator};
pub(crate) use readers::Readers;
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
const STATEMENTS_KEPT: usize = 100;
/// A savepoint keeps the pages that its write changes, and would otherwise spill them to a file.
const WRITING: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY";

/// SQLite would take a relative path that starts with `file:` for a URL.
fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(StoreError::cannot_open)
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(absolute(path)?, flags);
    let db = db.map_err(StoreError::cannot_open)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
    // Or a statement is planned again at each use, in case its values fit a partial index.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    Ok(db)
}

pub(crate) async fn connect_sqlx(path: &Path) -> Result<SqliteConnection> {
    let options = SqliteConnectOptions::new().filename(absolute(path)?);
    options.connect().await.map_err(StoreError::cannot_open)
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
pub(crate) async fn open(path: &Path, is_guest: bool) -> Result<(Readers, Writer)> {
    let created = File::options().create(true).append(true).open(path);
    let path = created
        .and_then(|_| path.canonicalize())
        .map_err(StoreError::cannot_open)?;
    let lock = match lock(&path) {
        Err(StoreError::InUse) if is_guest => None,
        lock => Some(lock?),
    };
    let db = connect(&path)?;
    let version = db.query_row("SELECT max(version) FROM _sqlx_migrations", [], |row| {
        row.get(0)
    });
    if version != Ok(MIGRATIONS.len() as i64) {
        // The tables must not change under a server of another version.
        if lock.is_none() {
            return Err(StoreError::InUse);
        }
        let mut migrating = connect_sqlx(&path).await?;
        let set_up = sqlx::raw_sql(WRITING).execute(&mut migrating).await;
        set_up.map_err(StoreError::cannot_open)?;
        migrate(&mut migrating).await?;
        migrating.close().await?;
    }
    db.execute_batch(WRITING).map_err(StoreError::cannot_open)?;
    Ok((Readers::new(path), Writer::start(db, lock)))
}
