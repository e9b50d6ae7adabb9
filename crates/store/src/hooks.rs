//! The secrets of webhooks, and how far behind their runs are.

use crate::sql::sql;
use crate::{Result, Store};

impl Store {
    /// With the time at which it was made.
    pub async fn hook_secret(&self, workflow: &str) -> Result<Option<(String, i64)>> {
        let query = sql("SELECT secret, made_at FROM hook_secrets WHERE workflow = $1");
        self.row(query.bind(workflow)).await
    }

    pub async fn set_hook_secret(&self, workflow: &str, secret: &str, now: i64) -> Result<()> {
        let upsert = sql(
            "INSERT INTO hook_secrets (workflow, secret, made_at) VALUES ($1, $2, $3)
             ON CONFLICT (workflow) DO UPDATE SET secret = $2, made_at = $3",
        );
        let upsert = upsert.bind(workflow).bind(secret).bind(now);
        self.execute(upsert).await.map(drop)
    }

    /// How many of a workflow's runs wait for a place, up to `most`.
    pub async fn count_queued(&self, workflow: &str, most: u64) -> Result<u64> {
        let query = sql(
            "SELECT count(*) FROM (SELECT 1 FROM runs WHERE workflow = $1 AND status = 'queued' LIMIT $2) AS queued",
        );
        let row: Option<(i64,)> = self.row(query.bind(workflow).bind(most)).await?;
        Ok(row.map_or(0, |(count,)| count as u64))
    }

    /// So that a later file with the same id inherits nothing.
    pub async fn forget_triggers(&self, workflow: &str) -> Result<()> {
        let tables = ["schedules", "hook_secrets", "trigger_log", "watchers"];
        let delete = |table| sql(format!("DELETE FROM {table} WHERE workflow = $1")).bind(workflow);
        self.execute_all(tables.map(delete).into()).await
    }
}
