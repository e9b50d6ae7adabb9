//! Finding and deleting runs.

use baton_engine::{FORMAT_VERSION, Setup};
use baton_runtime::Bundle;

use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::{LogWriter, OverridesRecord, Result, RunId, RunRecord, Status, Store, StoreError};

/// What a run pinned when it started, and what its next writer must know.
pub struct RunStart {
    pub record: RunRecord,
    /// The hash of its [`Bundle`].
    pub bundle: String,
    pub setup: Setup,
    pub overrides: OverridesRecord,
    pub has_open_commands: bool,
    /// No call that a later event than this opened has been started.
    pub unsent_after: Option<u64>,
    format: u32,
    handled_command: u64,
}

/// Chats have a queue of their own, so that jobs never hold them up.
#[derive(Debug, Clone, Copy)]
pub enum Lane {
    Jobs,
    Chats,
}

impl RunRecord {
    pub fn lane(&self) -> Lane {
        self.chat.as_ref().map_or(Lane::Jobs, |_| Lane::Chats)
    }
}

type StartRow = (String, i32, String, String, String, i64, i64, Option<i64>);

impl Store {
    pub async fn run(&self, id: &RunId) -> Result<Option<RunRecord>> {
        let query = sql("SELECT info FROM runs WHERE id = $1").bind(id);
        let row: Option<(String,)> = self.row(query).await?;
        Ok(row.map(|(info,)| serde_json::from_str(&info)).transpose()?)
    }

    pub async fn run_status(&self, id: &RunId) -> Result<Option<Status>> {
        let query = sql("SELECT status FROM runs WHERE id = $1").bind(id);
        let row: Option<(String,)> = self.row(query).await?;
        row.map(|(status,)| variant(&status)).transpose()
    }

    pub async fn run_start(&self, id: &RunId) -> Result<RunStart> {
        let query = sql(
            "SELECT info, format, bundle, setup, steering, last_command, handled_command, unsent_after
             FROM runs JOIN starts ON run = position WHERE id = $1",
        );
        let row: Option<StartRow> = self.row(query.bind(id)).await?;
        let (info, format, bundle, setup, overrides, last_command, handled_command, unsent_after) =
            row.ok_or(StoreError::NoSuchRun)?;
        if format as u32 > FORMAT_VERSION {
            return Err(StoreError::TooNew);
        }
        Ok(RunStart {
            record: serde_json::from_str(&info)?,
            bundle,
            setup: serde_json::from_str(&setup)?,
            overrides: serde_json::from_str(&overrides)?,
            has_open_commands: last_command > handled_command,
            unsent_after: unsent_after.map(|event| event as u64),
            format: format as u32,
            handled_command: handled_command as u64,
        })
    }

    /// The run's events must be read after `start` was.
    pub fn log_writer(&self, start: &RunStart) -> LogWriter {
        LogWriter::new(self, &start.record, start.format, start.handled_command)
    }

    pub async fn bundle(&self, hash: &str) -> Result<Bundle> {
        let query = sql("SELECT body FROM bundles WHERE hash = $1").bind(hash);
        // It goes only with the last run that has it.
        let (body,): (String,) = self.row(query).await?.ok_or(StoreError::NoSuchRun)?;
        Ok(serde_json::from_str(&body)?)
    }

    /// The runs that can move at once, the oldest first.
    pub async fn active_runs(&self) -> Result<Vec<(RunId, Lane)>> {
        self.runs_to_drive(sql(
            "SELECT id, chat FROM runs WHERE status IN ('queued', 'running') AND wake_at IS NULL ORDER BY position",
        ))
        .await
    }

    /// The runs whose time has come, and those that have a command to handle.
    pub async fn due_runs(&self, now: i64) -> Result<Vec<(RunId, Lane)>> {
        let query = sql("SELECT id, chat FROM runs WHERE wake_at <= $1 UNION ALL
             SELECT id, chat FROM runs WHERE position IN (SELECT run FROM commands WHERE refusal IS NULL)");
        self.runs_to_drive(query.bind(now)).await
    }

    /// The next time that a run waits for.
    pub async fn next_waking(&self, now: i64) -> Result<Option<i64>> {
        let query = sql("SELECT wake_at FROM runs WHERE wake_at > $1 ORDER BY wake_at LIMIT 1");
        Ok(self.row(query.bind(now)).await?.map(|(at,)| at))
    }

    async fn runs_to_drive(&self, query: Sql) -> Result<Vec<(RunId, Lane)>> {
        let rows: Vec<(String, Option<String>)> = self.rows(query).await?;
        let with_lane = |(id, chat): (String, Option<String>)| {
            (id.into(), chat.map_or(Lane::Jobs, |_| Lane::Chats))
        };
        Ok(rows.into_iter().map(with_lane).collect())
    }

    pub async fn delete_run(&self, id: &RunId) -> Result<()> {
        let delete = sql("DELETE FROM runs WHERE id = $1");
        self.execute(delete.bind(id)).await?;
        self.forget_unused().await
    }

    /// Files a run under another workflow's id.
    pub async fn move_run(&self, run: &RunRecord, workflow: &str) -> Result<()> {
        let moved = RunRecord {
            workflow: workflow.to_owned(),
            ..run.clone()
        };
        let update = sql("UPDATE runs SET workflow = $2, info = $3 WHERE id = $1");
        let update = update
            .bind(&run.id)
            .bind(workflow)
            .bind(serde_json::to_string(&moved)?);
        self.execute(update).await.map(drop)
    }

    /// Deletes the jobs that ended before this time, a few at a time so that runs can commit between.
    pub async fn delete_jobs_before(&self, time: i64) -> Result<()> {
        let delete = "DELETE FROM runs WHERE position IN (SELECT position FROM runs WHERE chat IS NULL AND ended_at < $1 LIMIT 500)";
        while self.execute(sql(delete).bind(time)).await? > 0 {}
        self.forget_unused().await
    }

    /// The files and sources that have lost their last run.
    pub(crate) async fn forget_unused(&self) -> Result<()> {
        self.forget_unused_files(0).await?;
        let delete =
            sql("DELETE FROM bundles WHERE NOT EXISTS (SELECT 1 FROM starts WHERE bundle = hash)");
        match self.execute(delete).await {
            // Another replica has just started a run from one. The next deletion tries again.
            Ok(_) | Err(StoreError::BrokenReference(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
