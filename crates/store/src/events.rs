//! Each run's log.

use baton_api::RunStatus;
use baton_engine::{Event, Outcome, Run};
use sqlx::SqliteConnection;

use crate::{Result, Store, StoreError};

impl Store {
    /// Adds the events that follow the first `expected`, or fails with [`StoreError::Conflict`] if
    /// the log holds any other number. `run` has had them applied.
    pub async fn append(&self, id: &str, run: &Run, expected: u64, events: &[Event]) -> Result<()> {
        let (body, status) = (serde_json::to_string(events)?, run.status());
        let tokens = events.iter().map(|event| match event.settled.as_deref() {
            Some((_, Outcome::Reply(reply))) => reply.tokens() as i64,
            _ => 0,
        });
        let update = sqlx::query_as(
            "UPDATE runs SET last_event = $3, status = $4, questions = $5, tokens = tokens + $6, wake_at = $7, ended_at = $8
             WHERE id = $1 AND last_event = $2 RETURNING position, chat",
        )
        .bind(id)
        .bind(expected as i64)
        .bind(run.event_count() as i64)
        .bind(status.as_str())
        .bind(serde_json::to_string(&run.questions())?)
        .bind(tokens.sum::<i64>())
        .bind(run.next_deadline().filter(|_| status == RunStatus::Waiting).map(|(at, _)| at))
        .bind(events.last().filter(|_| status.is_finished()).map(|event| event.at));
        let mut transaction = self.transaction().await?;
        let (position, chat): (i64, Option<String>) = update
            .fetch_optional(&mut *transaction)
            .await?
            .ok_or(StoreError::Conflict)?;
        insert(&mut transaction, position, run.event_count(), body).await?;
        if let Some(chat) = chat.filter(|_| status.is_finished()) {
            let update =
                sqlx::query("UPDATE runs SET reply = $2 WHERE position = $1").bind(position);
            update
                .bind(run.report().messages.join("\n\n"))
                .execute(&mut *transaction)
                .await?;
            let update = sqlx::query("UPDATE chats SET globals = $2 WHERE id = $1").bind(chat);
            update
                .bind(serde_json::to_string(&run.global())?)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The events that follow the first `after`.
    pub async fn events(&self, id: &str, after: u64) -> Result<Vec<Event>> {
        let sql = "SELECT e.last_event, e.body FROM events e JOIN runs ON e.run = position WHERE id = $1 AND e.last_event > $2 ORDER BY e.last_event";
        let rows: Vec<(u64, String)> = sqlx::query_as(sql)
            .bind(id)
            .bind(i64::try_from(after).unwrap_or(i64::MAX))
            .fetch_all(&self.readers)
            .await?;
        let mut events = Vec::new();
        for (last, body) in rows {
            let batch: Vec<Event> = serde_json::from_str(&body)?;
            let known = batch.len().saturating_sub((last - after) as usize);
            events.extend(batch.into_iter().skip(known));
        }
        Ok(events)
    }
}

pub(crate) async fn insert(
    connection: &mut SqliteConnection,
    run: i64,
    last_event: u64,
    body: String,
) -> Result<()> {
    let insert = sqlx::query("INSERT INTO events (run, last_event, body) VALUES ($1, $2, $3)");
    insert
        .bind(run)
        .bind(last_event as i64)
        .bind(body)
        .execute(connection)
        .await?;
    Ok(())
}
