//! Loading and driving one run, whichever queue it came from.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use baton_api::ModelOverrides;
use baton_engine::Run;
use baton_runtime::{Activity, DriveError, Driver};
use baton_store::{Lease, LogWriter, OverridesRecord, RunId, RunRecord, RunStart, Store};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::journal::StoreJournal;
use crate::error::{Error, Result};
use crate::mail::Mail;
use crate::metrics::{Metrics, RunMeter};
use crate::notifications::Notifications;
use crate::services::RunServices;
use crate::sources::Plans;
use crate::uploads::{RunFiles, Uploads};
use crate::view::Digest;

pub(super) type RunDriver = Box<Driver<StoreJournal>>;

pub(crate) struct Drivers {
    pub store: Store,
    pub plans: Arc<Plans>,
    pub services: Arc<RunServices>,
    pub notifications: Arc<Notifications>,
    pub mail: Arc<Mail>,
    pub metrics: Arc<Metrics>,
    pub shutdown: Shutdown,
}

pub(crate) struct Shutdown {
    pub stopping: CancellationToken,
    /// How long calls in flight then get to finish.
    pub grace: Duration,
}

impl Shutdown {
    pub async fn grace_is_over(&self) {
        self.stopping.cancelled().await;
        tokio::time::sleep(self.grace).await;
    }
}

/// Why a run is no longer driven.
pub(super) enum Left {
    /// It has ended, it waits for an answer, or the server is stopping.
    AtRest,
    /// It waits for a time.
    Parked,
}

impl Drivers {
    pub(super) fn driver(
        &self,
        record: Arc<RunRecord>,
        overrides: OverridesRecord,
        (run, mut digest): (Run, Digest),
        writer: LogWriter,
    ) -> RunDriver {
        // They were told of the events so far when those were stored.
        digest.take_assignees();
        let live = self.notifications.of_run(&record.id);
        let journal = StoreJournal {
            record: record.clone(),
            writer,
            live: live.clone(),
            notifications: self.notifications.clone(),
            mail: self.mail.clone(),
            meter: RunMeter::new(self.metrics.clone(), &record),
            digest,
            failure: None,
        };
        let mut driver = Driver::new(run, self.services.get(record.offline), journal);
        driver.trace_as(record.id.as_str());
        driver.files = Arc::new(RunFiles {
            uploads: Uploads {
                store: self.store.clone(),
            },
            run: record.id.clone(),
        });
        driver.overrides = ModelOverrides {
            model: overrides.model,
            reasoning_effort: overrides.reasoning_effort,
            verbosity: overrides.verbosity,
            structured: overrides.structured,
        };
        driver.on_reply_piece = Arc::new(move |piece| live.add_draft(piece));
        Box::new(driver)
    }

    /// Rebuilds the run from its log.
    pub(super) async fn load(&self, start: RunStart, lease: Option<Lease>) -> Result<RunDriver> {
        let mut writer = self.store.log_writer(&start);
        writer.lease = lease;
        let mut run = Run::new(self.plans.get(&start.bundle).await?, Arc::new(start.setup));
        let (mut unsent, mut digest) = (HashSet::new(), Digest::default());
        // A page at a time, so that a long log is never held whole and other tasks get their turn.
        loop {
            let page = self
                .store
                .event_page(&start.record.id, run.event_count())
                .await?;
            for event in page.parse()? {
                if start
                    .unsent_after
                    .is_some_and(|last| run.event_count() >= last)
                {
                    unsent.extend(event.opened.iter().map(|pending| pending.key));
                }
                run.apply(&event)?;
                digest.add(&event);
            }
            if page.end >= page.total {
                break;
            }
        }
        let record = Arc::new(start.record);
        let mut driver = self.driver(record, start.overrides, (run, digest), writer);
        driver.take_as_unsent(|key| unsent.contains(&key));
        Ok(driver)
    }

    /// The caller has the run's lock or, in a cluster, its lease. It may have its driver too.
    pub(super) async fn drive(
        &self,
        id: &RunId,
        lease: Option<Lease>,
        known: Option<RunDriver>,
    ) -> Result<Left> {
        let span = tracing::info_span!(parent: None, "run", run = id.as_str(), workflow = tracing::field::Empty);
        // First, so that a command is either seen in the row or announced here.
        let live = self.notifications.of_run(id);
        let (mut driver, has_commands) = match known {
            Some(driver) => (driver, false),
            None => {
                let start = self.store.run_start(id).await?;
                let has_commands = start.has_open_commands;
                (self.load(start, lease).await?, has_commands)
            }
        };
        let record = driver.journal().record.clone();
        span.record("workflow", &record.workflow);
        let _driven = live.take_up(record, driver.run().event_count());
        let driving = self.drive_until_at_rest(&mut driver, has_commands);
        driving.instrument(span).await
    }

    async fn drive_until_at_rest(
        &self,
        driver: &mut RunDriver,
        mut has_commands: bool,
    ) -> Result<Left> {
        let live = driver.journal().live.clone();
        let mut grace_is_over = pin!(self.shutdown.grace_is_over());
        let mut has_unsent_calls = driver.has_unsent_side_effects();
        loop {
            let is_stopping = self.shutdown.stopping.is_cancelled();
            set_starts_calls(driver, !is_stopping);
            if std::mem::take(&mut has_commands) {
                handle_commands(driver).await?;
            }
            if std::mem::take(&mut has_unsent_calls) {
                // The log must stop saying that they are unsent before they are sent.
                let (run, journal) = driver.run_and_journal();
                journal.flush(run).await?;
            }
            let advanced = driver.advance().await;
            let activity = advanced.map_err(|error| fault(driver, error))?;
            match activity {
                Activity::AtRest => return Ok(Left::AtRest),
                Activity::Sleeping { until } => {
                    let (run, journal) = driver.run_and_journal();
                    journal.writer.park(run, until).await?;
                    return Ok(Left::Parked);
                }
                _ if is_stopping && !driver.has_calls_in_flight() => return Ok(Left::AtRest),
                Activity::Stepping | Activity::Calling => {}
            }
            tokio::select! {
                biased;
                () = &mut grace_is_over => return Ok(Left::AtRest),
                () = live.command_announced() => has_commands = true,
                waited = driver.wait(activity) => waited?,
            }
        }
    }
}

/// The driver and the log must agree on this, or a call would be lost or made twice.
pub(super) fn set_starts_calls(driver: &mut RunDriver, starts_calls: bool) {
    driver.starts_calls = starts_calls;
    driver.run_and_journal().1.writer.starts_calls = starts_calls;
}

/// One commit holds both the commands' events and the record that they were handled.
pub(super) async fn handle_commands(driver: &mut RunDriver) -> Result<()> {
    for command in driver.journal().writer.open_commands().await? {
        let refusal = match driver.handle(command) {
            Ok(()) => None,
            Err(DriveError::Refused(refusal)) => Some(refusal),
            Err(error) => return Err(error.into()),
        };
        driver.run_and_journal().1.writer.note_handled(refusal);
    }
    let committed = driver.commit().await;
    committed.map_err(|error| fault(driver, error))?;
    let (run, journal) = driver.run_and_journal();
    if journal.writer.has_unrecorded_commands() {
        journal.flush(run).await?;
    }
    Ok(())
}

fn fault(driver: &mut RunDriver, error: DriveError) -> Error {
    let failure = driver.run_and_journal().1.failure.take();
    failure.map_or_else(|| error.into(), Error::from)
}
