//! How often signing in has failed, by the name of a counter. Replicas count together.

use crate::sql::sql;
use crate::{AuditRecord, Result, Store, hash};

/// After this long with no attempt, a counter starts afresh.
const REMEMBERED_MS: i64 = 3_600_000;
const MOST_LOGGED: i64 = 10;

impl Store {
    /// How many attempts have failed in a row, and when the last one did.
    pub async fn failed_sign_ins(&self, counter: &str) -> Result<(i64, i64)> {
        let query = sql("SELECT count, at FROM failed_sign_ins WHERE hash = $1");
        Ok(self.row(query.bind(hash(counter))).await?.unwrap_or((0, 0)))
    }

    pub async fn add_failed_sign_in(&self, counter: &str, entry: AuditRecord) -> Result<()> {
        let upsert = sql(
            "INSERT INTO failed_sign_ins (hash, count, at) VALUES ($1, 1, $2) ON CONFLICT (hash) DO UPDATE
             SET count = CASE WHEN failed_sign_ins.at < $3 THEN 1 ELSE failed_sign_ins.count + 1 END, at = $2",
        );
        let upsert = upsert
            .bind(hash(counter))
            .bind(entry.at)
            .bind(entry.at - REMEMBERED_MS);
        // Anybody can make up emails, so only an account's first few failures fill the audit log.
        let log = sql(
            "INSERT INTO audit (at, actor, action, target, detail) SELECT $1, $2, $3, $4, $5 FROM users, failed_sign_ins
             WHERE email = $4 AND hash = $6 AND count <= $7",
        );
        let log = entry.bound_to(log).bind(hash(counter)).bind(MOST_LOGGED);
        self.execute_all(vec![upsert, log]).await
    }

    pub async fn clear_failed_sign_ins(&self, counter: &str) -> Result<()> {
        let delete = sql("DELETE FROM failed_sign_ins WHERE hash = $1");
        self.execute(delete.bind(hash(counter))).await.map(drop)
    }

    pub async fn forget_failed_sign_ins(&self, now: i64) -> Result<()> {
        let delete = sql("DELETE FROM failed_sign_ins WHERE at < $1");
        self.execute(delete.bind(now - REMEMBERED_MS))
            .await
            .map(drop)
    }
}
