//! Takes runs from graphile_worker's queue, which also notices replicas that have died.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use graphile_worker::{
    IntoTaskHandlerResult, LocalQueueConfig, TaskHandler, WorkerContext, WorkerOptions,
};
use serde::{Deserialize, Serialize};

use crate::{Cluster, Lane, Lease, Result, RunId, StoreError};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// A replica that has been silent for this long loses its runs.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
/// New jobs are announced at once. Polling finds those that have come due.
const POLL: Duration = Duration::from_millis(500);
/// Jobs are fetched a few at a time, and given back soon if no place comes free.
const FETCHED_AT_ONCE: usize = 8;
const LONGEST_HOARDING: Duration = Duration::from_secs(2);
const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(2);

/// Drives a run, and says whether that went well. If not, it is tried again after a pause.
type Drive = dyn Fn(Lease) -> BoxFuture<'static, bool> + Send + Sync;

#[derive(Clone)]
struct Driving(Arc<Drive>);

impl std::fmt::Debug for Driving {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Driving")
    }
}

#[derive(Serialize, Deserialize)]
struct Job<const IS_CHAT: bool> {
    run: RunId,
}

impl<const IS_CHAT: bool> TaskHandler for Job<IS_CHAT> {
    const IDENTIFIER: &'static str = if IS_CHAT { "chat" } else { "job" };

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        run_task(self.run, context).await
    }
}

/// Success deletes the job whoever has it by then, so it is reported only once the run has no more
/// need of this job. After a failure, the job is tried again.
async fn run_task(run: RunId, context: WorkerContext) -> Result<()> {
    let cluster = Cluster {
        pool: context.pg_pool().clone(),
    };
    let (job, worker) = (*context.job().id(), context.worker_id());
    let Driving(drive) = context
        .get_ext()
        .ok_or_else(|| failed("the worker has no driver"))?;
    if let Some(lease) = cluster.claim(&run, job, worker).await? {
        let pause = match drive(lease.clone()).await {
            true => Duration::ZERO,
            false => PAUSE_AFTER_A_FAULT,
        };
        if cluster.release(&lease, pause).await? {
            return Ok(());
        }
    }
    loop {
        match cluster.has_job(&run, job, worker).await? {
            None => return Ok(()),
            Some(false) => return Err(StoreError::Conflict),
            // This worker lost the job and has taken it again. A failure would take it from the
            // task that has it now, and put it off.
            Some(true) => tokio::time::sleep(POLL).await,
        }
    }
}

impl Cluster {
    /// Calls `drive` for runs that can move, with at most `places` at once, until `stop` is ready
    /// or the database fails. Runs that are under way then get `grace` to end their turn in, and go
    /// back to the queue.
    pub async fn work(
        &self,
        lane: Lane,
        places: usize,
        drive: Arc<Drive>,
        stop: impl Future<Output = ()> + Send + 'static,
        grace: Duration,
    ) -> Result<()> {
        let fetching = LocalQueueConfig::default()
            .with_size(FETCHED_AT_ONCE.min(places))
            .with_ttl(LONGEST_HOARDING);
        let options = WorkerOptions::default()
            .pg_pool(self.pool.clone())
            .concurrency(places)
            .local_queue(fetching)
            .poll_interval(POLL)
            .heartbeat_interval(HEARTBEAT)
            .sweep_interval(HEARTBEAT)
            .sweep_threshold(LONGEST_SILENCE)
            .recovery_delay(Duration::ZERO)
            .listen_os_shutdown_signals(false)
            .shutdown_signal(stop)
            .shutdown_grace_period(grace)
            .shutdown_interrupted_job_retry_delay(Duration::ZERO)
            .add_extension(Driving(drive));
        let options = match lane {
            Lane::Jobs => options.define_job::<Job<false>>(),
            Lane::Chats => options.define_job::<Job<true>>(),
        };
        let worker = options.init().await.map_err(failed)?;
        worker.run().await.map_err(failed)
    }
}

fn failed(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Database(cause.to_string())
}
