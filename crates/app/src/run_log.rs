//! Reading a run back from the database.

use std::sync::Arc;

use baton_engine::{Event, Plan, Run};
use baton_store::{OverridesRecord, RunRecord, Store};

use crate::access::Authorized;
use crate::error::Result;
use crate::sources::Plans;
use crate::sync::off_thread;

#[derive(Clone)]
pub(crate) struct RunLogs {
    store: Store,
    plans: Arc<Plans>,
}

pub(crate) struct RunLog {
    pub record: RunRecord,
    pub overrides: OverridesRecord,
    /// The hash of its sources.
    pub bundle: String,
    /// The run before its first event.
    pub fresh: Run,
    pub events: Vec<Event>,
}

impl RunLogs {
    pub fn new(store: Store, plans: Arc<Plans>) -> Self {
        Self { store, plans }
    }

    pub async fn plan(&self, run: &Authorized<RunRecord>) -> Result<Arc<Plan>> {
        self.plans.get(&self.store.bundle_of(&run.id).await?).await
    }

    /// The run before its first event.
    pub async fn fresh(&self, run: &Authorized<RunRecord>) -> Result<Run> {
        let start = self.store.run_start(&run.id).await?;
        Ok(Run::new(
            self.plans.get(&start.bundle).await?,
            Arc::new(start.setup),
        ))
    }

    /// All of its events at once, for what must copy them. They are parsed off the async threads.
    pub async fn load(&self, run: &Authorized<RunRecord>) -> Result<RunLog> {
        let start = self.store.run_start(&run.id).await?;
        let mut events = Vec::new();
        loop {
            let page = self.store.event_page(&run.id, events.len() as u64).await?;
            let is_last = page.end >= page.total;
            events.extend(off_thread(move || page.parse()).await??);
            if is_last {
                break;
            }
        }
        Ok(RunLog {
            fresh: Run::new(self.plans.get(&start.bundle).await?, Arc::new(start.setup)),
            record: start.record,
            overrides: start.overrides,
            bundle: start.bundle,
            events,
        })
    }
}
