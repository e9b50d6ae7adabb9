//! Where conversations with runs stand, for protocols whose next request names no run.

use crate::sql::{Value, sql};
use crate::{Result, RunId, Store};

const MOST_FOUND: i64 = 200;

#[derive(Debug, Clone)]
pub struct Pause {
    pub run: RunId,
    /// How far its caller has been told.
    pub last_event: u64,
    /// The key of the question that the next message answers, if there is one.
    pub question: Option<String>,
    pub is_secret: bool,
    /// These two are hashes.
    pub inputs: String,
    pub answer: Option<String>,
}

impl Store {
    pub async fn add_pause(&self, handle: &str, pause: &Pause) -> Result<()> {
        let insert = sql(
            "INSERT INTO pauses (handle, run, last_event, question, is_secret, inputs)
             SELECT $1, position, $3, $4, $5, $6 FROM runs WHERE id = $2 ON CONFLICT DO NOTHING",
        )
        .bind(handle)
        .bind(&pause.run)
        .bind(pause.last_event)
        .bind(pause.question.as_deref())
        .bind(pause.is_secret)
        .bind(pause.inputs.as_str());
        self.execute(insert).await.map(drop)
    }

    /// The latest run's first. Conversations that are word for word the same share a handle.
    pub async fn pauses(&self, handle: &str) -> Result<Vec<Pause>> {
        let query = sql(
            "SELECT id, p.last_event, question, is_secret, inputs, answer FROM pauses p JOIN runs ON position = run
             WHERE handle = $1 ORDER BY run DESC LIMIT $2",
        );
        let pause =
            |(run, last_event, question, is_secret, inputs, answer): (String, i64, _, _, _, _)| {
                Pause {
                    run: run.into(),
                    last_event: last_event as u64,
                    question,
                    is_secret,
                    inputs,
                    answer,
                }
            };
        Ok((self
            .rows(query.bind(handle).bind(MOST_FOUND))
            .await?
            .into_iter()
            .map(pause))
        .collect())
    }

    pub async fn note_answer(&self, handle: &str, run: &RunId, answer: &str) -> Result<()> {
        let update = sql(
            "UPDATE pauses SET answer = $3 WHERE handle = $1 AND run = (SELECT position FROM runs WHERE id = $2)",
        );
        self.execute(update.bind(handle).bind(run).bind(answer))
            .await
            .map(drop)
    }

    /// Those of these handles at which a secret was asked for.
    pub async fn secret_pauses(&self, handles: &[&str]) -> Result<Vec<String>> {
        if handles.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql("SELECT DISTINCT handle FROM pauses WHERE is_secret AND handle IN {rows}");
        let query = query.with_rows([handles.iter().map(|handle| Value::from(*handle))]);
        Ok((self
            .rows::<(String,)>(query)
            .await?
            .into_iter()
            .map(|row| row.0))
        .collect())
    }
}
