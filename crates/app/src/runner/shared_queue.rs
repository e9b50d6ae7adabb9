//! The queue of a replica on PostgreSQL, which hands out a lease with each run.

use std::sync::Arc;
use std::time::Duration;

use baton_store::{Cluster, Lane, Lease};

use super::drivers::Drivers;

const PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(1);
/// After its calls' time is up, a run still has to be given back.
const TIME_TO_RELEASE: Duration = Duration::from_secs(2);

/// Ends once the server stops and its runs are back in the queue.
pub(super) async fn run(drivers: &Arc<Drivers>, jobs: usize, chats: usize) {
    if let Some(cluster) = drivers.store.cluster() {
        tokio::join!(
            take_runs(drivers, cluster, Lane::Jobs, jobs),
            take_runs(drivers, cluster, Lane::Chats, chats),
        );
    }
}

async fn take_runs(drivers: &Arc<Drivers>, cluster: &Cluster, lane: Lane, places: usize) {
    let shutdown = &drivers.shutdown;
    while !shutdown.stopping.is_cancelled() {
        let own = drivers.clone();
        let drive = move |lease: Lease| {
            let (drivers, id) = (own.clone(), lease.run.clone());
            Box::pin(async move { drivers.drive(&id, Some(lease), None).await.is_ok() }) as _
        };
        let stop = shutdown.stopping.clone().cancelled_owned();
        let grace = shutdown.grace + TIME_TO_RELEASE;
        if let Err(error) = cluster
            .work(lane, places, Arc::new(drive), stop, grace)
            .await
        {
            tracing::error!("{error}");
            tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
        }
    }
}
