//! Gives a run one writer within this process.

use baton_store::RunId;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::sync::PerRun;

pub(super) type RunLock = OwnedMutexGuard<()>;

pub(super) struct RunLocks(PerRun<Mutex<()>>);

impl RunLocks {
    pub fn new() -> Self {
        Self(PerRun::new())
    }

    pub async fn lock(&self, id: &RunId) -> RunLock {
        self.0.get_or_make(id, Mutex::default).lock_owned().await
    }
}
