//! Adding, finding, listing and deleting runs.

use baton_api::{RunInfo, RunPage, RunStatus, RunSummary, Steering};
use baton_engine::{Event, FORMAT_VERSION, Run, Setup};
use baton_runtime::Bundle;
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::postgres::lease;
use crate::{Result, Store, StoreError, chats, hash, plain, variant};

pub struct NewRun<'a> {
    pub info: &'a RunInfo,
    pub bundle: &'a Bundle,
    pub steering: &'a Steering,
    /// It has had `events` applied.
    pub run: &'a Run,
    /// What it inherits from an earlier run.
    pub events: &'a [Event],
}

/// What a run pinned when it started.
pub struct RunStart {
    pub info: RunInfo,
    /// The hash of its [`Bundle`].
    pub bundle: String,
    pub setup: Setup,
    pub steering: Steering,
}

#[derive(Debug, Default)]
pub struct RunFilter {
    pub workflow: Option<String>,
    pub status: Option<RunStatus>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: u32,
}

type SummaryRow = (i64, String, String, Option<i64>, i64, String);
const SUMMARIES: &str =
    "SELECT position, info, status, ended_at, tokens, questions FROM runs WHERE ";

fn summary((_, info, status, ended_at, tokens, questions): SummaryRow) -> Result<RunSummary> {
    let (info, questions) = (
        serde_json::from_str(&info)?,
        serde_json::from_str(&questions)?,
    );
    Ok(RunSummary {
        info,
        status: variant(status)?,
        ended_at,
        tokens: tokens as u64,
        questions,
    })
}

impl Store {
    /// In a cluster, the run is queued too.
    pub async fn add_run(&self, new: NewRun<'_>) -> Result<()> {
        let (info, is_shared) = (new.info.clone(), self.cluster().is_some());
        let bundle = serde_json::to_string(new.bundle)?;
        let bundle_hash = hash(&bundle);
        let (inherited, events) = (new.events.len(), serde_json::to_string(new.events)?);
        let add_row = sqlx::query_scalar(
            "INSERT INTO runs (id, workflow, plain_chat, chat, info, last_event) VALUES ($1, $2, $3, $4, $5, $6) RETURNING position",
        )
        .bind(info.id.clone())
        .bind(plain(&info.workflow))
        .bind(info.plain_chat)
        .bind(info.chat.clone())
        .bind(serde_json::to_string(&info)?)
        .bind(inherited as i64);
        let add_start = sqlx::query(
            "INSERT INTO starts (format, bundle, setup, steering, run) VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(i64::from(FORMAT_VERSION))
        .bind(bundle_hash.clone())
        .bind(serde_json::to_string(new.run.setup())?)
        .bind(serde_json::to_string(new.steering)?);
        self.write(move |db| {
            Box::pin(async move {
                let position: i64 = add_row.fetch_one(&mut *db).await.map_err(refusal)?;
                keep_bundle(db, &bundle_hash, bundle, is_shared).await?;
                add_start.bind(position).execute(&mut *db).await?;
                if inherited > 0 {
                    crate::events::insert(db, position, inherited as u64, events).await?;
                }
                if let Some(chat) = &info.chat {
                    chats::begin_turn(db, chat, &info).await?;
                }
                if is_shared {
                    lease::hand_on(db, &info.id).await?;
                }
                Ok(1)
            })
        })
        .await
        .map(drop)
    }

    pub async fn run_start(&self, id: &str) -> Result<Option<RunStart>> {
        let query = sqlx::query_as(
            "SELECT info, format, bundle, setup, steering FROM runs JOIN starts ON run = position WHERE id = $1",
        );
        let row: Option<(String, i64, String, String, String)> =
            query.bind(plain(id)).fetch_optional(&self.pool).await?;
        let Some((info, format, bundle, setup, steering)) = row else {
            return Ok(None);
        };
        if format > FORMAT_VERSION.into() {
            return Err(StoreError::TooNew);
        }
        Ok(Some(RunStart {
            info: serde_json::from_str(&info)?,
            bundle,
            setup: serde_json::from_str(&setup)?,
            steering: serde_json::from_str(&steering)?,
        }))
    }

    pub async fn bundle(&self, hash: &str) -> Result<Bundle> {
        let body: String = sqlx::query_scalar("SELECT body FROM bundles WHERE hash = $1")
            .bind(hash)
            .fetch_one(&self.pool)
            .await?;
        Ok(serde_json::from_str(&body)?)
    }

    /// Its questions are as the run asked them, with nothing masked.
    pub async fn run_summary(&self, id: &str) -> Result<Option<RunSummary>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{SUMMARIES} id = $1")));
        let row = query.bind(plain(id)).fetch_optional(&self.pool).await?;
        row.map(summary).transpose()
    }

    /// The latest first. Plain chat is listed only while it waits for an answer.
    pub async fn runs(&self, filter: &RunFilter) -> Result<RunPage> {
        // Each filter has a statement of its own, so that each can use its index.
        let workflow = filter
            .workflow
            .as_ref()
            .map_or("$1 IS NULL", |_| "workflow = $1");
        let status = filter.status.map_or("$2 IS NULL", |_| "status = $2");
        let sql = format!(
            "{SUMMARIES} {workflow} AND {status} AND (NOT plain_chat OR status = 'waiting') AND position < $3 ORDER BY position DESC LIMIT $4"
        );
        let mut rows: Vec<SummaryRow> = sqlx::query_as(AssertSqlSafe(sql))
            .bind(filter.workflow.as_deref().map(plain))
            .bind(filter.status.map(|status| status.as_str().to_owned()))
            .bind(filter.before.unwrap_or(i64::MAX))
            .bind(i64::from(filter.limit) + 1)
            .fetch_all(&self.pool)
            .await?;
        let has_more = rows.len() > filter.limit as usize;
        rows.truncate(filter.limit as usize);
        let next = rows
            .last()
            .filter(|_| has_more)
            .map(|row| row.0.to_string());
        Ok(RunPage {
            runs: rows.into_iter().map(summary).collect::<Result<_>>()?,
            next,
        })
    }

    pub async fn count(&self, status: RunStatus) -> Result<u64> {
        let query = sqlx::query_scalar("SELECT count(*) FROM runs WHERE status = $1");
        let count: i64 = query.bind(status.as_str()).fetch_one(&self.pool).await?;
        Ok(count as u64)
    }

    /// The runs that were under way, the oldest first: each one's id, and its chat.
    pub async fn active_runs(&self) -> Result<Vec<(String, Option<String>)>> {
        let query = sqlx::query_as(
            "SELECT id, chat FROM runs WHERE status IN ('queued', 'running') ORDER BY position",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The waiting runs whose time limit has passed, in the same form.
    pub async fn overdue_runs(&self, now: i64) -> Result<Vec<(String, Option<String>)>> {
        let query = sqlx::query_as("SELECT id, chat FROM runs WHERE wake_at <= $1");
        Ok(query.bind(now).fetch_all(&self.pool).await?)
    }

    pub async fn delete_run(&self, id: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM runs WHERE id = $1");
        self.execute(delete.bind(plain(id))).await?;
        self.forget_unused_bundles().await
    }

    /// Deletes the jobs that ended before this time, a few at a time so that runs can commit between.
    pub async fn delete_jobs_before(&self, time: i64) -> Result<()> {
        let sql = "DELETE FROM runs WHERE position IN (SELECT position FROM runs WHERE chat IS NULL AND ended_at < $1 LIMIT 500)";
        while self.execute(sqlx::query(sql).bind(time)).await? > 0 {}
        self.forget_unused_bundles().await
    }

    pub(crate) async fn forget_unused_bundles(&self) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM bundles WHERE NOT EXISTS (SELECT 1 FROM starts WHERE bundle = hash)",
        );
        let forgotten = self.write(|db| {
            Box::pin(async { Ok(delete.execute(db).await.map_err(refusal)?.rows_affected()) })
        });
        match forgotten.await {
            // Another replica has just started a run from one. The next deletion tries again.
            Ok(_) | Err(StoreError::Conflict) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

async fn keep_bundle(
    db: &mut AnyConnection,
    hash: &str,
    body: String,
    is_shared: bool,
) -> Result<()> {
    let find = match is_shared {
        // The lock keeps other replicas from forgetting it before the run is committed.
        true => "SELECT 1 FROM bundles WHERE hash = $1 FOR KEY SHARE",
        false => "SELECT 1 FROM bundles WHERE hash = $1",
    };
    if sqlx::query(find)
        .bind(hash)
        .fetch_optional(&mut *db)
        .await?
        .is_none()
    {
        let sql = "INSERT INTO bundles (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sqlx::query(sql).bind(hash).bind(body).execute(db).await?;
    }
    Ok(())
}

fn refusal(error: sqlx::Error) -> StoreError {
    match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() => StoreError::ChatBusy,
        Some(cause) if cause.is_foreign_key_violation() => StoreError::Conflict,
        _ => error.into(),
    }
}
