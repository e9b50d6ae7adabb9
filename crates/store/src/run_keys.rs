//! What keeps a request that is sent again from starting a second run.

use crate::sql::{Sql, sql};
use crate::{Result, RunId, RunRecord, Store, hash};

const KEY_LIFE_MS: i64 = 7 * 24 * 3_600_000;

/// It changes no row if the key is another run's.
pub(crate) fn claim(key: &str, record: &RunRecord) -> Sql {
    sql(
        "INSERT INTO run_keys (hash, run, at) VALUES ($1, $2, $3)
         ON CONFLICT (hash) DO UPDATE SET run = excluded.run, at = excluded.at WHERE run_keys.at <= $4",
    )
    .bind(hash(key))
    .bind(&record.id)
    .bind(record.created_at)
    .bind(record.created_at - KEY_LIFE_MS)
}

impl Store {
    /// The run that was started with this key, if the key still holds. It may have been deleted.
    pub async fn run_with_key(&self, key: &str, now: i64) -> Result<Option<RunId>> {
        let query = sql("SELECT run FROM run_keys WHERE hash = $1 AND at > $2");
        let query = query.bind(hash(key)).bind(now - KEY_LIFE_MS);
        Ok(self.row::<(String,)>(query).await?.map(|(id,)| id.into()))
    }

    /// A few at a time, so that runs can commit between.
    pub async fn forget_old_keys(&self, now: i64) -> Result<()> {
        let delete = "DELETE FROM run_keys WHERE at <= $1 AND hash IN (SELECT hash FROM run_keys WHERE at <= $1 LIMIT 500)";
        while self.execute(sql(delete).bind(now - KEY_LIFE_MS)).await? > 0 {}
        Ok(())
    }
}
