//! Starts a run at each due time. Every replica tries, and the database lets one through.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use baton_engine::TriggerKind;
use baton_lang::Schedule;
use baton_lang::limits::SCHEDULE_ID_BYTES;
use baton_runtime::{DueTimes, Entry, Library, now};
use baton_store::{Claims, DueTime, ScheduleRecord, TriggerOutcome, TriggerRecord};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::Triggers;
use super::log::reason_of;
use crate::error::{Error, Result};
use crate::identity::{Actor, Who};
use crate::runs::{Input, Source, StartRun, Started, Trigger};
use crate::sources::LiveLibrary;

/// So soon are a changed file and a changed clock noticed.
const LONGEST_SLEEP_MS: i64 = 250;
const BETWEEN_LOOKS_MS: i64 = 5_000;
const PAUSE_AFTER_A_FAULT_MS: i64 = 1_000;
/// A time that is older has been missed, as by a laptop that slept.
const LATEST_START_MS: i64 = 60_000;
/// Another replica may be just about to start a time that came before this one was up.
const HEAD_START_MS: i64 = 1_000;
const STARTS_AT_ONCE: usize = 32;

/// The row for a schedule that is new, unless it is off or has a mistake.
fn first_record(workflow: &str, schedule: &Schedule) -> Option<ScheduleRecord> {
    let times = DueTimes::new(&schedule.cron, schedule.zone()).ok();
    Some(ScheduleRecord {
        workflow: workflow.to_owned(),
        id: schedule.id.clone(),
        cron: schedule.cron.clone(),
        time_zone: schedule.zone().to_owned(),
        due_at: times.filter(|_| !schedule.disabled)?.after(now()).ok()?,
        last_run: None,
    })
}

fn schedules(entry: &Entry) -> &[Schedule] {
    entry.document.program().map_or(&[], |own| &own.schedules)
}

impl Triggers {
    /// Goes on for ever. A fault has been logged, and what it hit is tried again.
    pub(super) async fn keep_schedules(&self) {
        let up_since = now() - HEAD_START_MS;
        let (mut enrolled, mut releases, mut next_look) = (None::<LiveLibrary>, 0, 0);
        loop {
            let (folder, changes) = (self.sources.as_last_seen(), self.sources.release_changes());
            let is_new =
                (enrolled.as_ref()).is_none_or(|known| !Arc::ptr_eq(&known.folder, &folder));
            if is_new || changes != releases {
                match self.enrol(folder, enrolled.as_ref()).await {
                    Ok(library) => (enrolled, releases) = (Some(library), changes),
                    Err(_) => {
                        tokio::time::sleep(Duration::from_millis(PAUSE_AFTER_A_FAULT_MS as u64))
                            .await
                    }
                }
                next_look = 0;
            }
            // It is further off than it can be if the clock has been set back.
            if !(1..=BETWEEN_LOOKS_MS).contains(&(next_look - now())) {
                next_look = match self.start_the_due(up_since).await {
                    Ok(next) => next.unwrap_or(i64::MAX).min(now() + BETWEEN_LOOKS_MS),
                    Err(_) => now() + PAUSE_AFTER_A_FAULT_MS,
                };
            }
            let sleep = (next_look - now()).clamp(1, LONGEST_SLEEP_MS);
            tokio::time::sleep(Duration::from_millis(sleep as u64)).await;
        }
    }

    /// It only adds. A row goes when its time comes and its file no longer wants it.
    async fn enrol(
        &self,
        folder: Arc<Library>,
        known: Option<&LiveLibrary>,
    ) -> Result<LiveLibrary> {
        let (library, mut outcome) = (self.sources.live_library(folder).await?, Ok(()));
        for (entry, ..) in library
            .entries()
            .filter(|(own, ..)| !schedules(own).is_empty())
        {
            let id = &entry.document.id;
            let before = known.and_then(|known| known.entry(id));
            if before.is_some_and(|(before, ..)| Arc::ptr_eq(&before.document, &entry.document)) {
                continue;
            }
            // A file with a mistake may repeat an id, or have one that no index takes.
            let mut ids = HashSet::new();
            let records = (schedules(entry).iter())
                .filter(|own| own.id.len() <= SCHEDULE_ID_BYTES && ids.insert(&own.id))
                .filter_map(|own| first_record(id, own));
            let stored = self.store.put_schedules(&Vec::from_iter(records)).await;
            match stored.map_err(Error::from) {
                Err(Error::Unavailable) => return Err(Error::Unavailable),
                stored => outcome = outcome.and(stored),
            }
        }
        outcome.map(|()| library)
    }

    /// Gives the time of the next look.
    async fn start_the_due(&self, up_since: i64) -> Result<Option<i64>> {
        let due = stream::iter(self.store.due_schedules(now()).await?);
        let handled = due.map(|schedule| self.handle_if_there(schedule, up_since));
        let handled: Vec<_> = handled.buffer_unordered(STARTS_AT_ONCE).collect().await;
        match handled
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .contains(&false)
        {
            true => Ok(Some(now() + LONGEST_SLEEP_MS)),
            false => Ok(self.store.next_due_time().await?),
        }
    }

    /// A file may be away for a moment, as in a checkout, or be only on newer replicas. Its time
    /// is then left as it is for a while, and this gives false.
    async fn handle_if_there(&self, stored: ScheduleRecord, up_since: i64) -> Result<bool> {
        let library = self.sources.live(&stored.workflow).await?.library;
        let is_there =
            |entry: &&Entry| !entry.document.parsed || !entry.document.source.trim().is_empty();
        match library.entry(&stored.workflow).filter(is_there) {
            Some(entry) => self.handle(stored, entry, up_since).await?,
            None if now() < stored.due_at.max(up_since) + LATEST_START_MS => return Ok(false),
            None if self.store.delete_schedule(&stored).await? => {
                let reason = "its file was empty, or not in the agents folder";
                self.log
                    .add(not_started(
                        &stored,
                        stored.due_at,
                        TriggerOutcome::Skipped,
                        reason,
                    ))
                    .await;
            }
            None => {}
        }
        Ok(true)
    }

    async fn handle(&self, stored: ScheduleRecord, entry: &Entry, up_since: i64) -> Result<()> {
        let written = schedules(entry).iter().find(|own| own.id == stored.id);
        // A file that cannot be read may still want it, and its start is refused for the mistake.
        let is_unread = (entry.document.program()).is_some_and(|own| own.actions.is_empty());
        let is_wanted = written.map_or(is_unread, |own| !own.disabled);
        let times = DueTimes::new(&stored.cron, &stored.time_zone)
            .ok()
            .filter(|_| is_wanted);
        let is_changed =
            |new: &ScheduleRecord| new.cron != stored.cron || new.time_zone != stored.time_zone;
        if let Some(new) = written
            .and_then(|own| first_record(&stored.workflow, own))
            .filter(is_changed)
        {
            return Ok(self.store.put_schedules(&[new]).await?);
        }
        let time = now();
        let is_missed = |at: i64| at < up_since.max(time - LATEST_START_MS);
        let due = times.and_then(|times| {
            let latest = is_missed(stored.due_at).then(|| times.latest(time));
            let at = latest.flatten().unwrap_or(0).max(stored.due_at);
            let (next, schedule) = (times.after(at).ok()?, stored.clone());
            Some(DueTime { schedule, at, next })
        });
        let Some(due) = due else {
            return Ok(self.store.delete_schedule(&stored).await.map(drop)?);
        };
        let catches_up = written.is_none_or(|own| own.catches_up);
        let is_dealt_with = if is_missed(due.at) && !catches_up {
            let reason = "no server was running at that time, and `catchUp` is off";
            self.pass(&due, TriggerOutcome::Skipped, reason).await?
        } else if !written.is_some_and(|own| own.may_overlap) && self.is_busy(&stored).await? {
            let reason = "the run before it had not finished";
            self.pass(&due, TriggerOutcome::Skipped, reason).await?
        } else {
            self.start_scheduled(&due, written).await?
        };
        self.log.note_growth(&stored.workflow);
        if is_dealt_with && due.at > stored.due_at {
            let reason = "no server was running; of the times that are missed, only the latest is made up for";
            (self.log)
                .add(not_started(
                    &stored,
                    stored.due_at,
                    TriggerOutcome::Skipped,
                    reason,
                ))
                .await;
        }
        Ok(())
    }

    async fn is_busy(&self, schedule: &ScheduleRecord) -> Result<bool> {
        let Some(run) = &schedule.last_run else {
            return Ok(false);
        };
        let status = self.store.run_status(run).await?;
        Ok(status.is_some_and(|status| !status.is_finished()))
    }

    /// Both this and the next give whether this replica was the one to deal with the time.
    async fn pass(&self, due: &DueTime, outcome: TriggerOutcome, reason: &str) -> Result<bool> {
        let entry = not_started(&due.schedule, due.at, outcome, reason);
        Ok(self.store.pass_due_time(due, Some(&entry)).await?)
    }

    async fn start_scheduled(&self, due: &DueTime, written: Option<&Schedule>) -> Result<bool> {
        let ScheduleRecord {
            workflow,
            id,
            time_zone,
            ..
        } = &due.schedule;
        let actor = Actor::from(Who::Trigger {
            workflow: workflow.clone(),
            name: format!("Schedule ({id})"),
        });
        let request = StartRun::Fresh {
            source: Source::Workflow(workflow.clone()),
            trigger: Trigger::Unattended(baton_engine::Trigger {
                id: Some(id.clone()),
                scheduled_at: jiff::Timestamp::from_millisecond(due.at).ok(),
                ..baton_engine::Trigger::of_kind(TriggerKind::Schedule)
            }),
            input: Input {
                message: written.map(|own| own.message.clone()).unwrap_or_default(),
                inputs: written
                    .into_iter()
                    .flat_map(|own| own.inputs.clone())
                    .collect(),
                time_zone: Some(time_zone.clone()),
                ..Input::default()
            },
            debug: None,
        };
        // The key holds even if a clock that was set back brings the same time round again.
        let claims = Claims {
            keys: vec![json!(["schedule", workflow, id, due.at]).to_string()],
            due_time: Some(due.clone()),
        };
        match self.runs.start_once(&actor, request, claims).await {
            Ok(Started::Now(_)) => Ok(true),
            Ok(Started::Earlier(_)) => {
                Ok(self.store.pass_due_time(due, None).await.map(|_| false)?)
            }
            // Another replica has skipped or refused it.
            Err(Error::Conflict(_)) => Ok(false),
            Err(fault @ (Error::Unavailable | Error::Internal(_))) => Err(fault),
            Err(refusal) => {
                let library = self.sources.as_last_seen();
                let name = library
                    .entry(workflow)
                    .map_or(workflow, |own| &own.document.name);
                // First, so that a crash between the two cannot lose the mail.
                self.mail.tell_of_refusal(workflow, name).await?;
                self.pass(due, TriggerOutcome::Refused, &reason_of(&refusal))
                    .await
            }
        }
    }
}

fn not_started(
    schedule: &ScheduleRecord,
    at: i64,
    outcome: TriggerOutcome,
    reason: &str,
) -> TriggerRecord {
    TriggerRecord {
        workflow: schedule.workflow.clone(),
        schedule: Some(schedule.id.clone()),
        at,
        outcome,
        reason: Some(reason.to_owned()),
        run: None,
    }
}
