//! One step's log, made by replaying the run.

use baton_api::{LogBody, LogEntry, StepLog};
use baton_engine::{Event, Run, Transition};
use baton_store::RunRecord;

use super::View;
use super::entries::{MOST_ENTRIES, apply_and_log};
use super::fold::{Fold, Pass};
use super::mask::Mask;
use super::replay::Replay;
use super::updates::is_of_a_step;
use crate::access::Authorized;
use crate::error::{Error, Result};

impl View {
    pub async fn step_log(&self, run: &Authorized<RunRecord>, step: u32) -> Result<StepLog> {
        let fresh = self.logs.fresh(run.to_inspect()?).await?;
        let secrets = |mut replay: Replay| Ok((replay.mask(), replay.run.event_count()));
        let (mask, end) = Pass::new(&self.store, run)
            .fold(Replay::new(fresh.clone()), secrets)
            .await?;
        let fold = OneStep {
            run: fresh,
            mask,
            step,
            log: None,
            has_ended: false,
        };
        let finish = |fold: OneStep| fold.log.ok_or_else(|| Error::not_found("step"));
        Pass::new(&self.store, run)
            .up_to(end)
            .fold(fold, finish)
            .await
    }
}

struct OneStep {
    run: Run,
    mask: Mask,
    step: u32,
    /// Absent until the step has started.
    log: Option<StepLog>,
    has_ended: bool,
}

impl Fold for OneStep {
    fn add(&mut self, event: &Event) -> Result<()> {
        if event.step != self.step || !is_of_a_step(event) {
            return Ok(self.run.apply(event)?);
        }
        self.has_ended = matches!(event.then, Transition::Finish { .. });
        let new = apply_and_log(&self.mask, &mut self.run, event, None)?;
        let log = self.log.get_or_insert_with(|| StepLog {
            entries: Vec::new(),
            changes: Vec::new(),
        });
        let room = MOST_ENTRIES.saturating_sub(log.changes.len());
        log.changes.extend(new.changes.into_iter().take(room));
        for entry in new.entries {
            match log.entries.len() {
                ..MOST_ENTRIES => log.entries.push(entry),
                MOST_ENTRIES => log.entries.push(LogEntry {
                    at: event.at,
                    title: "Cut".to_owned(),
                    body: LogBody::Text {
                        text: "[cut: later entries are left out]".to_owned(),
                    },
                }),
                _ => {}
            }
        }
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.has_ended
    }
}
