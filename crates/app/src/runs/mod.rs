//! Starting, answering, cancelling, sharing and deleting runs.

mod edits;
mod request;
mod rerun;
mod start;

use std::sync::Arc;
use std::time::Duration;

use baton_runtime::{RunCommand, now};
use baton_store::{RunRecord, Sharing, Store};

use crate::access::{Access, Authorized, AuthorizedQuestion};
use crate::active_agent::ActiveAgent;
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::notifications::{Change, Notifications};
use crate::run_log::RunLogs;
use crate::runner::{Delivery, Runner};
use crate::services::RunServices;
use crate::sources::Sources;
use crate::sync::to_the_end;
use crate::uploads::Uploads;
pub use request::{Input, InputFiles, Source, StartRun, Trigger};
pub(crate) use start::Started;

const BETWEEN_CLEANINGS: Duration = Duration::from_secs(3600);

pub struct Runs {
    pub(crate) store: Store,
    pub(crate) access: Arc<Access>,
    pub(crate) active_agent: Arc<ActiveAgent>,
    pub(crate) audit: Audit,
    /// Where people reach the server, with no slash at its end.
    pub(crate) address: Option<String>,
    pub(crate) logs: RunLogs,
    pub(crate) notifications: Arc<Notifications>,
    pub(crate) runner: Arc<Runner>,
    pub(crate) services: Arc<RunServices>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) uploads: Uploads,
}

impl Runs {
    pub async fn answer(
        self: &Arc<Self>,
        question: &AuthorizedQuestion,
        mut text: String,
        upload: Option<String>,
    ) -> Result<Delivery> {
        let (runs, run) = (self.clone(), question.to_answer()?.clone());
        if let Some(id) = upload {
            if !question.wants_file() {
                return Err(Error::invalid("this question takes no file"));
            }
            let upload = self.uploads.find(&run.actor, &id).await?;
            self.store.give_file(&run.id, &upload).await?;
            text = upload.file.to_answer();
        } else if baton_fx::File::in_answer(&text).is_some() {
            return Err(Error::invalid("a file is given as an `upload`"));
        }
        let (key, by) = (question.key.to_string(), run.actor.as_answerer());
        to_the_end(async move {
            let delivery = runs
                .runner
                .send(&run, RunCommand::Answer { key, text, by })
                .await?;
            runs.record(&run, "run.answer").await;
            Ok(delivery)
        })
        .await
    }

    /// Stops a run and its calls. One that is over stays as it is.
    pub async fn cancel(&self, run: &Authorized<RunRecord>) -> Result<Delivery> {
        match self.runner.send(run.to_steer()?, RunCommand::Cancel).await {
            Err(Error::Conflict(_)) => Ok(Delivery::Applied),
            sent => sent,
        }
    }

    pub async fn delete(&self, run: &Authorized<RunRecord>) -> Result<()> {
        self.cancel(run).await?;
        self.record(run, "run.delete").await;
        self.store.delete_run(&run.id).await?;
        let changes = [Change::RunDeleted(run.id.clone()), Change::of_run(run)];
        for change in changes.into_iter().chain(Change::of_chat(run)) {
            self.notifications.publish(change);
        }
        Ok(())
    }

    /// Lets the authors inspect a private run, or takes that back.
    pub async fn share(&self, run: &Authorized<RunRecord>, is_shared: bool) -> Result<()> {
        if self.store.sharing(&run.to_steer()?.id).await? == Sharing::Open {
            let reason = "this is a job, which the authors can always see";
            return Err(Error::Conflict(reason.to_owned()));
        }
        self.store.set_shared(&run.id, is_shared).await?;
        let action = if is_shared {
            "run.share"
        } else {
            "run.unshare"
        };
        self.audit
            .record(&run.actor, action, run.id.as_str(), &run.name)
            .await;
        self.notifications.publish(Change::Access);
        self.notifications.publish(Change::History(None));
        Ok(())
    }

    /// Admins read the audit log, so it does not name a private run.
    async fn record(&self, run: &Authorized<RunRecord>, action: &str) {
        if !run.actor.is_local() {
            let (target, detail) = match self.store.sharing(&run.id).await {
                Ok(Sharing::Open | Sharing::Shared) => (run.id.as_str(), run.name.as_str()),
                _ => ("a private run", ""),
            };
            self.audit.record(&run.actor, action, target, detail).await;
        }
    }

    /// Changes where a test run that is under way stops.
    pub async fn set_breakpoints(
        &self,
        run: &Authorized<RunRecord>,
        steps: Vec<String>,
    ) -> Result<Delivery> {
        if !run.to_inspect()?.to_steer()?.test {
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
            let _ = self
                .store
                .forget_unused_files(now())
                .await
                .map_err(Error::from);
            tokio::time::sleep(BETWEEN_CLEANINGS).await;
            let _ = self.cancel_forgotten_tests().await;
            let _ = self.store.forget_old_keys(now()).await.map_err(Error::from);
        }
    }

    async fn delete_old_jobs(&self, retention: Duration) -> Result<()> {
        let oldest = now().saturating_sub(retention.as_millis().try_into().unwrap_or(i64::MAX));
        self.store.delete_jobs_before(oldest).await?;
        self.notifications.publish(Change::History(None));
        Ok(())
    }

    async fn cancel_forgotten_tests(&self) -> Result<()> {
        for run in self.store.forgotten_tests(now()).await? {
            let _ = self.runner.send(&run, RunCommand::Cancel).await;
        }
        Ok(())
    }
}
