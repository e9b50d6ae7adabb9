//! What keeps the list of runs whole and quick, done when no run has to pay for it.

use std::sync::Arc;
use std::time::Duration;

use baton_engine::Run;
use baton_store::{RunId, Store, Summary};
use tokio::sync::Notify;

use super::summary::Digest;
use crate::error::{Error, Result};
use crate::notifications::{Change, Notifications};
use crate::sources::Plans;
use crate::sync::off_thread;

const OLDER_RUNS_AT_ONCE: u32 = 200;
const BETWEEN_LOOKS: Duration = Duration::from_secs(3);
const AFTER_A_FAILURE: Duration = Duration::from_secs(60);
/// With more runs than this between two looks, the server is busy.
const QUIET: u64 = 100;

pub(crate) struct ListUpkeep {
    pub store: Store,
    pub plans: Arc<Plans>,
    pub notifications: Arc<Notifications>,
    pub searched: Notify,
}

impl ListUpkeep {
    /// A failure has been logged, and the next round tries again.
    pub async fn run(&self) {
        while self.summarize_older_runs().await.is_err() {
            tokio::time::sleep(AFTER_A_FAILURE).await;
        }
        let mut lacking = 0;
        while self.store.cluster().is_none() {
            let searched = tokio::time::timeout(BETWEEN_LOOKS, self.searched.notified());
            let is_wanted = searched.await.is_ok();
            match self.index(is_wanted, lacking).await {
                Ok(left) => lacking = left,
                Err(_) => tokio::time::sleep(AFTER_A_FAILURE).await,
            }
        }
    }

    /// Catches up if somebody has searched, or the server is quiet. Gives how many
    /// runs the index still lacks.
    async fn index(&self, is_wanted: bool, lacked: u64) -> Result<u64> {
        let mut lacking = self.store.unindexed_runs().await?;
        let is_due = is_wanted || lacking <= lacked + QUIET;
        let mut before = u64::MAX;
        // Runs that end meanwhile must not keep this going.
        while is_due && lacking > 0 && lacking < before {
            self.store.extend_search_index().await?;
            (before, lacking) = (lacking, self.store.unindexed_runs().await?);
        }
        Ok(lacking)
    }

    /// Those that an earlier version stored, the latest first.
    async fn summarize_older_runs(&self) -> Result<()> {
        while let Some(older) = self.store.unsummarized_runs(OLDER_RUNS_AT_ONCE).await? {
            let mut made = Vec::new();
            for id in &older.ids {
                match self.replay(id).await {
                    Ok(summary) => made.push((id.clone(), summary)),
                    Err(Error::Unavailable) => return Err(Error::Unavailable),
                    // One that is gone or cannot be read must not hold up the rest.
                    Err(_) => {}
                }
            }
            self.store.add_summaries(older, &made).await?;
            self.notifications.publish(Change::History(None));
        }
        Ok(())
    }

    async fn replay(&self, id: &RunId) -> Result<Summary> {
        let start = self.store.run_start(id).await?;
        let mut run = Run::new(self.plans.get(&start.bundle).await?, Arc::new(start.setup));
        let mut digest = Digest::default();
        loop {
            let page = self.store.event_page(id, run.event_count()).await?;
            let is_last = page.end >= page.total;
            let add_page = move || {
                for event in page.parse()? {
                    run.apply(&event)?;
                    digest.add(&event);
                }
                Result::Ok((run, digest))
            };
            (run, digest) = off_thread(add_page).await??;
            if is_last {
                return Ok(digest.summary(&run, &start.record));
            }
        }
    }
}
