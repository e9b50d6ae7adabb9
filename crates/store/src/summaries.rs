//! One row for each run that has waited or ended: what the list shows of it, and finds it by.

use serde::{Deserialize, Serialize};

use crate::sql::{Sql, sql};
use crate::terms::{self, Reached};
use crate::{Result, RunId, Store};

/// The setting that the migration leaves, for as long as older runs have no summary.
const UNSUMMARIZED: &str = "unsummarized_up_to";

/// All of it is stored as it is given, so it must be masked.
#[derive(Debug, Default)]
pub struct Summary {
    pub results: ResultsRecord,
    /// What a search looks in, besides the error.
    pub text: String,
    pub reached: Vec<Reached>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResultsRecord {
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub outputs: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<AnswerRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The first of the questions that wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asking: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnswerRecord {
    pub name: String,
    pub question: String,
    pub answer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

macro_rules! insert {
    ($on_conflict:literal) => {
        concat!(
            "INSERT INTO summaries (run, results, words, steps) SELECT position, $2, $3, $4 FROM runs WHERE id = $1
             ON CONFLICT (run) DO ",
            $on_conflict
        )
    };
}

impl Summary {
    /// It takes the place of any earlier one.
    pub(crate) fn replace(&self, run: &RunId) -> Result<Sql> {
        self.bound(
            insert!("UPDATE SET results = $2, words = $3, steps = $4"),
            run,
        )
    }

    fn bound(&self, text: &'static str, run: &RunId) -> Result<Sql> {
        let error = terms::words(self.results.error.as_deref().unwrap_or_default());
        let words = terms::words(&self.text).chain(error.map(|word| terms::of_an_error(&word)));
        Ok(sql(text)
            .bind(run)
            .bind(serde_json::to_string(&self.results)?)
            .bind(terms::column(words))
            .bind(terms::column(self.reached.iter().map(Reached::term))))
    }
}

/// Some runs that an earlier version stored, the latest first.
pub struct OlderRuns {
    pub ids: Vec<RunId>,
    /// The position of the last one.
    lowest: i64,
}

impl Store {
    /// The next of the runs that were stored before summaries were. With none, all are done.
    pub async fn unsummarized_runs(&self, limit: u32) -> Result<Option<OlderRuns>> {
        let Some(highest) = self.setting(UNSUMMARIZED).await? else {
            return Ok(None);
        };
        let query = sql(
            "SELECT position, id FROM runs WHERE position <= $1 AND (NOT plain_chat OR status = 'waiting')
             ORDER BY position DESC LIMIT $2",
        )
        .bind(highest.parse().unwrap_or(i64::MAX))
        .bind(i64::from(limit));
        let rows: Vec<(i64, String)> = self.rows(query).await?;
        let Some(&(lowest, _)) = rows.last() else {
            let forget = sql("DELETE FROM settings WHERE name = $1").bind(UNSUMMARIZED);
            return self.execute(forget).await.map(|_| None);
        };
        let ids = rows.into_iter().map(|(_, id)| id.into()).collect();
        Ok(Some(OlderRuns { ids, lowest }))
    }

    /// Marks those runs as done. One that has moved meanwhile keeps the summary that it wrote itself.
    pub async fn add_summaries(&self, done: OlderRuns, made: &[(RunId, Summary)]) -> Result<()> {
        let go_on = sql("UPDATE settings SET value = $2 WHERE name = $1")
            .bind(UNSUMMARIZED)
            .bind((done.lowest - 1).to_string());
        let inserts = (made.iter()).map(|(run, summary)| summary.bound(insert!("NOTHING"), run));
        let inserts = inserts.collect::<Result<Vec<_>>>()?;
        self.write(|mut db| {
            Box::pin(async move {
                for statement in inserts.into_iter().chain([go_on]) {
                    db.execute(statement).await?;
                }
                Ok(())
            })
        })
        .await
    }
}
