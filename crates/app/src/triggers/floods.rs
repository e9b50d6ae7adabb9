//! Limits on senders, kept by each replica. A stranger's flood never holds up a proven sender.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use baton_store::Store;

use crate::error::{Error, Result};
use crate::sync::locked;

/// Refusals of strangers are explained and recorded at this pace, after a burst.
const BETWEEN_REFUSALS: Duration = Duration::from_secs(1);
const BURST_OF_REFUSALS: u32 = 60;
const LONGEST_BACKLOG: u64 = 10_000;
const BETWEEN_COUNTS: Duration = Duration::from_millis(200);
const SECONDS_FOR_A_BACKLOG: u64 = 30;

#[derive(Default)]
pub(super) struct Floods {
    /// By workflow, the time by which its refusals so far are paid for.
    refusals: Mutex<HashMap<String, Instant>>,
    /// By workflow, when to count its queued runs again, and whether they were too many.
    backlogs: Mutex<HashMap<String, (Instant, bool)>>,
}

impl Floods {
    /// `workflow` must have a secret, or be empty, so that strangers cannot add to the map.
    pub fn count_refusal(&self, workflow: &str) -> Result<()> {
        let (mut refusals, now) = (locked(&self.refusals), Instant::now());
        let paid = refusals.entry(workflow.to_owned()).or_insert(now);
        if paid.saturating_duration_since(now) >= BETWEEN_REFUSALS * BURST_OF_REFUSALS {
            return Err(Error::Flooded {
                reason: "too many deliveries have been refused",
                seconds: BETWEEN_REFUSALS.as_secs(),
            });
        }
        *paid = now.max(*paid) + BETWEEN_REFUSALS;
        Ok(())
    }

    pub async fn check_backlog(&self, store: &Store, workflow: &str) -> Result<()> {
        let (is_stale, mut is_full) = {
            let (mut backlogs, now) = (locked(&self.backlogs), Instant::now());
            let (next_count, is_full) = backlogs.entry(workflow.to_owned()).or_insert((now, false));
            let is_stale = now >= *next_count;
            if is_stale {
                *next_count = now + BETWEEN_COUNTS;
            }
            (is_stale, *is_full)
        };
        if is_stale {
            is_full = store.count_queued(workflow, LONGEST_BACKLOG).await? == LONGEST_BACKLOG;
            if let Some((_, known)) = locked(&self.backlogs).get_mut(workflow) {
                *known = is_full;
            }
        }
        match is_full {
            true => Err(Error::Flooded {
                reason: "10,000 runs of this workflow are waiting for their turn",
                seconds: SECONDS_FOR_A_BACKLOG,
            }),
            false => Ok(()),
        }
    }
}
