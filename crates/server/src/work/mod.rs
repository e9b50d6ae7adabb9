//! Sees that every run that can move is driven, by one server alone or by one of many replicas.

mod alone;
mod bus;
mod journal;
mod replica;

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use baton_runtime::{Order, now};
use baton_store::{Store, StoreError};

use crate::app::{App, locked};
use crate::error::{ApiError, ApiResult};
use crate::feed::{Change, Relay};
use alone::Supervisor;
pub(crate) use journal::Committed;
use replica::Replica;

/// Chats have places of their own, so that jobs never hold them up.
const CHATS_AT_ONCE: usize = 1000;
const TICK: Duration = Duration::from_millis(500);
const BETWEEN_CLEANINGS: Duration = Duration::from_secs(3600);

pub(crate) enum Work {
    Alone(Arc<Supervisor>),
    Shared(Arc<Replica>),
}

impl Work {
    pub fn new(store: &Store, max_jobs: usize) -> (Self, Relay) {
        if store.cluster().is_none() {
            let supervisor = Arc::new(Supervisor::new(max_jobs));
            return (Self::Alone(supervisor), Relay::default());
        }
        let (relay, outgoing) = Relay::open();
        (Self::Shared(Arc::new(Replica::new(outgoing))), relay)
    }
}

/// Takes up the runs that were under way. Replicas find theirs in the queue, and start to listen.
pub(crate) async fn recover(app: &Arc<App>) -> Result<(), StoreError> {
    match &app.work {
        Work::Alone(supervisor) => supervisor.wake_all(app, app.store.active_runs().await?),
        Work::Shared(replica) => {
            if let Some(cluster) = app.store.cluster() {
                *locked(&replica.first_listener) = Some(cluster.listen().await?);
            }
        }
    }
    Ok(())
}

/// Sets a run going that has just been stored. In a cluster, storing it has queued it.
pub(crate) fn begin(app: &Arc<App>, run: Committed) {
    if let Work::Alone(supervisor) = &app.work {
        supervisor.begin(app, run);
    }
}

/// Returns once the order has been committed, or refused.
pub(crate) async fn order(app: &Arc<App>, id: &str, order: Order) -> ApiResult<()> {
    let summary = app.store.run_summary(id).await?;
    let summary = summary.ok_or_else(|| ApiError::not_found("run"))?;
    if summary.status.is_finished() {
        let status = summary.status.as_str();
        return Err(ApiError::conflict(format!(
            "the run is over: it is {status}"
        )));
    }
    match &app.work {
        Work::Alone(supervisor) => supervisor.order(app, &summary.info, order).await,
        Work::Shared(replica) => replica.order(app, id, order).await,
    }
}

fn out_of_reach() -> ApiError {
    let reason = "the run cannot be reached just now; try again";
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, reason)
}

/// Everything that goes on between requests, until the server stops.
pub(crate) async fn carry_on(app: &Arc<App>) {
    let chores = async {
        tokio::join!(notice_changed_files(app), delete_old_jobs(app));
    };
    let runs = async {
        match &app.work {
            Work::Alone(supervisor) => {
                let waking = supervisor.wake_the_overdue(app);
                app.stopping.run_until_cancelled(waking).await;
            }
            Work::Shared(replica) => replica.work(app).await,
        }
    };
    tokio::join!(app.stopping.run_until_cancelled(chores), runs);
}

async fn notice_changed_files(app: &App) {
    loop {
        if app.feeds.library.receiver_count() > 0 {
            app.library();
        }
        tokio::time::sleep(TICK).await;
    }
}

async fn delete_old_jobs(app: &App) {
    while let Some(retention) = app.config.retention {
        let oldest = now().saturating_sub(retention.as_millis().try_into().unwrap_or(i64::MAX));
        match app.store.delete_jobs_before(oldest).await {
            Ok(()) => app.feeds.tell(Change::History),
            Err(error) => tracing::error!("{error}"),
        }
        tokio::time::sleep(BETWEEN_CLEANINGS).await;
    }
}
