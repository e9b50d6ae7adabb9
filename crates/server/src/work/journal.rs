//! A stored run's driver, which commits events and only then lets clients hear of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use baton_api::{RunInfo, Steering};
use baton_engine::{Event, Run};
use baton_runtime::{Driver, Journal, StandIn};
use baton_store::{Lease, StoreError};

use crate::app::App;
use crate::error::ApiResult;
use crate::feed::{Change, RunFeed};
use crate::metrics::RunMeter;
use crate::replay::Stored;

const STAND_IN: StandIn = StandIn {
    pace: Duration::from_millis(25),
};

pub(super) struct Publisher {
    app: Arc<App>,
    id: String,
    lease: Option<Lease>,
    feed: Arc<RunFeed>,
    meter: RunMeter,
    /// Whether a commit failed only because somebody else had written first.
    pub was_overtaken: bool,
}

/// A run as it stands in the database.
pub(crate) struct Committed {
    pub info: RunInfo,
    pub steering: Steering,
    pub run: Run,
}

pub(super) async fn load(
    app: &Arc<App>,
    id: &str,
    lease: Option<Lease>,
) -> ApiResult<Driver<Publisher>> {
    let stored = Stored::load(app, id).await?;
    let committed = Committed {
        run: stored.current()?,
        info: stored.info,
        steering: stored.steering,
    };
    Ok(driver(app, committed, lease))
}

pub(super) fn driver(
    app: &Arc<App>,
    Committed {
        info,
        steering,
        run,
    }: Committed,
    lease: Option<Lease>,
) -> Driver<Publisher> {
    tracing::Span::current().record("workflow", &info.workflow);
    let stand_in = info.offline.then_some(STAND_IN);
    let feed = app.feeds.of_run(&info.id);
    let journal = Publisher {
        app: app.clone(),
        id: info.id.clone(),
        lease,
        feed: feed.clone(),
        meter: RunMeter::default(),
        was_overtaken: false,
    };
    let mut driver = Driver::new(run, Arc::new(app.connections.services(stand_in)), journal);
    driver.trace_as(&info.id);
    driver.steering = steering;
    driver.on_draft = Arc::new(move |piece| feed.add_draft(piece));
    driver
}

/// It lasts until the run ends or waits. [`driver`] fills in the workflow.
pub(super) fn span(id: &str) -> tracing::Span {
    tracing::info_span!(parent: None, "run", run = id, workflow = tracing::field::Empty)
}

#[async_trait]
impl Journal for Publisher {
    async fn append(&mut self, run: &Run, expected: u64, events: &[Event]) -> Result<(), String> {
        let (app, lease, start) = (&self.app, self.lease.as_ref(), Instant::now());
        let appended = app
            .store
            .append(&self.id, lease, run, expected, events)
            .await;
        self.was_overtaken = matches!(appended, Err(StoreError::Conflict));
        appended.map_err(|error| error.to_string())?;
        self.meter.committed(&app.metrics, events, start.elapsed());
        self.feed.committed(run.event_count(), events);
        app.feeds.tell(Change::History);
        Ok(())
    }
}
