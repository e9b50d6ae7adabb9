//! Each run's log.

use baton_api::RunStatus;
use baton_engine::{Event, Outcome, Run};
use sqlx::AnyConnection;

use crate::postgres::lease;
use crate::{Lease, Result, Store, StoreError, plain};

/// A longer time limit is woken for then, as PostgreSQL's dates do not go on for ever.
const LATEST_WAKING: i64 = 100_000_000_000_000;

impl Store {
    /// Adds the events that follow the first `expected`, or fails with [`StoreError::Conflict`] if
    /// the log holds any other number. `run` has had them applied.
    ///
    /// In a cluster, a run that is being driven takes only its present lease. Any other takes
    /// none, and is then queued if it can move.
    pub async fn append(
        &self,
        id: &str,
        lease: Option<&Lease>,
        run: &Run,
        expected: u64,
        events: &[Event],
    ) -> Result<()> {
        let (id, lease, is_shared) = (plain(id), lease.cloned(), self.cluster().is_some());
        let (body, status) = (serde_json::to_string(events)?, run.status());
        let last_event = run.event_count();
        let tokens = events.iter().map(|event| match event.settled.as_deref() {
            Some((_, Outcome::Reply(reply))) => reply.tokens() as i64,
            _ => 0,
        });
        let wake_at = run.next_deadline().filter(|_| status == RunStatus::Waiting);
        let update = sqlx::query_as(
            "UPDATE runs SET last_event = $3, status = $4, questions = $5, tokens = tokens + $6, wake_at = $7, ended_at = $8
             WHERE id = $1 AND last_event = $2 RETURNING position, chat",
        )
        .bind(id.clone())
        .bind(expected as i64)
        .bind(last_event as i64)
        .bind(status.as_str())
        .bind(serde_json::to_string(&run.questions())?)
        .bind(tokens.sum::<i64>())
        .bind(wake_at.map(|(at, _)| at.min(LATEST_WAKING)))
        .bind(events.last().filter(|_| status.is_finished()).map(|event| event.at));
        let ended = status.is_finished().then(|| run.clone());
        self.write(move |db| {
            Box::pin(async move {
                if is_shared {
                    lease::lock(db, &id, lease.as_ref()).await?;
                }
                let row: Option<(i64, Option<String>)> = update.fetch_optional(&mut *db).await?;
                let (position, chat) = row.ok_or(StoreError::Conflict)?;
                insert(db, position, last_event, body).await?;
                if let Some((chat, run)) = chat.zip(ended) {
                    crate::chats::remember(db, &chat, position, &run).await?;
                }
                if is_shared && lease.is_none() {
                    lease::hand_on(db, &id).await?;
                }
                Ok(1)
            })
        })
        .await
        .map(drop)
    }

    /// The events that follow the first `after`.
    pub async fn events(&self, id: &str, after: u64) -> Result<Vec<Event>> {
        let sql = "SELECT e.last_event, e.body FROM events e JOIN runs ON e.run = position WHERE id = $1 AND e.last_event > $2 ORDER BY e.last_event";
        let rows: Vec<(i64, String)> = sqlx::query_as(sql)
            .bind(plain(id))
            .bind(i64::try_from(after).unwrap_or(i64::MAX))
            .fetch_all(&self.pool)
            .await?;
        let mut events = Vec::new();
        for (last, body) in rows {
            let batch: Vec<Event> = serde_json::from_str(&body)?;
            let known = batch.len().saturating_sub((last as u64 - after) as usize);
            events.extend(batch.into_iter().skip(known));
        }
        Ok(events)
    }
}

pub(crate) async fn insert(
    db: &mut AnyConnection,
    run: i64,
    last_event: u64,
    body: String,
) -> Result<()> {
    let insert = sqlx::query("INSERT INTO events (run, last_event, body) VALUES ($1, $2, $3)");
    let insert = insert.bind(run).bind(last_event as i64).bind(body);
    Ok(insert.execute(db).await.map(drop)?)
}
