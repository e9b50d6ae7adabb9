//! When each schedule is next due. Whoever moves that time on has dealt with it.

use crate::sql::{Sql, sql};
use crate::{Result, RunId, Store, TriggerRecord};

const ROWS_AT_ONCE: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct ScheduleRecord {
    pub workflow: String,
    pub id: String,
    pub cron: String,
    pub time_zone: String,
    pub due_at: i64,
    pub last_run: Option<RunId>,
}

/// A time that has come.
#[derive(Debug, Clone)]
pub struct DueTime {
    /// As it was read.
    pub schedule: ScheduleRecord,
    /// After downtime, it is later than the one that was read.
    pub at: i64,
    pub next: i64,
}

impl DueTime {
    /// It changes no row if another replica was quicker.
    pub(crate) fn pass(&self, run: Option<&RunId>) -> Sql {
        sql(
            "UPDATE schedules SET due_at = $4, last_run = coalesce($5, last_run)
             WHERE workflow = $1 AND id = $2 AND due_at = $3",
        )
        .bind(self.schedule.workflow.as_str())
        .bind(self.schedule.id.as_str())
        .bind(self.schedule.due_at)
        .bind(self.next)
        .bind(run.map(RunId::as_str))
    }
}

impl Store {
    /// One that is known keeps its time, unless its rule has changed or the clock was once ahead.
    pub async fn put_schedules(&self, schedules: &[ScheduleRecord]) -> Result<()> {
        let values = |own: &ScheduleRecord| {
            let texts = [&own.workflow, &own.id, &own.cron, &own.time_zone];
            let texts = texts.map(|text| text.as_str().into()).into_iter();
            texts.chain([own.due_at.into()])
        };
        for rows in schedules.chunks(ROWS_AT_ONCE) {
            let upsert = sql(
                "INSERT INTO schedules (workflow, id, cron, time_zone, due_at) VALUES {rows}
                 ON CONFLICT (workflow, id) DO UPDATE SET cron = excluded.cron, time_zone = excluded.time_zone, due_at = excluded.due_at
                 WHERE schedules.cron <> excluded.cron OR schedules.time_zone <> excluded.time_zone OR schedules.due_at > excluded.due_at",
            );
            self.execute(upsert.with_rows(rows.iter().map(values)))
                .await?;
        }
        Ok(())
    }

    /// Some of those whose time has come, the earliest first.
    pub async fn due_schedules(&self, now: i64) -> Result<Vec<ScheduleRecord>> {
        let query = sql(
            "SELECT workflow, id, cron, time_zone, due_at, last_run FROM schedules WHERE due_at <= $1 ORDER BY due_at LIMIT 200",
        );
        let rows: Vec<(_, _, _, _, _, Option<String>)> = self.rows(query.bind(now)).await?;
        let record = |(workflow, id, cron, time_zone, due_at, run): (_, _, _, _, _, Option<_>)| {
            ScheduleRecord {
                workflow,
                id,
                cron,
                time_zone,
                due_at,
                last_run: run.map(RunId::from),
            }
        };
        Ok(rows.into_iter().map(record).collect())
    }

    pub async fn next_due_time(&self) -> Result<Option<i64>> {
        let query = sql("SELECT due_at FROM schedules ORDER BY due_at LIMIT 1");
        Ok(self.row(query).await?.map(|(at,)| at))
    }

    /// Moves on with no run, and records why. Gives whether it was the one to do so.
    pub async fn pass_due_time(&self, due: &DueTime, why: Option<&TriggerRecord>) -> Result<bool> {
        let (pass, entry) = (due.pass(None), why.map(TriggerRecord::insert));
        self.write(|mut db| {
            Box::pin(async move {
                let is_first = db.execute(pass).await? > 0;
                db.execute_all(Vec::from_iter(entry.filter(|_| is_first)))
                    .await?;
                Ok(is_first)
            })
        })
        .await
    }

    /// Gives whether it was the one to do so.
    pub async fn delete_schedule(&self, schedule: &ScheduleRecord) -> Result<bool> {
        let delete = sql("DELETE FROM schedules WHERE workflow = $1 AND id = $2 AND due_at = $3");
        let delete = delete
            .bind(schedule.workflow.as_str())
            .bind(schedule.id.as_str())
            .bind(schedule.due_at);
        Ok(self.execute(delete).await? > 0)
    }
}
