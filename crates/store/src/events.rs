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
        let wanted = rows.last().map_or(0, |(last, _)| *last as u64 - after);
        parse_last(rows.iter().map(|(_, commit)| commit), wanted)
    }
}

/// The last `count` events of these commits, the first of which may begin with others.
pub(crate) fn parse_last<'a>(
    commits: impl IntoIterator<Item = &'a String>,
    count: u64,
) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for commit in commits {
        events.extend(serde_json::from_str::<Vec<Event>>(commit)?);
    }
    events.drain(..events.len().saturating_sub(count as usize));
    Ok(events)
}

/// `body` is a JSON array of events, the last of which has the number `last_event`.
pub(crate) fn insert(run: &RunId, last_event: u64, body: String) -> Sql {
    sql("INSERT INTO events (run, last_event, body) SELECT position, $2, $3 FROM runs WHERE id = $1")
        .bind(run)
        .bind(last_event)
        .bind(body)
}
