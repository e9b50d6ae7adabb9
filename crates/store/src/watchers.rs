//! Who wants a mail when a workflow's triggered run fails.

use crate::sql::{Sql, sql};
use crate::{NewMail, Result, Store, UserId};

const BETWEEN_MAILS_MS: i64 = 10 * 60_000;

/// Marks the watchers with the mail's id, unless they have only just had one.
pub(crate) fn claim_turn(workflow: &str, mail: &NewMail) -> Sql {
    sql("UPDATE watchers SET mail = $2, mailed_at = $3 WHERE workflow = $1 AND mailed_at NOT BETWEEN $3 - $4 AND $3 + $4")
        .bind(workflow)
        .bind(mail.id.as_str())
        .bind(mail.created_at)
        .bind(BETWEEN_MAILS_MS)
}

impl Store {
    pub async fn watchers(&self, workflow: &str) -> Result<Vec<UserId>> {
        let query = sql("SELECT account FROM watchers WHERE workflow = $1").bind(workflow);
        let rows: Vec<(String,)> = self.rows(query).await?;
        Ok(rows.into_iter().map(|(id,)| id.into()).collect())
    }

    pub async fn set_watching(
        &self,
        workflow: &str,
        account: &UserId,
        is_wanted: bool,
    ) -> Result<()> {
        let statement = sql(match is_wanted {
            // With the others' time, so that all get the same mails.
            true => "INSERT INTO watchers (workflow, account, mailed_at)
                     VALUES ($1, $2, (SELECT coalesce(max(mailed_at), 0) FROM watchers WHERE workflow = $1)) ON CONFLICT DO NOTHING",
            false => "DELETE FROM watchers WHERE workflow = $1 AND account = $2",
        });
        self.execute(statement.bind(workflow).bind(account))
            .await
            .map(drop)
    }
}
