//! Reading a run back from the database.

use std::sync::Arc;

use baton_engine::{Event, Plan, Run};
use baton_store::{OverridesRecord, RunRecord, Store};

use crate::access::Authorized;
use crate::error::{Error, Result};
use crate::sources::Plans;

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

    pub async fn load(&self, run: &Authorized<RunRecord>) -> Result<RunLog> {
        let start = self.store.run_start(&run.id).await?;
        Ok(RunLog {
            fresh: Run::new(self.plans.get(&start.bundle).await?, Arc::new(start.setup)),
            record: start.record,
            overrides: start.overrides,
            bundle: start.bundle,
            events: self.store.events(&run.id, 0).await?,
        })
    }
}

impl RunLog {
    /// The run after this many of its events.
    pub fn after(&self, count: usize) -> Result<Run> {
        let mut run = self.fresh.clone();
        let mut events = self.events.iter().take(count);
        events.try_for_each(|event| run.apply(event))?;
        Ok(run)
    }

    pub fn current(&self) -> Result<Run> {
        self.after(self.events.len())
    }

    /// The position of the event that started a step.
    pub fn start_of(&self, step: u32) -> Result<usize> {
        self.events
            .iter()
            .position(|event| event.start.is_some() && event.step == step)
            .ok_or_else(|| Error::not_found("step"))
    }
}
