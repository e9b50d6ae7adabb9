//! What became of each workflow's latest due times and deliveries.

use serde::Deserialize;

use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::{DueTime, Result, RunId, RunRecord, Store};

const ENTRIES_KEPT: i64 = 100;
const TURNED_AWAY_KEPT: i64 = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct TriggerRecord {
    pub workflow: String,
    /// Absent for a delivery.
    pub schedule: Option<String>,
    pub at: i64,
    pub outcome: TriggerOutcome,
    pub reason: Option<String>,
    pub run: Option<RunId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerOutcome {
    Started,
    Repeated,
    Skipped,
    Refused,
    /// Refused for what anybody could send. Few are kept, so that they cannot push out the rest.
    TurnedAway,
}

impl TriggerRecord {
    pub(crate) fn started(run: &RunRecord, due: Option<&DueTime>) -> Self {
        Self {
            workflow: run.workflow.clone(),
            schedule: due.map(|due| due.schedule.id.clone()),
            at: due.map_or(run.created_at, |due| due.at),
            outcome: TriggerOutcome::Started,
            reason: None,
            run: Some(run.id.clone()),
        }
    }

    pub(crate) fn insert(&self) -> Sql {
        let outcome = match self.outcome {
            TriggerOutcome::Started => "started",
            TriggerOutcome::Repeated => "repeated",
            TriggerOutcome::Skipped => "skipped",
            TriggerOutcome::Refused => "refused",
            TriggerOutcome::TurnedAway => "turned_away",
        };
        sql("INSERT INTO trigger_log (workflow, schedule, at, outcome, reason, run) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(self.workflow.as_str())
            .bind(self.schedule.as_deref())
            .bind(self.at)
            .bind(outcome)
            .bind(self.reason.as_deref())
            .bind(self.run.as_ref().map(RunId::as_str))
    }
}

type Row = (
    Option<String>,
    i64,
    String,
    Option<String>,
    Option<String>,
    bool,
);

impl Store {
    pub async fn add_to_trigger_log(&self, entry: &TriggerRecord) -> Result<()> {
        self.execute(entry.insert()).await.map(drop)
    }

    /// The latest first, each with whether its run has failed.
    pub async fn trigger_log(&self, workflow: &str) -> Result<Vec<(TriggerRecord, bool)>> {
        let query = sql(
            "SELECT schedule, at, outcome, reason, run, EXISTS (SELECT 1 FROM runs WHERE id = trigger_log.run AND status = 'failed')
             FROM trigger_log WHERE workflow = $1 ORDER BY number DESC LIMIT $2",
        );
        let rows = self.rows(query.bind(workflow).bind(ENTRIES_KEPT)).await?;
        let record = |(schedule, at, outcome, reason, run, has_failed): Row| {
            let record = TriggerRecord {
                workflow: workflow.to_owned(),
                schedule,
                at,
                outcome: variant(&outcome)?,
                reason,
                run: run.map(RunId::from),
            };
            Ok((record, has_failed))
        };
        rows.into_iter().map(record).collect()
    }

    pub async fn trim_trigger_log(&self, workflow: &str) -> Result<()> {
        let trim = |(kind, kept): (&str, i64)| {
            let rows =
                format!("FROM trigger_log WHERE workflow = $1 AND outcome {kind} 'turned_away'");
            sql(format!("DELETE {rows} AND number <= (SELECT number {rows} ORDER BY number DESC LIMIT 1 OFFSET $2)"))
                .bind(workflow)
                .bind(kept)
        };
        self.execute_all(
            [("=", TURNED_AWAY_KEPT), ("<>", ENTRIES_KEPT)]
                .map(trim)
                .into(),
        )
        .await
    }
}
