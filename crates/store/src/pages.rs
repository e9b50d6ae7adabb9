//! Reading a page at a time, so that a read costs what it gives and not what is stored.

use baton_engine::{Event, FORMAT_VERSION};

use crate::events::parse_last;
use crate::sql::sql;
use crate::{ChatId, Result, RunId, RunRecord, Store, StoreError};

/// A page ends with the commit that brings it to this many.
const EVENTS_ON_A_PAGE: u64 = 256;

/// Whole commits of a run's log. They are not parsed yet, so the caller chooses the thread for that.
pub struct EventPage {
    after: u64,
    commits: Vec<String>,
    /// The number of its last event.
    pub end: u64,
    /// How many events the run has by now.
    pub total: u64,
}

impl EventPage {
    pub fn parse(&self) -> Result<Vec<Event>> {
        parse_last(&self.commits, self.end - self.after)
    }

    /// Whether parsing it takes about as long as handing it to another thread would.
    pub fn is_small(&self) -> bool {
        self.commits.iter().map(String::len).sum::<usize>() < 8 << 10
    }
}

pub struct TurnPage {
    /// The oldest first.
    pub turns: Vec<RunRecord>,
    /// How many come before these.
    pub earlier: u64,
    /// The `before` that gives those.
    pub next: Option<i64>,
}

impl Store {
    /// Some of the events that follow the first `after`.
    pub async fn event_page(&self, id: &RunId, after: u64) -> Result<EventPage> {
        let signed = |number: u64| i64::try_from(number).unwrap_or(i64::MAX);
        // The cast keeps SQLite from planning it again at each use.
        let query = sql(
            "SELECT (SELECT max(last_event) FROM events WHERE run = position), e.last_event, e.body
             FROM runs LEFT JOIN events e ON e.run = position AND e.last_event > $2 AND e.last_event <=
                 coalesce((SELECT min(last_event) FROM events WHERE run = position AND last_event >= $3), $3)
             WHERE id = CAST($1 AS TEXT) ORDER BY e.last_event",
        )
        .bind(id)
        .bind(signed(after))
        .bind(signed(after.saturating_add(EVENTS_ON_A_PAGE)));
        let rows: Vec<(Option<i64>, Option<i64>, Option<String>)> = self.rows(query).await?;
        let &(total, end, _) = rows.last().ok_or(StoreError::NoSuchRun)?;
        Ok(EventPage {
            after,
            commits: rows.into_iter().filter_map(|(_, _, body)| body).collect(),
            end: end.map_or(after, |end| end as u64),
            total: total.unwrap_or(0) as u64,
        })
    }

    /// The hash of a run's sources, without the rest of its start, which holds its chat's history.
    pub async fn bundle_of(&self, id: &RunId) -> Result<String> {
        let query =
            sql("SELECT format, bundle FROM runs JOIN starts ON run = position WHERE id = $1");
        match self.row::<(i32, String)>(query.bind(id)).await? {
            None => Err(StoreError::NoSuchRun),
            Some((format, _)) if format as u32 > FORMAT_VERSION => Err(StoreError::TooNew),
            Some((_, bundle)) => Ok(bundle),
        }
    }

    /// The latest turns, or those before a page's `next`.
    pub async fn turn_page(
        &self,
        chat: &ChatId,
        before: Option<i64>,
        limit: u32,
    ) -> Result<TurnPage> {
        // One statement, so that the count and the rows agree.
        let query = sql(
            "SELECT position, info, (SELECT count(*) FROM runs WHERE chat = $1 AND position < $2)
             FROM runs WHERE chat = $1 AND position < $2 ORDER BY position DESC LIMIT $3",
        )
        .bind(chat)
        .bind(before.unwrap_or(i64::MAX))
        .bind(i64::from(limit));
        let rows: Vec<(i64, String, i64)> = self.rows(query).await?;
        let earlier = rows
            .last()
            .map_or(0, |row| row.2 as u64 - rows.len() as u64);
        let parse = |(_, info, _): &(_, String, _)| Ok(serde_json::from_str(info)?);
        Ok(TurnPage {
            turns: rows.iter().rev().map(parse).collect::<Result<_>>()?,
            earlier,
            next: rows.last().filter(|_| earlier > 0).map(|row| row.0),
        })
    }
}
