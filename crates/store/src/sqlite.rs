//! SQLite: one server, and one writer that commits whatever has queued up with a single sync.

use std::fs::{File, TryLockError};
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, Connection};
use tokio::sync::{mpsc, oneshot};

use crate::{Result, StoreError, Write, migrate, unreachable};

const MIGRATIONS: &[(&str, &str)] = &[(
    "start",
    include_str!("../../../migrations/sqlite/0001_start.sql"),
)];
const READERS: u32 = 4;
const LARGEST_GROUP: usize = 256;

type Queued = (Write, oneshot::Sender<Result<u64>>);

pub(crate) struct Writer {
    queue: mpsc::UnboundedSender<Queued>,
    /// One connection, so that writes never meet SQLite's lock.
    pool: AnyPool,
    /// The system releases it however the process ends.
    _lock: File,
}

fn url(path: &Path) -> String {
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    format!("sqlite:{path}")
}

/// Gives the readers, and the writer.
pub(crate) async fn open(path: &Path) -> Result<(AnyPool, Writer)> {
    let created = File::options().create(true).append(true).open(path);
    let path = created
        .and_then(|_| path.canonicalize())
        .map_err(unreachable)?;
    let lock = File::create(path.with_added_extension("lock")).map_err(unreachable)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse,
        TryLockError::Error(error) => unreachable(error),
    })?;
    let options = || AnyPoolOptions::new().test_before_acquire(false);
    let durable = options().max_connections(1).after_connect(|db, _| {
        let pragmas = sqlx::query("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
        Box::pin(async { pragmas.execute(db).await.map(drop) })
    });
    let pool = durable.connect(&url(&path)).await.map_err(unreachable)?;
    migrate(&pool, MIGRATIONS).await?;
    let (queue, queued) = mpsc::unbounded_channel();
    tokio::spawn(commit_in_groups(pool.clone(), queued));
    let readers = options()
        .max_connections(READERS)
        .connect_lazy(&url(&path))?;
    Ok((
        readers,
        Writer {
            queue,
            pool,
            _lock: lock,
        },
    ))
}

impl Writer {
    pub async fn commit(&self, write: Write) -> Result<u64> {
        let (done, outcome) = oneshot::channel();
        // If the queue has closed, so has `outcome`.
        let _ = self.queue.send((write, done));
        outcome.await.map_err(|_| sqlx::Error::PoolClosed)?
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

async fn commit_in_groups(pool: AnyPool, mut queued: mpsc::UnboundedReceiver<Queued>) {
    let mut group = Vec::new();
    while queued.recv_many(&mut group, LARGEST_GROUP).await > 0 {
        let (writes, waiters): (Vec<_>, Vec<_>) = group.drain(..).unzip();
        let outcomes = commit_together(&pool, writes)
            .await
            .unwrap_or_else(|error| vec![Err(error); waiters.len()]);
        for (waiter, outcome) in waiters.into_iter().zip(outcomes) {
            // A request that was dropped no longer cares.
            let _ = waiter.send(outcome);
        }
    }
}

/// A refusal concerns one write. Any other error, such as a full disk, undoes them all.
async fn commit_together(pool: &AnyPool, writes: Vec<Write>) -> Result<Vec<Result<u64>>> {
    let mut transaction = pool.begin_with("BEGIN IMMEDIATE").await?;
    let mut outcomes = Vec::new();
    for write in writes {
        outcomes.push(match write(&mut transaction).await {
            Err(refusal @ (StoreError::Conflict | StoreError::ChatBusy)) => Err(refusal),
            outcome => Ok(outcome?),
        });
    }
    transaction.commit().await?;
    Ok(outcomes)
}

/// Copies the database as it is at one moment into an empty file. A server may be using it.
pub async fn back_up(database: &Path, copy: &Path) -> Result<()> {
    sqlx::any::install_default_drivers();
    let mut db = AnyConnection::connect(&url(database))
        .await
        .map_err(unreachable)?;
    sqlx::query("VACUUM INTO $1")
        .bind(copy.to_string_lossy().into_owned())
        .execute(&mut db)
        .await?;
    Ok(db.close().await?)
}
