//! Reading a run back from the database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use baton_api::{RunInfo, Steering};
use baton_engine::{Event, Plan, Run};

use crate::app::{App, locked};
use crate::error::{ApiError, ApiResult};

const PLANS_KEPT: usize = 64;

/// Compiled sources, by the hash of their bundle.
#[derive(Default)]
pub(crate) struct Plans(Mutex<HashMap<String, Arc<Plan>>>);

pub(crate) struct Stored {
    pub info: RunInfo,
    pub steering: Steering,
    pub bundle: String,
    /// The run before its first event.
    pub fresh: Run,
    pub events: Vec<Event>,
}

impl Stored {
    pub async fn load(app: &App, id: &str) -> ApiResult<Self> {
        let start = app
            .store
            .run_start(id)
            .await?
            .ok_or_else(|| ApiError::not_found("run"))?;
        let fresh = Run::new(plan(app, &start.bundle).await?, Arc::new(start.setup));
        Ok(Self {
            info: start.info,
            steering: start.steering,
            bundle: start.bundle,
            fresh,
            events: app.store.events(id, 0).await?,
        })
    }

    /// The run after this many of its events.
    pub fn after(&self, count: usize) -> ApiResult<Run> {
        let mut run = self.fresh.clone();
        self.events
            .iter()
            .take(count)
            .try_for_each(|event| run.apply(event))?;
        Ok(run)
    }

    pub fn current(&self) -> ApiResult<Run> {
        self.after(self.events.len())
    }

    /// The position of the event that started a step.
    pub fn start_of(&self, step: u32) -> ApiResult<usize> {
        self.events
            .iter()
            .position(|event| event.start.is_some() && event.step == step)
            .ok_or_else(|| ApiError::not_found("step"))
    }
}

async fn plan(app: &App, hash: &str) -> ApiResult<Arc<Plan>> {
    if let Some(plan) = locked(&app.plans.0).get(hash) {
        return Ok(plan.clone());
    }
    let plan = Arc::new(
        app.store
            .bundle(hash)
            .await?
            .plan()
            .ok_or_else(|| ApiError::internal("the run's stored source is not a workflow"))?,
    );
    let mut plans = locked(&app.plans.0);
    if plans.len() >= PLANS_KEPT {
        plans.clear();
    }
    plans.insert(hash.to_owned(), plan.clone());
    Ok(plan)
}
