//! The one writer, which commits whatever has queued up with a single sync. Each write has a
//! savepoint, so that one that fails undoes no other.

use std::fs::File;

use futures_util::future::BoxFuture;
use rusqlite::Connection;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use crate::transaction::Transaction;
use crate::{Result, StoreError};

const LARGEST_GROUP: usize = 256;

pub(crate) struct Writer {
    queue: mpsc::UnboundedSender<Task>,
    _lock: Option<File>,
}

enum Task {
    Write(Write),
    Close,
}

/// It is given the connection, or the reason why it cannot have it. It gives its failure, if any,
/// and the way to tell its caller how the commit went.
type Write = Box<dyn FnOnce(Result<&mut Connection>) -> (Option<StoreError>, Reply) + Send>;
type Reply = Box<dyn FnOnce(Result<()>) + Send>;

impl Writer {
    pub fn start(db: Connection, lock: Option<File>) -> Self {
        let (queue, queued) = mpsc::unbounded_channel();
        tokio::spawn(commit_in_groups(Box::new(Group {
            db,
            queued,
            replies: Vec::new(),
            is_last: false,
        })));
        Self { queue, _lock: lock }
    }

    pub async fn commit<T: Send + 'static>(
        &self,
        write: impl FnOnce(Transaction<'_>) -> BoxFuture<'_, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let write: Write = Box::new(|db| {
            let written =
                db.and_then(|db| Handle::current().block_on(write(Transaction::Sqlite(db))));
            let failure = written.as_ref().err().cloned();
            // A request that was dropped no longer cares.
            let reply: Reply = Box::new(|committed| drop(done.send(committed.and(written))));
            (failure, reply)
        });
        // If the queue has closed, so has `outcome`.
        let _ = self.queue.send(Task::Write(write));
        outcome.await.map_err(StoreError::closed)?
    }

    /// Waits for the writes that have queued up.
    pub async fn close(&self) {
        let _ = self.queue.send(Task::Close);
        self.queue.closed().await;
    }
}

struct Group {
    /// First, so that it is closed by the time that the queue is.
    db: Connection,
    queued: mpsc::UnboundedReceiver<Task>,
    replies: Vec<Reply>,
    is_last: bool,
}

async fn commit_in_groups(mut group: Box<Group>) {
    while let Some(Task::Write(first)) = group.queued.recv().await {
        // Tasks that are ready to run get one turn in which to add a write. An idle server has none,
        // and a busy one saves a sync and the pages that all commits touch.
        tokio::task::yield_now().await;
        let committing = tokio::task::spawn_blocking(|| (group.commit(first), group));
        let Ok((outcome, committed)) = committing.await else {
            return;
        };
        group = committed;
        (group.replies.drain(..)).for_each(|reply| reply(outcome.clone()));
        if group.is_last {
            return;
        }
    }
}

impl Group {
    fn commit(&mut self, first: Write) -> Result<()> {
        let committed = self.write_all(first).and_then(|()| self.run("COMMIT"));
        if committed.is_err() {
            // It fails if SQLite has rolled back by itself.
            let _ = self.run("ROLLBACK");
        }
        committed
    }

    /// Whatever arrives while a group is being written joins it.
    fn write_all(&mut self, first: Write) -> Result<()> {
        self.write(first, "BEGIN IMMEDIATE")?;
        while self.replies.len() < LARGEST_GROUP && !self.is_last {
            match self.queued.try_recv() {
                Ok(Task::Write(write)) => self.write(write, "RELEASE write")?,
                Ok(Task::Close) => self.is_last = true,
                Err(_) => break,
            }
        }
        Ok(())
    }

    /// Undoes it if it fails. Some failures, such as a full disk, end the whole transaction, and
    /// then so does this.
    fn write(&mut self, write: Write, before: &str) -> Result<()> {
        let begun = self.run(before).and_then(|()| self.run("SAVEPOINT write"));
        let (failure, reply) = write(begun.clone().map(|()| &mut self.db));
        self.replies.push(reply);
        begun?;
        failure.map_or(Ok(()), |failure| {
            self.run("ROLLBACK TO write").map_err(|_| failure)
        })
    }

    fn run(&self, statement: &str) -> Result<()> {
        self.db.prepare_cached(statement)?.raw_execute()?;
        Ok(())
    }
}
