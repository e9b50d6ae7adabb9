//! The operator's models, and which tools are switched on. They are files, which replicas share. A
//! counter in the database says when they, and the connections, must be read again.

mod connections;
mod models;
mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use baton_connect::Integrations;
use baton_store::{FileLock, Store};

use crate::audit::Audit;
use crate::error::Result;
use crate::notifications::{Change, Notifications};
use crate::services::RunServices;
use crate::sources::Sources;
pub(crate) use connections::open_connections;
pub use connections::read_connections;

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

pub struct Settings {
    pub(crate) store: Store,
    pub(crate) audit: Audit,
    pub(crate) integrations: Arc<Integrations>,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
    /// The counter as it stood when the files were last read.
    pub(crate) revision: AtomicU64,
}

impl Settings {
    /// In a cluster, it goes on for ever.
    pub(crate) async fn follow_other_replicas(&self) {
        while self.store.cluster().is_some() {
            // A failure has been logged, and the next look tries again.
            let _ = self.catch_up().await;
            let announced = self.notifications.settings.notified();
            let _ = tokio::time::timeout(BETWEEN_LOOKS, announced).await;
        }
    }

    /// Takes in what another replica has written.
    async fn catch_up(&self) -> Result<()> {
        if self.store.cluster().is_some()
            && self.store.settings_revision().await? != self.revision.load(Ordering::Relaxed)
        {
            self.lock().await?;
        }
        Ok(())
    }

    /// While the lock lasts, this replica has the latest settings.
    async fn lock(&self) -> Result<FileLock> {
        let lock = self.store.lock_files().await?;
        let revision = self.store.settings_revision().await?;
        if self.revision.load(Ordering::Relaxed) != revision {
            let stored = connections::stored(&self.store).await?;
            self.integrations.web.connections.replace(stored);
            self.read_again();
            self.revision.store(revision, Ordering::Relaxed);
        }
        Ok(lock)
    }

    /// The counter is raised first, so that the others hear of a write even if this replica dies.
    async fn write(&self, lock: FileLock, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let revision = self.store.raise_settings_revision(&lock).await?;
        let written = write();
        self.announce(revision);
        written
    }

    fn announce(&self, revision: u64) {
        self.put_in_force();
        self.revision.store(revision, Ordering::Relaxed);
        self.notifications.publish(Change::Settings);
    }

    fn read_again(&self) {
        if let Err(reason) = self.integrations.reload() {
            tracing::error!("{reason}");
        }
        self.put_in_force();
    }

    fn put_in_force(&self) {
        self.services.forget();
        self.sources.check_again();
    }
}
