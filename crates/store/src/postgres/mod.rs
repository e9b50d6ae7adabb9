//! PostgreSQL, which any number of replicas can share.

mod bus;
pub(crate) mod lease;
mod queue;

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, PgPool, Postgres, Transaction};

use crate::{Result, StoreError, migrator};
pub use bus::{Heard, Listener};
pub use lease::{Lease, RunMarker};

const MIGRATIONS: &[(&str, &str)] = &[
    (
        "start",
        include_str!("../../../../migrations/postgres/0001_start.sql"),
    ),
    (
        "commands and questions",
        include_str!("../../../../migrations/postgres/0002_commands_and_questions.sql"),
    ),
    (
        "test runs and keys",
        include_str!("../../../../migrations/postgres/0003_test_runs_and_keys.sql"),
    ),
    (
        "run summaries",
        include_str!("../../../../migrations/postgres/0004_run_summaries.sql"),
    ),
    (
        "people",
        include_str!("../../../../migrations/postgres/0005_people.sql"),
    ),
    (
        "inbox and outbox",
        include_str!("../../../../migrations/postgres/0006_inbox_and_outbox.sql"),
    ),
    (
        "triggers",
        include_str!("../../../../migrations/postgres/0007_triggers.sql"),
    ),
    (
        "files",
        include_str!("../../../../migrations/postgres/0008_files.sql"),
    ),
    (
        "releases and costs",
        include_str!("../../../../migrations/postgres/0009_releases_and_costs.sql"),
    ),
];
const CONNECTIONS_IN_A_POOL: u32 = 8;
const LONGEST_WAIT_FOR_A_CONNECTION: Duration = Duration::from_secs(10);
/// A stalled replica must lose its locks before its runs are handed on.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'";
/// Any numbers will do, if other users of the database pick others.
const SET_UP_LOCK: i64 = 0x0062_6174_6f6e;
const FILE_LOCK: i64 = SET_UP_LOCK + 1;

/// The job queue, and the messages between replicas. It has its own connections, so that requests
/// cannot keep a heartbeat waiting.
#[derive(Clone)]
pub struct Cluster {
    pool: PgPool,
}

pub(crate) fn options(url: &str) -> Result<PgConnectOptions> {
    let options: PgConnectOptions = url.parse().map_err(StoreError::cannot_open)?;
    // PgBouncer refuses this parameter, and no column holds a float.
    Ok(options.extra_float_digits(None))
}

pub(crate) async fn open(url: &str) -> Result<(PgPool, Cluster)> {
    // Only a connection that others have used can have, or lack, a prepared statement by surprise.
    let explain = |error: StoreError| match error.to_string().contains("prepared statement") {
        true => StoreError::cannot_open("a connection pooler must be in session mode"),
        false => error,
    };
    connect_and_migrate(url).await.map_err(explain)
}

async fn connect_and_migrate(url: &str) -> Result<(PgPool, Cluster)> {
    let options = options(url)?;
    // Unlike a pool, which only times out, this says why it failed.
    let mut first = (options.connect().await).map_err(|error| match error.as_database_error() {
        // Its own display adds a line of PostgreSQL's source.
        Some(refusal) => StoreError::cannot_open(refusal.message()),
        None => StoreError::cannot_open(error),
    })?;
    let pool = || {
        PgPoolOptions::new()
            .max_connections(CONNECTIONS_IN_A_POOL)
            .acquire_timeout(LONGEST_WAIT_FOR_A_CONNECTION)
            .after_connect(|db, _| Box::pin(async { db.execute(SESSION).await.map(drop) }))
            .connect_lazy_with(options.clone())
    };
    let queue = pool();
    // Replicas that start together would otherwise race to make the queue's tables.
    let lock = sqlx::query("SELECT pg_advisory_lock($1)").bind(SET_UP_LOCK);
    lock.execute(&mut first).await?;
    migrator(MIGRATIONS).run(&mut first).await?;
    graphile_worker::WorkerUtils::new(queue.clone(), "graphile_worker")
        .migrate()
        .await
        .map_err(|error| StoreError::Migration(error.to_string()))?;
    first.close().await?;
    Ok((pool(), Cluster { pool: queue }))
}

/// The lock lasts as long as the transaction.
pub(crate) async fn lock_files(pool: &PgPool) -> Result<Transaction<'static, Postgres>> {
    let mut transaction = pool.begin().await?;
    let lock = sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(FILE_LOCK);
    lock.execute(&mut *transaction).await?;
    Ok(transaction)
}
