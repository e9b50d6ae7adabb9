//! Sees that every run that can move is driven, by one server alone or by one of many replicas.
//! A queue only says which run is next. A run that waits, for a person or for a time, is only rows.

mod commands;
mod drivers;
mod journal;
mod local_queue;
mod locks;
mod shared_queue;

use std::sync::Arc;

use baton_engine::{Event, Run};
use baton_runtime::Bundle;
use baton_store::{Claims, HeldFiles, NewRun, OverridesRecord, RunRecord, StoreError};

use crate::error::Result;
use crate::notifications::Change;
use crate::sync::to_the_end;
use crate::view::Digest;
pub use commands::Delivery;
pub(crate) use drivers::{Drivers, Shutdown};
use local_queue::LocalQueue;
use locks::RunLocks;

/// Chats have places of their own, so that jobs never hold them up.
const CHATS_AT_ONCE: usize = 1000;

pub(crate) struct Runner {
    drivers: Arc<Drivers>,
    locks: Arc<RunLocks>,
    /// On SQLite. On PostgreSQL, the transaction that lets a run move also queues it.
    local_queue: Option<Arc<LocalQueue>>,
    max_jobs: usize,
}

/// A run that may start, and is not stored yet.
pub(crate) struct CheckedRun {
    pub record: RunRecord,
    pub bundle: Bundle,
    pub overrides: OverridesRecord,
    /// It has had `inherited` applied.
    pub run: Run,
    pub inherited: Vec<Event>,
    pub files: HeldFiles,
}

impl Runner {
    pub async fn open(
        drivers: Drivers,
        max_jobs: usize,
    ) -> std::result::Result<Arc<Self>, StoreError> {
        let (drivers, locks) = (Arc::new(drivers), Arc::new(RunLocks::new()));
        let local_queue = match drivers.store.cluster() {
            Some(_) => None,
            None => Some(LocalQueue::open(&drivers, &locks, max_jobs, CHATS_AT_ONCE).await?),
        };
        Ok(Arc::new(Self {
            drivers,
            locks,
            local_queue,
            max_jobs,
        }))
    }

    /// Ends once the server is stopping and its runs have been handed on.
    pub async fn run(&self) {
        match &self.local_queue {
            Some(queue) => queue.run().await,
            None => shared_queue::run(&self.drivers, self.max_jobs, CHATS_AT_ONCE).await,
        }
    }

    /// Stores the run and sets it going.
    pub async fn begin(
        self: &Arc<Self>,
        new: CheckedRun,
        claims: Claims,
        is_private: bool,
    ) -> Result<()> {
        let runner = self.clone();
        to_the_end(async move { runner.store_and_queue(new, claims, is_private).await }).await
    }

    async fn store_and_queue(
        &self,
        new: CheckedRun,
        claims: Claims,
        is_private: bool,
    ) -> Result<()> {
        let (drivers, record) = (&self.drivers, Arc::new(new.record));
        // Nobody else touches it until it is queued, so it need not be read back.
        let lock = self.locks.lock(&record.id).await;
        let (mut mail, mut assignees) = (Vec::new(), Vec::new());
        for (_, pending) in new.run.pending() {
            mail.extend(drivers.mail.of_question(&record, pending));
            let asked = pending.request.inquiry();
            assignees.extend(asked.into_iter().flat_map(|asked| asked.assignees.clone()));
        }
        let stored = drivers.store.add_run(NewRun {
            record: &record,
            bundle: &new.bundle,
            overrides: &new.overrides,
            run: new.run,
            inherited: &new.inherited,
            mail: &mail,
            is_private,
            claims: &claims,
            files: &new.files,
        });
        let (run, writer) = stored.await?;
        drivers.metrics.note_start(&record);
        (drivers.notifications).publish(Change::of_run_for(&record, assignees));
        if !mail.is_empty() {
            drivers.mail.announce();
        }
        if let Some(change) = Change::of_chat(&record) {
            drivers.notifications.publish(change);
        }
        if let Some(queue) = &self.local_queue {
            let mut digest = Digest::default();
            new.inherited.iter().for_each(|event| digest.add(event));
            let mut driver = drivers.driver(record.clone(), new.overrides, (run, digest), writer);
            driver.take_as_unsent(|_| true);
            queue.push(&record.id, record.lane(), Some((lock, driver)));
        }
        Ok(())
    }
}
