//! The queue of a server on SQLite: a task for each run that can move, and a semaphore for each lane.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_runtime::now;
use baton_store::{Lane, RunId, StoreError};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, watch};

use super::drivers::{Drivers, Left, RunDriver};
use super::locks::{RunLock, RunLocks};
use crate::error::Error;
use crate::sync::locked;

/// Between looks for runs that are due.
const SHORTEST_SLEEP: Duration = Duration::from_millis(10);
const LONGEST_SLEEP: Duration = Duration::from_millis(500);
const LONGEST_PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(30);

pub(super) struct LocalQueue {
    drivers: Arc<Drivers>,
    locks: Arc<RunLocks>,
    jobs: Arc<Semaphore>,
    chats: Arc<Semaphore>,
    /// The runs that have a task, and whether each has been pushed since it was last taken up.
    tasks: Mutex<HashMap<RunId, bool>>,
    /// Each task holds a receiver, so it is closed when there are none.
    alive: watch::Sender<()>,
    parked: Notify,
}

/// All that it takes to drive a run.
struct Ready {
    _place: OwnedSemaphorePermit,
    _lock: RunLock,
    driver: Option<RunDriver>,
}

impl LocalQueue {
    /// Takes up the runs that were under way.
    pub async fn open(
        drivers: &Arc<Drivers>,
        locks: &Arc<RunLocks>,
        jobs: usize,
        chats: usize,
    ) -> Result<Arc<Self>, StoreError> {
        let places = |count: usize| Arc::new(Semaphore::new(count.min(Semaphore::MAX_PERMITS)));
        let queue = Arc::new(Self {
            drivers: drivers.clone(),
            locks: locks.clone(),
            jobs: places(jobs),
            chats: places(chats),
            tasks: Mutex::default(),
            alive: watch::Sender::new(()),
            parked: Notify::new(),
        });
        for (id, lane) in drivers.store.active_runs().await? {
            queue.push(&id, lane, None);
        }
        Ok(queue)
    }

    /// A run that can go on at once keeps its driver. One that must wait for a place holds no memory.
    pub fn push(self: &Arc<Self>, id: &RunId, lane: Lane, held: Option<(RunLock, RunDriver)>) {
        if locked(&self.tasks).insert(id.clone(), true).is_some() {
            return;
        }
        let places = match lane {
            Lane::Jobs => self.jobs.clone(),
            Lane::Chats => self.chats.clone(),
        };
        let ready = held.and_then(|(lock, driver)| {
            Some(Ready {
                _place: places.clone().try_acquire_owned().ok()?,
                _lock: lock,
                driver: Some(driver),
            })
        });
        let (queue, id, alive) = (self.clone(), id.clone(), self.alive.subscribe());
        tokio::spawn(async move {
            queue.run_task(&id, &places, ready).await;
            drop(alive);
        });
    }

    /// Wakes the runs whose time has come, until the server stops. Then it waits for the tasks.
    pub async fn run(self: &Arc<Self>) {
        let waking = async {
            loop {
                let sleep = self.wake_the_due().await.unwrap_or_else(|error| {
                    tracing::error!("{error}");
                    LONGEST_SLEEP
                });
                tokio::time::sleep(SHORTEST_SLEEP).await;
                let rest = sleep.saturating_sub(SHORTEST_SLEEP);
                let _ = tokio::time::timeout(rest, self.parked.notified()).await;
            }
        };
        let stopping = &self.drivers.shutdown.stopping;
        stopping.run_until_cancelled(waking).await;
        self.alive.closed().await;
    }

    /// Gives the time until the next look.
    async fn wake_the_due(self: &Arc<Self>) -> Result<Duration, StoreError> {
        let (store, time) = (&self.drivers.store, now());
        for (id, lane) in store.due_runs(time).await? {
            self.push(&id, lane, None);
        }
        let until = |next: i64| Duration::from_millis(next.saturating_sub(now()).max(0) as u64);
        let next = store.next_waking(time).await?;
        Ok(next.map_or(LONGEST_SLEEP, until).min(LONGEST_SLEEP))
    }

    async fn run_task(&self, id: &RunId, places: &Arc<Semaphore>, mut ready: Option<Ready>) {
        let (stopping, mut pause) = (&self.drivers.shutdown.stopping, LONGEST_SLEEP);
        loop {
            if ready.is_none() {
                let waited = stopping.run_until_cancelled(self.wait_for_a_place(id, places));
                ready = waited.await.flatten();
            }
            let Some(mut turn) = ready.take() else { return };
            locked(&self.tasks).insert(id.clone(), false);
            // Boxed, so that a task which waits for a place stays small.
            let left = Box::pin(self.drivers.drive(id, None, turn.driver.take())).await;
            drop(turn);
            match left {
                Ok(Left::Parked) => self.parked.notify_one(),
                Ok(Left::AtRest) | Err(Error::NotFound(_)) => {}
                // After a fault, such as a full disk, the run goes on from its last commit.
                Err(_) => {
                    stopping
                        .run_until_cancelled(tokio::time::sleep(pause))
                        .await;
                    pause = LONGEST_PAUSE_AFTER_A_FAULT.min(pause * 2);
                    continue;
                }
            }
            let mut tasks = locked(&self.tasks);
            if tasks.get(id) != Some(&true) {
                tasks.remove(id);
                return;
            }
        }
    }

    async fn wait_for_a_place(&self, id: &RunId, places: &Arc<Semaphore>) -> Option<Ready> {
        Some(Ready {
            _place: places.clone().acquire_owned().await.ok()?,
            _lock: self.locks.lock(id).await,
            driver: None,
        })
    }
}
