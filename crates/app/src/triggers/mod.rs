//! Runs that start with nobody there: at a schedule's times, and at a webhook's deliveries.

mod credentials;
mod deliveries;
mod envelope;
mod file_parts;
mod floods;
mod log;
mod scheduler;

use std::sync::Arc;

use baton_api::{FailureMail, HookSecret, ScheduleTime, ScheduleTimes, TriggerStatus};
use baton_runtime::{DueTimes, now};
use baton_store::Store;

use crate::access::{Access, Author, workflow_for};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::ids::in_a_path;
use crate::mail::Mail;
use crate::runs::Runs;
use crate::sources::Sources;
pub use envelope::{Delivered, Envelope, FilePart};
use floods::Floods;
use log::TriggerLog;

const TIMES_SHOWN: usize = 5;

pub struct Triggers {
    store: Store,
    access: Arc<Access>,
    audit: Audit,
    mail: Arc<Mail>,
    runs: Arc<Runs>,
    sources: Arc<Sources>,
    floods: Floods,
    log: TriggerLog,
}

impl Triggers {
    pub(crate) fn new(runs: &Arc<Runs>, mail: &Arc<Mail>) -> Self {
        Self {
            store: runs.store.clone(),
            access: runs.access.clone(),
            audit: runs.audit.clone(),
            mail: mail.clone(),
            runs: runs.clone(),
            sources: runs.sources.clone(),
            floods: Floods::default(),
            log: TriggerLog::new(runs.store.clone()),
        }
    }

    /// Goes on for ever.
    pub(crate) async fn run(&self) {
        tokio::join!(self.keep_schedules(), self.log.keep_short());
    }

    pub async fn status(
        &self,
        author: &Author,
        workflow: &str,
        origin: &str,
    ) -> Result<TriggerStatus> {
        let watchers = self.store.watchers(workflow).await?;
        let reader = author.person().filter(|_| self.mail.is_set_up());
        Ok(TriggerStatus {
            mails_me: reader.map(|user| watchers.contains(&user.id)),
            hook_url: format!("{origin}/hooks/{}", in_a_path(workflow)),
            secret_made_at: self.store.hook_secret(workflow).await?.map(|(_, at)| at),
            log: self.log.latest(workflow).await?,
        })
    }

    pub async fn set_failure_mail(&self, author: &Author, wish: FailureMail) -> Result<()> {
        let user = author
            .person()
            .ok_or_else(|| Error::invalid("only somebody with an account can be mailed"))?;
        workflow_for(
            author,
            &self.sources.library_for(&wish.workflow),
            &wish.workflow,
        )?;
        Ok(self
            .store
            .set_watching(&wish.workflow, &user.id, wish.wanted)
            .await?)
    }

    /// The one before stops working at once.
    pub async fn make_secret(&self, author: &Author, workflow: &str) -> Result<HookSecret> {
        let has_webhook = |library: &baton_runtime::Library| {
            let program = workflow_for(author, library, workflow)?.document.program();
            Result::Ok(program.is_some_and(|program| program.webhook.is_some()))
        };
        if !has_webhook(&self.sources.library_for(workflow))?
            && !has_webhook(&self.sources.live(workflow).await?.library)?
        {
            let reason = format!("`{workflow}` has no webhook; add one, and save the file");
            return Err(Error::Invalid(reason));
        }
        let secret = credentials::new_secret().map_err(Error::internal)?;
        self.store.set_hook_secret(workflow, &secret, now()).await?;
        self.audit.record(author, "hook.secret", workflow, "").await;
        Ok(HookSecret { secret })
    }

    pub fn next_times(&self, _: &Author, cron: &str, time_zone: &str) -> Result<ScheduleTimes> {
        let due = DueTimes::new(cron, time_zone).map_err(Error::invalid)?;
        let (mut times, mut at) = (Vec::new(), now());
        while times.len() < TIMES_SHOWN {
            at = due.after(at).map_err(Error::invalid)?;
            let text = due.in_words(at);
            times.push(ScheduleTime { at, text });
        }
        Ok(ScheduleTimes { times })
    }
}
