//! Commits a run's events, and only then lets clients hear of them.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use baton_engine::{Event, Run};
use baton_runtime::{Journal, RunStatus};
use baton_store::{LogWriter, RunRecord, StoreError};

use crate::mail::Mail;
use crate::metrics::RunMeter;
use crate::notifications::{Change, LiveRun, Notifications};
use crate::view::Digest;

pub(super) struct StoreJournal {
    pub record: Arc<RunRecord>,
    pub writer: LogWriter,
    pub live: Arc<LiveRun>,
    pub notifications: Arc<Notifications>,
    pub mail: Arc<Mail>,
    pub meter: RunMeter,
    /// It has been given every committed event.
    pub digest: Digest,
    /// Why the last append failed. A driver passes on only the words.
    pub failure: Option<StoreError>,
}

impl StoreJournal {
    /// Commits what the writer has noted, with no event.
    pub async fn flush(&mut self, run: &Run) -> Result<(), StoreError> {
        self.commit(run, run.event_count(), &[]).await
    }

    async fn commit(
        &mut self,
        run: &Run,
        expected: u64,
        events: &[Event],
    ) -> Result<(), StoreError> {
        events.iter().for_each(|event| self.digest.add(event));
        if !events.is_empty()
            && let Some(summary) = self.digest.summary_at_rest(run, &self.record)
        {
            self.writer.note_summary(summary);
        }
        let opened = events.iter().flat_map(|event| &event.opened);
        let links = opened.filter_map(|pending| self.mail.of_question(&self.record, pending));
        self.writer.note_mail(links);
        if !events.is_empty() && run.status() == RunStatus::Failed {
            self.writer.note_mail(self.mail.of_failure(&self.record));
        }
        let start = Instant::now();
        let appended = self.writer.append(run, expected, events).await?;
        if !events.is_empty() {
            self.meter.committed(events, start.elapsed());
            self.live
                .committed(run.event_count(), events, appended.bytes);
        }
        if appended.has_handled_commands {
            self.live.announce_handled();
        }
        if appended.changes_lists {
            let change = Change::of_run_for(&self.record, self.digest.take_assignees());
            self.notifications.publish(change);
        }
        if appended.has_mail {
            self.mail.announce();
        }
        Ok(())
    }
}

#[async_trait]
impl Journal for StoreJournal {
    async fn append(&mut self, run: &Run, expected: u64, events: &[Event]) -> Result<(), String> {
        let committed = self.commit(run, expected, events).await;
        committed.map_err(|error| self.failure.insert(error).to_string())
    }
}
