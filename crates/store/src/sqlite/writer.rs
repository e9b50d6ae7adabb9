//! The one writer, which commits whatever has queued up with a single sync.

use std::fs::File;

use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};

use super::GroupCommit;
use crate::transaction::Transaction;
use crate::{Result, StoreError};

const LARGEST_GROUP: usize = 256;

pub(crate) struct Writer {
    queue: mpsc::UnboundedSender<Task>,
    _lock: Option<File>,
}

enum Task {
    Write(Write),
    Close(oneshot::Sender<()>),
}

/// It gives its failure, if any, and the way to tell its caller how the commit went.
type Write = Box<dyn FnOnce(Transaction<'_>) -> BoxFuture<'_, (Option<StoreError>, Reply)> + Send>;
type Reply = Box<dyn FnOnce(Result<()>) + Send>;

impl Writer {
    pub fn start(group: GroupCommit, lock: Option<File>) -> Self {
        let (queue, queued) = mpsc::unbounded_channel();
        tokio::spawn(commit_in_groups(group, queued));
        Self { queue, _lock: lock }
    }

    pub async fn commit<T: Send + 'static>(
        &self,
        write: impl FnOnce(Transaction<'_>) -> BoxFuture<'_, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let write: Write = Box::new(|db| {
            Box::pin(async move {
                let written = write(db).await;
                let failure = written.as_ref().err().cloned();
                let reply: Reply = Box::new(|committed| {
                    // A request that was dropped no longer cares.
                    let _ = done.send(committed.and(written));
                });
                (failure, reply)
            })
        });
        // If the queue has closed, so has `outcome`.
        let _ = self.queue.send(Task::Write(write));
        outcome.await.map_err(|_| sqlx::Error::PoolClosed)?
    }

    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        let _ = self.queue.send(Task::Close(done));
        let _ = closed.await;
    }
}

async fn commit_in_groups(mut group: GroupCommit, mut queued: mpsc::UnboundedReceiver<Task>) {
    let mut replies: Vec<Reply> = Vec::new();
    loop {
        // Whatever arrives while a group is being written joins it.
        let task = match replies.len() {
            0 => queued.recv().await,
            LARGEST_GROUP => None,
            _ => next_in_group(&mut queued).await,
        };
        let outcome = match task {
            Some(Task::Write(write)) => {
                let (failure, reply) = write(Transaction::Sqlite(&mut group)).await;
                replies.push(reply);
                match group.end_write(failure).await {
                    Ok(()) => continue,
                    undone => undone,
                }
            }
            Some(Task::Close(done)) => {
                tell(&mut replies, &group.commit().await);
                group.close().await;
                return drop(done);
            }
            None if replies.is_empty() => return,
            None => group.commit().await,
        };
        tell(&mut replies, &outcome);
    }
}

/// Tasks that are ready to run get one turn in which to add a write. An idle server has none, and a
/// busy one saves a sync and the pages that all commits touch.
async fn next_in_group(queued: &mut mpsc::UnboundedReceiver<Task>) -> Option<Task> {
    if queued.is_empty() {
        tokio::task::yield_now().await;
    }
    queued.try_recv().ok()
}

fn tell(replies: &mut Vec<Reply>, outcome: &Result<()>) {
    replies.drain(..).for_each(|reply| reply(outcome.clone()));
}
