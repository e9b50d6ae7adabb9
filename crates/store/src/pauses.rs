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
    /// A hash of the run's inputs.
    pub inputs: String,
    pub answer: Option<GivenAnswer>,
}

/// Hashes of an answer's text, and of its request's idempotency key.
#[derive(Debug, Clone, PartialEq)]
pub struct GivenAnswer {
    pub text: String,
    pub key: Option<String>,
}

impl Store {
    pub async fn add_pause(&self, handle: &str, pause: &Pause) -> Result<()> {
        let insert = sql(
            "INSERT INTO pauses (handle, run, last_event, question, inputs)
             SELECT $1, position, $3, $4, $5 FROM runs WHERE id = $2 ON CONFLICT DO NOTHING",
        )
        .bind(handle)
        .bind(&pause.run)
        .bind(pause.last_event)
        .bind(pause.question.as_deref())
        .bind(pause.inputs.as_str());
        self.execute(insert).await.map(drop)
    }

    /// The latest run's first. Conversations that are word for word the same share a handle.
    pub async fn pauses(&self, handle: &str) -> Result<Vec<Pause>> {
        let query = sql(
            "SELECT id, p.last_event, question, inputs, answer, answer_key FROM pauses p JOIN runs ON position = run
             WHERE handle = $1 ORDER BY run DESC LIMIT $2",
        );
        let pause = |(run, last_event, question, inputs, answer, key): (
            String,
            i64,
            _,
            _,
            Option<String>,
            _,
        )| Pause {
            run: run.into(),
            last_event: last_event as u64,
            question,
            inputs,
            answer: answer.map(|text| GivenAnswer { text, key }),
        };
        let rows = self.rows(query.bind(handle).bind(MOST_FOUND)).await?;
        Ok(rows.into_iter().map(pause).collect())
    }

    /// False if another answer was first. Without an answer, it takes back the one that is there.
    pub async fn claim_pause(
        &self,
        handle: &str,
        run: &RunId,
        answer: Option<&GivenAnswer>,
    ) -> Result<bool> {
        let if_free = if answer.is_some() {
            " AND answer IS NULL"
        } else {
            ""
        };
        let update = sql(format!(
            "UPDATE pauses SET answer = $3, answer_key = $4
             WHERE handle = $1 AND run = (SELECT position FROM runs WHERE id = $2){if_free}"
        ))
        .bind(handle)
        .bind(run)
        .bind(answer.map(|answer| answer.text.as_str()))
        .bind(answer.and_then(|answer| answer.key.as_deref()));
        Ok(self.execute(update).await? > 0)
    }

    pub async fn add_secret_prompt(&self, hash: &str) -> Result<()> {
        let insert = sql("INSERT INTO secret_prompts (hash) VALUES ($1) ON CONFLICT DO NOTHING");
        self.execute(insert.bind(hash)).await.map(drop)
    }

    /// Those of these hashes whose replies asked for a secret.
    pub async fn secret_prompts(&self, hashes: &[&str]) -> Result<Vec<String>> {
        if hashes.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql("SELECT hash FROM secret_prompts WHERE hash IN {rows}");
        let query = query.with_rows([hashes.iter().map(|hash| Value::from(*hash))]);
        let rows: Vec<(String,)> = self.rows(query).await?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }
}
