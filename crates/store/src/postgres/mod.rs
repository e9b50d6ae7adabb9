//! PostgreSQL, which any number of replicas can share.

mod bus;
pub(crate) mod lease;
mod queue;

use std::time::Duration;

use sqlx::pool::PoolOptions;
use sqlx::{AnyPool, Connection, Executor, PgConnection, PgPool};

use crate::{Result, StoreError, migrate, unreachable};
pub use bus::{Heard, Listener};
pub use lease::Lease;
pub use queue::Lane;

const MIGRATIONS: &[(&str, &str)] = &[(
    "start",
    include_str!("../../../../migrations/postgres/0001_start.sql"),
)];
const CONNECTIONS_IN_A_POOL: u32 = 8;
const PATIENCE: Duration = Duration::from_secs(10);
/// A stalled replica must lose its locks before its runs are handed on.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'";
/// Any number will do, if other users of the database pick another.
const SET_UP_LOCK: i64 = 0x0062_6174_6f6e;

/// The job queue, and the messages between replicas.
pub struct Cluster {
    pool: PgPool,
}

fn pool_options<D: sqlx::Database>() -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    PoolOptions::<D>::new()
        .max_connections(CONNECTIONS_IN_A_POOL)
        .acquire_timeout(PATIENCE)
        .after_connect(|db, _| Box::pin(async { db.execute(SESSION).await.map(drop) }))
}

pub(crate) async fn open(url: &str) -> Result<(AnyPool, Cluster)> {
    // Unlike a pool, which only times out, this says why it failed.
    let mut first = PgConnection::connect(url).await.map_err(unreachable)?;
    let pool: AnyPool = pool_options().connect_lazy(url)?;
    let queue: PgPool = pool_options().connect_lazy(url)?;
    // Replicas that start together would otherwise race to make the queue's tables.
    let lock = sqlx::query("SELECT pg_advisory_lock($1)").bind(SET_UP_LOCK);
    lock.execute(&mut first).await?;
    migrate(&pool, MIGRATIONS).await?;
    graphile_worker::WorkerUtils::new(queue.clone(), "graphile_worker")
        .migrate()
        .await
        .map_err(|error| StoreError::Migration(error.to_string()))?;
    first.close().await?;
    Ok((pool, Cluster { pool: queue }))
}
