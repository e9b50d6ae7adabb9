//! Who may write to a run. A run that can move has exactly one job in the queue, and the replica
//! that takes the job gets a lease, which ends for good when anybody else gets one.

use std::time::Duration;

use crate::sql::{Sql, sql};
use crate::{Cluster, Result, RunId};

/// Whether a row of `runs` may have calls in flight: it is not at rest, and the worker that last
/// claimed it still has its job.
macro_rules! is_held {
    () => {
        "(status IN ('queued', 'running') AND wake_at IS NULL
          AND EXISTS (SELECT 1 FROM graphile_worker.jobs j WHERE j.id = runs.job AND j.locked_by = runs.worker))"
    };
}

/// Ends the lease, and queues a job if the run can move, waits for a time or has a command. The
/// request that sent a command gets a second in which to handle it by itself.
const RELEASE_AND_ENQUEUE: &str = "
    UPDATE runs SET worker = NULL, lease = lease + 1, job = CASE
        WHEN status IN ('queued', 'running') OR wake_at IS NOT NULL OR last_command > handled_command THEN
        (graphile_worker.add_job(CASE WHEN chat IS NULL THEN 'job' ELSE 'chat' END, json_build_object('run', id),
            max_attempts => 1000, run_at => greatest(now() + $3 * interval '1 millisecond', least(
                CASE WHEN status IN ('queued', 'running') AND wake_at IS NULL THEN now() END,
                to_timestamp(wake_at / 1000.0),
                CASE WHEN last_command > handled_command THEN now() + interval '1 second' END)))).id END
    WHERE id = $1 AND lease = coalesce($2, lease)";

/// The right to write to one run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    pub run: RunId,
    number: i64,
}

/// Where a run stands, for a replica that may have missed a message about it.
pub struct RunMarker {
    pub run: RunId,
    pub last_event: u64,
    pub has_open_commands: bool,
}

impl Cluster {
    /// The lease of the replica that is driving the run, if one is.
    pub async fn holder(&self, run: &RunId) -> Result<Option<Lease>> {
        let query = sql(concat!(
            "SELECT lease FROM runs WHERE id = $1 AND ",
            is_held!()
        ));
        let mut rows = query.bind(run).rows_in_postgres(&self.pool).await?;
        let run = run.clone();
        Ok(rows.pop().map(|(number,)| Lease { run, number }))
    }

    /// Runs that do not exist are left out.
    pub async fn markers(&self, runs: &[RunId]) -> Result<Vec<RunMarker>> {
        let runs: Vec<&str> = runs.iter().map(RunId::as_str).collect();
        let query = sqlx::query_as(
            "SELECT id, last_event, last_command > handled_command FROM runs WHERE id = ANY($1)",
        );
        let marker = |(run, last_event, has_open_commands): (String, i64, bool)| RunMarker {
            run: run.into(),
            last_event: last_event as u64,
            has_open_commands,
        };
        let rows = query.bind(runs).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(marker).collect())
    }

    /// Gives nothing if the job is no longer the run's, or no longer the worker's.
    pub(super) async fn claim(&self, run: &RunId, job: i64, worker: &str) -> Result<Option<Lease>> {
        let claim = sql("
            UPDATE runs SET worker = $3, lease = lease + 1
            WHERE id = $1 AND job = $2 AND EXISTS (SELECT 1 FROM graphile_worker.jobs j WHERE j.id = $2 AND j.locked_by = $3)
            RETURNING lease");
        let claim = claim.bind(run).bind(job).bind(worker);
        let (mut rows, run) = (claim.rows_in_postgres(&self.pool).await?, run.clone());
        Ok(rows.pop().map(|(number,)| Lease { run, number }))
    }

    /// Whether the lease still stood. The run's next job is not taken before the pause is over.
    pub(super) async fn release(&self, lease: &Lease, pause: Duration) -> Result<bool> {
        let release = sql(RELEASE_AND_ENQUEUE)
            .bind(&lease.run)
            .bind(lease.number)
            .bind(pause.as_millis() as u64);
        Ok(release.query().execute(&self.pool).await?.rows_affected() > 0)
    }

    /// Whether the worker has the job. Gives nothing if the run no longer needs it.
    pub(super) async fn has_job(
        &self,
        run: &RunId,
        job: i64,
        worker: &str,
    ) -> Result<Option<bool>> {
        let query = sql(
            "SELECT EXISTS (SELECT 1 FROM graphile_worker.jobs j WHERE j.id = $2 AND j.locked_by = $3) FROM runs WHERE id = $1 AND job = $2",
        );
        let query = query.bind(run).bind(job).bind(worker);
        let mut rows = query.rows_in_postgres(&self.pool).await?;
        Ok(rows.pop().map(|(has_job,)| has_job))
    }
}

/// Locks the run and gives a row, unless somebody else may write to it. Without a lease, only a
/// run that nobody is driving can be written to.
pub(crate) fn lock(run: &RunId, lease: Option<&Lease>) -> Sql {
    let query = sql(concat!(
        "SELECT position FROM runs WHERE id = $1 AND coalesce(lease = $2, NOT ",
        is_held!(),
        ") FOR NO KEY UPDATE"
    ));
    query.bind(run).bind(lease.map(|lease| lease.number))
}

/// It ends whichever lease the run has.
pub(crate) fn release_and_enqueue(run: &RunId) -> Sql {
    let release = sql(RELEASE_AND_ENQUEUE).bind(run);
    release.bind(None::<i64>).bind(0_i64)
}
