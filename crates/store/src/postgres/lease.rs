//! Who may write to a run. A run that can move has exactly one job in the queue, and the replica
//! that takes the job gets a lease, which ends for good when anybody else gets one.

use sqlx::AnyConnection;

use crate::{Cluster, Result, StoreError, plain};

/// Whether the worker that last claimed a row of `runs` still has its job.
macro_rules! is_held {
    () => {
        "EXISTS (SELECT 1 FROM graphile_worker.jobs j WHERE j.id = runs.job AND j.locked_by = runs.worker)"
    };
}

/// Ends the lease, and queues a job if the run can move or has a time limit.
const HAND_ON: &str = "
    UPDATE runs SET worker = NULL, lease = lease + 1, job = CASE WHEN status IN ('queued', 'running') OR wake_at IS NOT NULL THEN
        (graphile_worker.add_job(CASE WHEN chat IS NULL THEN 'job' ELSE 'chat' END, json_build_object('run', id),
            run_at => to_timestamp(wake_at / 1000.0), max_attempts => 1000)).id END
    WHERE id = $1 AND lease = coalesce($2, lease)";

/// The right to write to one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Lease {
    pub run: String,
    number: i64,
}

impl Cluster {
    /// The lease of the replica that is driving the run, if one is.
    pub async fn holder(&self, run: &str) -> Result<Option<Lease>> {
        let sql = concat!(
            "SELECT id, lease FROM runs WHERE id = $1 AND status <> 'waiting' AND ",
            is_held!()
        );
        let row = sqlx::query_as(sql).bind(plain(run));
        let row = row.fetch_optional(&self.pool).await?;
        Ok(row.map(|(run, number)| Lease { run, number }))
    }

    /// The number of each run's last event. Runs that do not exist are left out.
    pub async fn cursors(&self, runs: &[String]) -> Result<Vec<(String, i64)>> {
        let runs: Vec<String> = runs.iter().map(|run| plain(run)).collect();
        let query = sqlx::query_as("SELECT id, last_event FROM runs WHERE id = ANY($1)");
        Ok(query.bind(runs).fetch_all(&self.pool).await?)
    }

    /// Gives nothing if the job is no longer the run's, and fails if it is no longer the worker's.
    pub(super) async fn claim(&self, run: String, job: i64, worker: &str) -> Result<Option<Lease>> {
        let sql = "
            WITH claimed AS (
                UPDATE runs SET worker = $3, lease = lease + 1
                WHERE id = $1 AND job = $2 AND EXISTS (SELECT 1 FROM graphile_worker.jobs j WHERE j.id = $2 AND j.locked_by = $3)
                RETURNING lease)
            SELECT (SELECT lease FROM claimed) FROM runs WHERE id = $1 AND job = $2";
        let query = sqlx::query_scalar(sql).bind(&run).bind(job).bind(worker);
        let claimed: Option<Option<i64>> = query.fetch_optional(&self.pool).await?;
        let lease = |number: Option<i64>| {
            number
                .map(|number| Lease { run, number })
                .ok_or(StoreError::Conflict)
        };
        claimed.map(lease).transpose()
    }

    /// Whether the lease still stood.
    pub(super) async fn release(&self, lease: &Lease) -> Result<bool> {
        let hand_on = sqlx::query(HAND_ON).bind(&lease.run).bind(lease.number);
        Ok(hand_on.execute(&self.pool).await?.rows_affected() > 0)
    }

    pub(super) async fn needs_job(&self, run: &str, job: i64) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM runs WHERE id = $1 AND job = $2");
        let row = query.bind(run).bind(job).fetch_optional(&self.pool);
        Ok(row.await?.is_some())
    }
}

/// Locks the run, unless somebody else may write to it. Without a lease, only a run that nobody
/// is driving can be written to.
pub(crate) async fn lock(db: &mut AnyConnection, run: &str, lease: Option<&Lease>) -> Result<()> {
    let sql = concat!(
        "SELECT 1 FROM runs WHERE id = $1 AND coalesce(lease = $2, status = 'waiting' OR NOT ",
        is_held!(),
        ") FOR NO KEY UPDATE"
    );
    let query = sqlx::query(sql).bind(run);
    let row = query
        .bind(lease.map(|lease| lease.number))
        .fetch_optional(db);
    row.await?.map(drop).ok_or(StoreError::Conflict)
}

pub(crate) async fn hand_on(db: &mut AnyConnection, run: &str) -> Result<()> {
    let query = sqlx::query(HAND_ON).bind(run).bind(None::<i64>);
    Ok(query.execute(db).await.map(drop)?)
}
