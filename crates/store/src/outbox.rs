//! Mail that waits to be sent. Any replica may claim one, and a claim that is not renewed lapses.

use baton_engine::Key;
use baton_runtime::Letter;
use serde::{Deserialize, Serialize};

use crate::sql::{Sql, sql};
use crate::{Result, RunId, Store, watchers};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipients {
    Addresses(Vec<String>),
    /// The enabled accounts that have one of these emails or groups when the mail is sent.
    People(Vec<String>),
    /// The authors who watch this workflow. It is dropped if there are none, or they have just had one.
    Watchers(String),
}

#[derive(Debug, Clone)]
pub struct NewMail {
    /// It is unique, and the `Message-ID` is made of it.
    pub id: String,
    pub to: Recipients,
    pub letter: Letter,
    /// It is sent only while this question is open.
    pub question: Option<(RunId, Key)>,
    pub created_at: i64,
}

pub struct ClaimedMail {
    pub id: String,
    pub to: Recipients,
    pub letter: Letter,
    pub created_at: i64,
    /// This one among them.
    pub attempts: u64,
    /// The addresses that have had it.
    pub sent_to: Vec<String>,
    claim: String,
}

pub struct UnsentMail {
    pub to: Recipients,
    pub is_question: bool,
    pub created_at: i64,
    pub attempts: u64,
    pub due_at: i64,
    pub problem: Option<String>,
}

impl NewMail {
    pub(crate) fn insert(&self) -> Result<Vec<Sql>> {
        const START: &str =
            "INSERT INTO outbox (id, created_at, due_at, recipients, letter, run, question)";
        let source = match (&self.question, &self.to) {
            (None, Recipients::Watchers(_)) => {
                "SELECT $1, $2, $2, $3, $4, NULL, NULL FROM watchers WHERE workflow = $5 AND mail = $1 LIMIT 1"
            }
            (None, _) => "VALUES ($1, $2, $2, $3, $4, NULL, NULL)",
            (Some(_), _) => {
                "SELECT $1, $2, $2, $3, $4, run, number FROM questions
                 WHERE run = (SELECT position FROM runs WHERE id = $5) AND number = $6"
            }
        };
        let insert = sql(format!("{START} {source}"))
            .bind(self.id.as_str())
            .bind(self.created_at)
            .bind(serde_json::to_string(&self.to)?)
            .bind(serde_json::to_string(&self.letter)?);
        Ok(match (&self.question, &self.to) {
            (None, Recipients::Watchers(workflow)) => {
                vec![
                    watchers::claim_turn(workflow, self),
                    insert.bind(workflow.as_str()),
                ]
            }
            (None, _) => vec![insert],
            (Some((run, key)), _) => vec![insert.bind(run).bind(*key)],
        })
    }
}

impl ClaimedMail {
    fn named_in(&self, statement: &'static str) -> Sql {
        let statement = sql(statement).bind(self.id.as_str());
        statement.bind(self.claim.as_str())
    }
}

impl Store {
    /// For a mail that is no part of a run's commit.
    pub async fn add_mail(&self, mail: &NewMail) -> Result<()> {
        self.execute_all(mail.insert()?).await
    }

    /// When the next mail is due, or the next claim lapses.
    pub async fn next_mail_at(&self) -> Result<Option<i64>> {
        let query = sql("SELECT due_at FROM outbox ORDER BY due_at LIMIT 1");
        Ok(self.row(query).await?.map(|(at,)| at))
    }

    /// Ends every back-off. SQLite has one server, so there any claim is a dead one's.
    pub async fn hurry_mail(&self, now: i64) -> Result<()> {
        let update =
            sql("UPDATE outbox SET due_at = $1 WHERE due_at > $1 AND (claim IS NULL OR $2)");
        let update = update.bind(now).bind(self.cluster().is_none());
        self.execute(update).await.map(drop)
    }

    /// The mail that has been due the longest. `claim` is unique to this attempt.
    pub async fn claim_mail(
        &self,
        claim: String,
        now: i64,
        until: i64,
    ) -> Result<Option<ClaimedMail>> {
        let lock = self.cluster().map_or("", |_| "FOR UPDATE SKIP LOCKED");
        let update = sql(format!(
            "UPDATE outbox SET claim = $1, due_at = $3, attempts = attempts + 1
             WHERE id = (SELECT id FROM outbox WHERE due_at <= $2 ORDER BY due_at LIMIT 1 {lock})
             RETURNING id, recipients, letter, created_at, attempts, sent_to"
        ));
        let update = update.bind(claim.as_str()).bind(now).bind(until);
        let row: Option<(String, String, String, i64, i64, String)> = self
            .write(|mut db| Box::pin(async move { db.row(update).await }))
            .await?;
        let Some((id, to, letter, created_at, attempts, sent_to)) = row else {
            return Ok(None);
        };
        Ok(Some(ClaimedMail {
            id,
            to: serde_json::from_str(&to)?,
            letter: serde_json::from_str(&letter)?,
            created_at,
            attempts: attempts as u64,
            sent_to: serde_json::from_str(&sent_to)?,
            claim,
        }))
    }

    /// Also stores `sent_to`. False if the claim has passed to another, or the mail is gone.
    pub async fn renew_mail_claim(&self, mail: &ClaimedMail, until: i64) -> Result<bool> {
        let update = "UPDATE outbox SET due_at = $3, sent_to = $4 WHERE id = $1 AND claim = $2";
        let update = mail.named_in(update).bind(until);
        let update = update.bind(serde_json::to_string(&mail.sent_to)?);
        Ok(self.execute(update).await? > 0)
    }

    pub async fn put_off_mail(&self, mail: &ClaimedMail, until: i64, problem: &str) -> Result<()> {
        let update = "UPDATE outbox SET claim = NULL, due_at = $3, problem = $4 WHERE id = $1 AND claim = $2";
        let update = mail.named_in(update).bind(until).bind(problem);
        self.execute(update).await.map(drop)
    }

    pub async fn delete_mail(&self, mail: &ClaimedMail) -> Result<()> {
        let delete = mail.named_in("DELETE FROM outbox WHERE id = $1 AND claim = $2");
        self.execute(delete).await.map(drop)
    }

    /// How many there are, and the oldest of them.
    pub async fn unsent_mail(&self, limit: u32) -> Result<(u64, Vec<UnsentMail>)> {
        let query = sql(
            "SELECT (SELECT count(*) FROM outbox), recipients, question, created_at, attempts, due_at, problem
             FROM outbox ORDER BY created_at, id LIMIT $1",
        );
        type Row = (i64, String, Option<i64>, i64, i64, i64, Option<String>);
        let rows: Vec<Row> = self.rows(query.bind(i64::from(limit))).await?;
        let count = rows.first().map_or(0, |row| row.0 as u64);
        let unsent = |(_, to, question, created_at, attempts, due_at, problem): Row| {
            Ok(UnsentMail {
                to: serde_json::from_str(&to)?,
                is_question: question.is_some(),
                created_at,
                attempts: attempts as u64,
                due_at,
                problem,
            })
        };
        Ok((count, rows.into_iter().map(unsent).collect::<Result<_>>()?))
    }
}
