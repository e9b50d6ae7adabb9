//! Each run's log: a row for each commit.

use baton_engine::Event;

use crate::sql::{Sql, sql};
use crate::{Result, RunId, Store};

impl Store {
    /// The events that follow the first `after`.
    pub async fn events(&self, id: &RunId, after: u64) -> Result<Vec<Event>> {
        let query = sql(
            "SELECT e.last_event, e.body FROM events e JOIN runs ON e.run = position WHERE id = $1 AND e.last_event > $2 ORDER BY e.last_event",
        );
        let rows: Vec<(i64, String)> = self.rows(query.bind(id).bind(after)).await?;
        let mut events = Vec::new();
        for (last, body) in rows {
            let batch: Vec<Event> = serde_json::from_str(&body)?;
            let known = batch.len().saturating_sub((last as u64 - after) as usize);
            events.extend(batch.into_iter().skip(known));
        }
        Ok(events)
    }
}

/// `body` is a JSON array of events, the last of which has the number `last_event`.
pub(crate) fn insert(run: &RunId, last_event: u64, body: String) -> Sql {
    sql("INSERT INTO events (run, last_event, body) SELECT position, $2, $3 FROM runs WHERE id = $1")
        .bind(run)
        .bind(last_event)
        .bind(body)
}
