//! Answers and cancellations. Each is stored first. Whoever drives the run then handles it, and if
//! nobody does, the request does so itself.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use baton_api::RunStatus;
use baton_runtime::RunCommand;
use baton_store::{CommandNumber, Lane, RunId, RunRecord};

use super::Runner;
use super::drivers::{handle_commands, set_starts_calls};
use super::locks::RunLock;
use crate::error::{Error, Result};
use crate::sync::to_the_end;

/// Any message between replicas may be lost.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// Longer than it takes for a dead replica's runs to be freed.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy)]
pub enum Delivery {
    Applied,
    /// It will be handled once, in its turn, but the request could not wait to see how.
    Stored,
}

impl Runner {
    pub async fn send(self: &Arc<Self>, run: &RunRecord, command: RunCommand) -> Result<Delivery> {
        let (runner, id, lane) = (self.clone(), run.id.clone(), run.lane());
        to_the_end(async move {
            let number = runner.drivers.store.add_command(&id, &command).await?;
            runner.see_handled(&id, lane, number).await
        })
        .await
    }

    async fn see_handled(&self, id: &RunId, lane: Lane, number: CommandNumber) -> Result<Delivery> {
        let live = self.drivers.notifications.of_run(id);
        let mut handled = live.watch_handled();
        let mut time_is_up = pin!(async {
            let stopped = self.drivers.shutdown.grace_is_over();
            let _ = tokio::time::timeout(LONGEST_WAIT, stopped).await;
        });
        loop {
            live.announce_command();
            let free = tokio::select! {
                biased;
                () = &mut time_is_up => return Ok(Delivery::Stored),
                lock = self.lock_if_not_held(id) => Some(lock),
                _ = handled.changed() => None,
                () = tokio::time::sleep(BETWEEN_LOOKS) => None,
            };
            // It is stored, so a failure here only delays it. The cause has been logged.
            if let Some(lock) = free
                && let Err(error) = self.handle_without_holder(id, lane, lock).await
                && !matches!(error, Error::Conflict(_) | Error::NotFound(_))
            {
                tokio::time::sleep(BETWEEN_LOOKS).await;
            }
            let outcome = self.drivers.store.command_outcome(id, number).await;
            match outcome.map_err(Error::from) {
                Ok(Some(outcome)) => return Ok(outcome.map(|()| Delivery::Applied)?),
                Err(gone @ Error::NotFound(_)) => return Err(gone),
                Ok(None) | Err(_) => {}
            }
        }
    }

    /// Waits for ever while a replica has the run.
    async fn lock_if_not_held(&self, id: &RunId) -> RunLock {
        let lock = self.locks.lock(id).await;
        if let Some(cluster) = self.drivers.store.cluster()
            && !matches!(cluster.holder(id).await, Ok(None))
        {
            drop(lock);
            return std::future::pending().await;
        }
        lock
    }

    /// It starts no call, as that takes a place in a queue.
    async fn handle_without_holder(&self, id: &RunId, lane: Lane, lock: RunLock) -> Result<()> {
        let start = self.drivers.store.run_start(id).await?;
        if !start.has_open_commands {
            return Ok(());
        }
        let mut driver = self.drivers.load(start, None).await?;
        set_starts_calls(&mut driver, false);
        handle_commands(&mut driver).await?;
        if let Some(queue) = &self.local_queue
            && driver.run().status() == RunStatus::Running
        {
            queue.push(id, lane, Some((lock, driver)));
        }
        Ok(())
    }
}
