//! The record of what became of each due time and each delivery.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use baton_api::TriggerEntry;
use baton_store::{Store, TriggerOutcome, TriggerRecord};

use crate::error::{Error, Result};
use crate::sync::locked;

const BETWEEN_TRIMS: Duration = Duration::from_secs(10);
const LONGEST_REASON: usize = 500;

pub(super) struct TriggerLog {
    store: Store,
    /// The workflows whose logs have grown since they were last trimmed.
    grown: Mutex<HashSet<String>>,
}

/// An error may quote whatever was delivered.
pub(super) fn reason_of(error: &Error) -> String {
    error.to_string().chars().take(LONGEST_REASON).collect()
}

impl TriggerLog {
    pub fn new(store: Store) -> Self {
        let grown = Mutex::default();
        Self { store, grown }
    }

    /// A failure is logged, and changes no answer to a sender.
    pub async fn add(&self, entry: TriggerRecord) {
        self.note_growth(&entry.workflow);
        let _ = (self.store.add_to_trigger_log(&entry).await).map_err(Error::from);
    }

    /// For an entry that was stored with its run, or with its schedule's next time.
    pub fn note_growth(&self, workflow: &str) {
        locked(&self.grown).insert(workflow.to_owned());
    }

    pub async fn latest(&self, workflow: &str) -> Result<Vec<TriggerEntry>> {
        let shown = |(entry, has_failed): (TriggerRecord, bool)| TriggerEntry {
            has_failed,
            at: entry.at,
            schedule: entry.schedule,
            outcome: match entry.outcome {
                TriggerOutcome::Started => baton_api::TriggerOutcome::Started,
                TriggerOutcome::Repeated => baton_api::TriggerOutcome::Repeated,
                TriggerOutcome::Skipped => baton_api::TriggerOutcome::Skipped,
                TriggerOutcome::Refused | TriggerOutcome::TurnedAway => {
                    baton_api::TriggerOutcome::Refused
                }
            },
            reason: entry.reason,
            run: entry.run.map(|id| id.to_string()),
        };
        let entries = self.store.trigger_log(workflow).await?;
        Ok(entries.into_iter().map(shown).collect())
    }

    /// Goes on for ever. It is apart from the writes, so that no delivery waits for another's lock.
    pub async fn keep_short(&self) {
        loop {
            tokio::time::sleep(BETWEEN_TRIMS).await;
            let grown = std::mem::take(&mut *locked(&self.grown));
            for workflow in grown {
                let _ = (self.store.trim_trigger_log(&workflow).await).map_err(Error::from);
            }
        }
    }
}
