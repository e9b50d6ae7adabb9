//! Starting, answering, cancelling and deleting runs.

mod edits;
mod request;
mod rerun;
mod start;

use std::sync::Arc;
use std::time::Duration;

use baton_api::Answer;
use baton_runtime::{RunCommand, now};
use baton_store::{RunRecord, Store};

use crate::access::{Access, Authorized};
use crate::active_agent::ActiveAgent;
use crate::error::{Error, Result};
use crate::notifications::{Change, Notifications};
use crate::run_log::RunLogs;
use crate::runner::{Delivery, Runner};
use crate::services::RunServices;
use crate::sources::Sources;
pub use request::{Input, Source, StartRun, Trigger};

const BETWEEN_CLEANINGS: Duration = Duration::from_secs(3600);

pub struct Runs {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) active_agent: Arc<ActiveAgent>,
    pub(crate) logs: RunLogs,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) runner: Arc<Runner>,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
}

impl Runs {
    pub async fn answer(&self, run: &Authorized<RunRecord>, answer: Answer) -> Result<Delivery> {
        let Answer { key, text } = answer;
        self.runner
            .send(run, RunCommand::Answer { key, text })
            .await
    }

    /// Stops a run and its calls. One that is over stays as it is.
    pub async fn cancel(&self, run: &Authorized<RunRecord>) -> Result<Delivery> {
        match self.runner.send(run, RunCommand::Cancel).await {
            Err(Error::Conflict(_)) => Ok(Delivery::Applied),
            sent => sent,
        }
    }

    pub async fn delete(&self, run: &Authorized<RunRecord>) -> Result<()> {
        self.cancel(run).await?;
        self.store.delete_run(&run.id).await?;
        self.notifications
            .publish(Change::RunDeleted(run.id.clone()));
        if let Some(chat) = &run.chat {
            self.notifications.publish(Change::Chat(chat.clone()));
        }
        Ok(())
    }

    /// Changes where a test run that is under way stops.
    pub async fn set_breakpoints(
        &self,
        run: &Authorized<RunRecord>,
        steps: Vec<String>,
    ) -> Result<Delivery> {
        if !run.test {
            return Err(Error::invalid("only a test run has breakpoints"));
        }
        self.runner
            .send(run, RunCommand::SetBreakpoints(steps))
            .await
    }

    /// Goes on for ever.
    pub(crate) async fn tidy_up(&self, retention: Option<Duration>) {
        loop {
            // A failure has been logged, and the next round tries again.
            if let Some(retention) = retention {
                let _ = self.delete_old_jobs(retention).await;
            }
            tokio::time::sleep(BETWEEN_CLEANINGS).await;
            let _ = self.cancel_forgotten_tests().await;
        }
    }

    async fn delete_old_jobs(&self, retention: Duration) -> Result<()> {
        let oldest = now().saturating_sub(retention.as_millis().try_into().unwrap_or(i64::MAX));
        self.store.delete_jobs_before(oldest).await?;
        self.notifications.publish(Change::History);
        Ok(())
    }

    async fn cancel_forgotten_tests(&self) -> Result<()> {
        for run in self.store.forgotten_tests(now()).await? {
            let _ = self.runner.send(&run, RunCommand::Cancel).await;
        }
        Ok(())
    }
}
