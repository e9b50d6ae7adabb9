//! Adding, finding, listing and deleting runs.

use baton_api::{RunInfo, RunPage, RunStatus, RunSummary, Steering};
use baton_engine::{Event, FORMAT_VERSION, Run, Setup};
use baton_runtime::Bundle;
use sqlx::QueryBuilder;

use crate::{Result, Store, StoreError, hash, variant};

const TITLE_CHARACTERS: usize = 60;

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
    /// A chat with no title takes one from the run's message.
    pub async fn add_run(
        &self,
        NewRun {
            info,
            bundle,
            steering,
            run,
            events,
        }: NewRun<'_>,
    ) -> Result<()> {
        let bundle = serde_json::to_string(bundle)?;
        let bundle_hash = hash(&bundle);
        let mut transaction = self.transaction().await?;
        let insert =
            sqlx::query("INSERT INTO bundles (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert
            .bind(&bundle_hash)
            .bind(bundle)
            .execute(&mut *transaction)
            .await?;
        let insert = sqlx::query_scalar(
            "INSERT INTO runs (id, workflow, plain_chat, chat, info, last_event) VALUES ($1, $2, $3, $4, $5, $6) RETURNING position",
        );
        let insert = insert
            .bind(&info.id)
            .bind(&info.workflow)
            .bind(info.plain_chat)
            .bind(&info.chat)
            .bind(serde_json::to_string(info)?);
        let position: i64 = insert
            .bind(events.len() as i64)
            .fetch_one(&mut *transaction)
            .await
            .map_err(|error| match error.as_database_error() {
                Some(cause) if cause.is_unique_violation() => StoreError::ChatBusy,
                Some(cause) if cause.is_foreign_key_violation() => StoreError::Conflict,
                _ => error.into(),
            })?;
        let insert = sqlx::query(
            "INSERT INTO starts (run, format, bundle, setup, steering) VALUES ($1, $2, $3, $4, $5)",
        );
        let insert = insert
            .bind(position)
            .bind(FORMAT_VERSION)
            .bind(bundle_hash)
            .bind(serde_json::to_string(run.setup())?);
        insert
            .bind(serde_json::to_string(steering)?)
            .execute(&mut *transaction)
            .await?;
        if !events.is_empty() {
            crate::events::insert(
                &mut transaction,
                position,
                run.event_count(),
                serde_json::to_string(events)?,
            )
            .await?;
        }
        if let Some(chat) = &info.chat {
            let title: String = info
                .message
                .trim()
                .lines()
                .next()
                .unwrap_or("")
                .chars()
                .take(TITLE_CHARACTERS)
                .collect();
            let update = sqlx::query(
                "UPDATE chats SET updated_at = $2, title = CASE title WHEN '' THEN $3 ELSE title END WHERE id = $1",
            );
            update
                .bind(chat)
                .bind(info.created_at)
                .bind(title)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn run_start(&self, id: &str) -> Result<Option<RunStart>> {
        let query = sqlx::query_as(
            "SELECT info, format, bundle, setup, steering FROM runs JOIN starts ON run = position WHERE id = $1",
        );
        let row: Option<(String, u32, String, String, String)> =
            query.bind(id).fetch_optional(&self.readers).await?;
        let Some((info, format, bundle, setup, steering)) = row else {
            return Ok(None);
        };
        if format > FORMAT_VERSION {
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
            .fetch_one(&self.readers)
            .await?;
        Ok(serde_json::from_str(&body)?)
    }

    /// Its questions are as the run asked them, with nothing masked.
    pub async fn run_summary(&self, id: &str) -> Result<Option<RunSummary>> {
        let mut query = QueryBuilder::new(SUMMARIES);
        query
            .push("id = ")
            .push_bind(id)
            .build_query_as()
            .fetch_optional(&self.readers)
            .await?
            .map(summary)
            .transpose()
    }

    /// The latest first. Plain chat is listed only while it waits for an answer.
    pub async fn runs(&self, filter: &RunFilter) -> Result<RunPage> {
        let mut query = QueryBuilder::new(SUMMARIES);
        query
            .push("(NOT plain_chat OR status = 'waiting') AND position < ")
            .push_bind(filter.before.unwrap_or(i64::MAX));
        if let Some(workflow) = &filter.workflow {
            query.push(" AND workflow = ").push_bind(workflow);
        }
        if let Some(status) = filter.status {
            query.push(" AND status = ").push_bind(status.as_str());
        }
        query
            .push(" ORDER BY position DESC LIMIT ")
            .push_bind(i64::from(filter.limit) + 1);
        let mut rows: Vec<SummaryRow> = query.build_query_as().fetch_all(&self.readers).await?;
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

    pub async fn count_waiting(&self) -> Result<u64> {
        Ok(
            sqlx::query_scalar("SELECT count(*) FROM runs WHERE status = 'waiting'")
                .fetch_one(&self.readers)
                .await?,
        )
    }

    /// The runs that were under way, the oldest first: each one's id, and whether it is in a chat.
    pub async fn active_runs(&self) -> Result<Vec<(String, bool)>> {
        let query = sqlx::query_as(
            "SELECT id, chat IS NOT NULL FROM runs WHERE status IN ('queued', 'running') ORDER BY position",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// The waiting runs whose time limit has passed, in the same form.
    pub async fn overdue_runs(&self, now: i64) -> Result<Vec<(String, bool)>> {
        Ok(
            sqlx::query_as("SELECT id, chat IS NOT NULL FROM runs WHERE wake_at <= $1")
                .bind(now)
                .fetch_all(&self.readers)
                .await?,
        )
    }

    pub async fn delete_run(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM runs WHERE id = $1")
            .bind(id)
            .execute(&self.writer)
            .await?;
        self.forget_unused_bundles().await
    }

    /// Deletes the jobs that ended before this time, a few at a time so that runs can commit between.
    pub async fn delete_jobs_before(&self, time: i64) -> Result<()> {
        let sql = "DELETE FROM runs WHERE position IN (SELECT position FROM runs WHERE chat IS NULL AND ended_at < $1 LIMIT 500)";
        while sqlx::query(sql)
            .bind(time)
            .execute(&self.writer)
            .await?
            .rows_affected()
            > 0
        {}
        self.forget_unused_bundles().await
    }

    pub(crate) async fn forget_unused_bundles(&self) -> Result<()> {
        sqlx::query(
            "DELETE FROM bundles WHERE NOT EXISTS (SELECT 1 FROM starts WHERE bundle = hash)",
        )
        .execute(&self.writer)
        .await?;
        Ok(())
    }
}
