//! Evaluations and their cases' outcomes. One that runs has a holder, and takes only that one's writes.

use baton_runtime::evaluation::{CaseOutcome, Materials, Tally};
use serde::{Deserialize, Serialize};

use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::{Result, Store, StoreError, UserId};

/// Of one workflow.
const MOST_KEPT: i64 = 50;

/// What is fixed when it starts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EvaluationRecord {
    pub id: String,
    pub workflow: String,
    pub release: Option<u32>,
    pub owner: UserId,
    pub started_by: Option<String>,
    pub started_at: i64,
    pub checks_revision: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvaluationState {
    Running,
    Finished,
    Stopped,
}

pub struct StoredEvaluation {
    pub record: EvaluationRecord,
    pub state: EvaluationState,
    pub tally: Tally,
}

/// A claim on an evaluation, which lapses unless it is renewed.
pub struct EvaluationLease {
    pub evaluation: String,
    pub holder: String,
}

impl EvaluationLease {
    /// It changes no row once the evaluation is stopped, deleted or another's.
    fn update(&self, columns: &str) -> Sql {
        sql(format!(
            "UPDATE evaluations SET {columns} WHERE id = $1 AND holder = $2 AND status = 'running'"
        ))
        .bind(self.evaluation.as_str())
        .bind(self.holder.as_str())
    }
}

fn forget_materials(id: &str) -> Sql {
    sql("DELETE FROM evaluation_materials WHERE evaluation = $1").bind(id)
}

impl Store {
    async fn stored_evaluations(&self, query: Sql) -> Result<Vec<StoredEvaluation>> {
        let parse = |(info, status, tally): (String, String, String)| {
            Ok(StoredEvaluation {
                record: serde_json::from_str(&info)?,
                state: variant(&status)?,
                tally: serde_json::from_str(&tally)?,
            })
        };
        self.rows(query).await?.into_iter().map(parse).collect()
    }

    /// Whether `guard` changed a row. If not, nothing is written.
    async fn write_if(&self, guard: Sql, rest: Vec<Sql>) -> Result<bool> {
        let written = self.write(|mut db| {
            Box::pin(async move {
                match db.execute_guarded(guard, rest).await? {
                    0 => Err(StoreError::Conflict),
                    _ => Ok(()),
                }
            })
        });
        match written.await {
            Err(StoreError::Conflict) => Ok(false),
            written => written.map(|()| true),
        }
    }

    /// False if one of the same workflow is running.
    pub async fn add_evaluation(
        &self,
        record: &EvaluationRecord,
        (materials, tally): (&Materials, &Tally),
        lease: &EvaluationLease,
        until: i64,
    ) -> Result<bool> {
        let insert = sql(
            "INSERT INTO evaluations (id, workflow, started_at, info, status, tally, holder, held_until)
             VALUES ($1, $2, $3, $4, 'running', $5, $6, $7) ON CONFLICT (workflow) WHERE status = 'running' DO NOTHING",
        )
        .bind(record.id.as_str())
        .bind(record.workflow.as_str())
        .bind(record.started_at)
        .bind(serde_json::to_string(record)?)
        .bind(serde_json::to_string(tally)?)
        .bind(lease.holder.as_str())
        .bind(until);
        let keep = sql("INSERT INTO evaluation_materials (evaluation, body) SELECT id, $2 FROM evaluations WHERE id = $1")
            .bind(record.id.as_str())
            .bind(serde_json::to_string(materials)?);
        let prune = sql(
            "DELETE FROM evaluations WHERE workflow = $1 AND status <> 'running' AND id NOT IN
             (SELECT id FROM evaluations WHERE workflow = $1 ORDER BY started_at DESC LIMIT $2)",
        );
        let prune = prune.bind(record.workflow.as_str()).bind(MOST_KEPT);
        self.write_if(insert, vec![keep, prune]).await
    }

    /// The latest first.
    pub async fn evaluations(&self, workflow: &str) -> Result<Vec<StoredEvaluation>> {
        let query = sql(
            "SELECT info, status, tally FROM evaluations WHERE workflow = $1 ORDER BY started_at DESC LIMIT $2",
        );
        self.stored_evaluations(query.bind(workflow).bind(MOST_KEPT))
            .await
    }

    pub async fn evaluation(&self, id: &str) -> Result<Option<StoredEvaluation>> {
        let query = sql("SELECT info, status, tally FROM evaluations WHERE id = $1");
        Ok(self.stored_evaluations(query.bind(id)).await?.pop())
    }

    pub async fn case_outcomes(&self, id: &str) -> Result<Vec<CaseOutcome>> {
        let query = sql("SELECT body FROM evaluation_cases WHERE evaluation = $1 ORDER BY number");
        let rows: Vec<(String,)> = self.rows(query.bind(id)).await?;
        (rows.iter().map(|(body,)| Ok(serde_json::from_str(body)?))).collect()
    }

    /// They are kept only while it runs.
    pub async fn evaluation_materials(&self, id: &str) -> Result<Option<Materials>> {
        let query = sql("SELECT body FROM evaluation_materials WHERE evaluation = $1");
        let row: Option<(String,)> = self.row(query.bind(id)).await?;
        Ok(row.map(|(body,)| serde_json::from_str(&body)).transpose()?)
    }

    /// The ids of those that are running, and whose holds have lapsed.
    pub async fn abandoned_evaluations(&self, now: i64) -> Result<Vec<String>> {
        let query = sql("SELECT id FROM evaluations WHERE status = 'running' AND held_until < $1");
        let rows: Vec<(String,)> = self.rows(query.bind(now)).await?;
        Ok(rows.into_iter().map(|(id,)| id).collect())
    }

    /// False if its lease has not lapsed.
    pub async fn take_evaluation(
        &self,
        lease: &EvaluationLease,
        now: i64,
        until: i64,
    ) -> Result<bool> {
        let update = sql("UPDATE evaluations SET holder = $2, held_until = $3 WHERE id = $1 AND status = 'running' AND held_until < $4")
            .bind(lease.evaluation.as_str())
            .bind(lease.holder.as_str());
        Ok(self.execute(update.bind(until).bind(now)).await? > 0)
    }

    pub async fn renew_evaluation(&self, lease: &EvaluationLease, until: i64) -> Result<bool> {
        Ok(self
            .execute(lease.update("held_until = $3").bind(until))
            .await?
            > 0)
    }

    /// `tally` counts it in. With the last case, the evaluation is finished.
    pub async fn add_case_outcome(
        &self,
        lease: &EvaluationLease,
        case: &CaseOutcome,
        tally: &Tally,
    ) -> Result<bool> {
        let (id, is_last) = (lease.evaluation.as_str(), tally.done >= tally.total);
        let update = (lease.update("tally = $3, status = $4"))
            .bind(serde_json::to_string(tally)?)
            .bind(if is_last { "finished" } else { "running" });
        let insert = sql("INSERT INTO evaluation_cases (evaluation, number, body) SELECT id, $2, $3 FROM evaluations WHERE id = $1 ON CONFLICT DO NOTHING")
            .bind(id)
            .bind(i64::from(case.number))
            .bind(serde_json::to_string(case)?);
        let rest = [insert]
            .into_iter()
            .chain(is_last.then(|| forget_materials(id)));
        self.write_if(update, rest.collect()).await
    }

    /// One that is over stays as it is.
    pub async fn stop_evaluation(&self, id: &str) -> Result<()> {
        let stop =
            sql("UPDATE evaluations SET status = 'stopped' WHERE id = $1 AND status = 'running'");
        self.execute_all(vec![stop.bind(id), forget_materials(id)])
            .await
    }

    pub async fn delete_evaluation(&self, id: &str) -> Result<()> {
        let delete = sql("DELETE FROM evaluations WHERE id = $1");
        self.execute(delete.bind(id)).await.map(drop)
    }
}
