//! Listing and counting runs.

use std::collections::BTreeMap;

use crate::records::variant;
use crate::run_filter::{Order, Range, Source};
use crate::sql::sql;
use crate::{
    QuestionRecord, Reached, Result, ResultsRecord, RunFilter, RunId, RunRecord, Sharing, Status,
    Store, StoreError,
};

const QUESTIONS_LISTED: u32 = 3;
const A_DAY_MS: i64 = 24 * 3_600_000;

const ALL: Range = Range {
    above: 0,
    below: i64::MAX,
};

pub struct ListedRun {
    pub record: RunRecord,
    pub status: Status,
    pub ended_at: Option<i64>,
    pub tokens: u64,
    /// In billionths, if it is known.
    pub cost: Option<u64>,
    /// The first few, in the order in which they were asked.
    pub questions: Vec<QuestionRecord>,
    pub question_count: u64,
    pub results: ResultsRecord,
    pub sharing: Sharing,
}

#[derive(Default)]
pub struct RunList {
    pub runs: Vec<ListedRun>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

/// Of the runs that have waited or ended.
#[derive(Debug, Default)]
pub struct PathTally {
    pub runs: u64,
    pub reached: BTreeMap<Reached, u64>,
}

type Json = Option<String>;
type ListRow = (
    i64,
    String,
    String,
    Option<i64>,
    i64,
    Json,
    Json,
    i64,
    bool,
    bool,
    Option<i64>,
);

fn listed(
    (
        _,
        info,
        status,
        ended_at,
        tokens,
        results,
        questions,
        question_count,
        is_private,
        is_shared,
        cost,
    ): ListRow,
) -> Result<ListedRun> {
    Ok(ListedRun {
        record: serde_json::from_str(&info)?,
        status: variant(&status)?,
        ended_at,
        sharing: Sharing::of(is_private, is_shared),
        tokens: tokens as u64,
        cost: cost.map(|cost| cost as u64),
        question_count: question_count as u64,
        results: serde_json::from_str(results.as_deref().unwrap_or("{}"))?,
        questions: serde_json::from_str(&format!("[{}]", questions.unwrap_or_default()))?,
    })
}

impl Store {
    /// The latest first. Plain chat is listed only while it waits for an answer.
    pub async fn runs(&self, filter: &RunFilter) -> Result<RunList> {
        let columns = format!(
            "position, info, status, ended_at, tokens, results,
             (SELECT string_agg(body, ',' ORDER BY number) FROM
                 (SELECT body, number FROM questions WHERE run = position ORDER BY number LIMIT {QUESTIONS_LISTED}) AS listed),
             (SELECT count(*) FROM questions WHERE run = position), is_private, is_shared, cost"
        );
        let below = filter.before.unwrap_or(i64::MAX);
        let walk = (Range { below, ..ALL }, Order::LatestFirst);
        let found = self.find_runs(
            (&columns, |row: &ListRow| row.0),
            filter,
            walk,
            filter.limit as usize + 1,
        );
        let mut rows: Vec<ListRow> = found.await?;
        let has_more = rows.len() > filter.limit as usize;
        rows.truncate(filter.limit as usize);
        Ok(RunList {
            next: rows.last().filter(|_| has_more).map(|row| row.0),
            runs: rows.into_iter().map(listed).collect::<Result<_>>()?,
        })
    }

    /// Of the runs that fit, the nearest that is newer than this one, and the nearest that is older.
    pub async fn neighbours(&self, id: &RunId, filter: &RunFilter) -> Result<[Option<RunId>; 2]> {
        let query = sql("SELECT position FROM runs WHERE id = $1").bind(id);
        let (own,): (i64,) = self.row(query).await?.ok_or(StoreError::NoSuchRun)?;
        let nearest = async |walk| {
            let found = self.find_runs(
                ("position, id", |row: &(i64, String)| row.0),
                filter,
                walk,
                1,
            );
            Result::Ok(found.await?.pop().map(|(_, id)| RunId::from(id)))
        };
        Ok([
            nearest((Range { above: own, ..ALL }, Order::OldestFirst)).await?,
            nearest((Range { below: own, ..ALL }, Order::LatestFirst)).await?,
        ])
    }

    /// How many of the runs that fit have come to each step, and chosen each lane.
    pub async fn tally_paths(&self, filter: &RunFilter) -> Result<PathTally> {
        let (range, mut rows) = (self.within_dates(filter, ALL).await?, Vec::new());
        for scope in filter.visibility.scopes() {
            let place = (Source::Summaries, range, scope);
            let query = self.select("steps, count(*)", filter, place, "GROUP BY steps");
            rows.extend(self.rows::<(String, i64)>(query).await?);
        }
        let mut tally = PathTally::default();
        for (steps, count) in rows {
            tally.runs += count as u64;
            for reached in steps.split(' ').filter_map(Reached::from_term) {
                *tally.reached.entry(reached).or_default() += count as u64;
            }
        }
        Ok(tally)
    }

    /// The test runs that still wait, a day after they were started.
    pub async fn forgotten_tests(&self, now: i64) -> Result<Vec<RunRecord>> {
        let query = sql("SELECT info FROM runs WHERE status = 'waiting' AND is_test");
        let mut forgotten = Vec::new();
        for (info,) in self.rows::<(String,)>(query).await? {
            let run: RunRecord = serde_json::from_str(&info)?;
            forgotten.extend((run.test && run.created_at < now - A_DAY_MS).then_some(run));
        }
        Ok(forgotten)
    }

    /// Test runs do not count.
    pub async fn count(&self, status: Status) -> Result<u64> {
        // Two counts, so that each reads only an index.
        let query = sql("SELECT (SELECT count(*) FROM runs WHERE status = $1) -
             (SELECT count(*) FROM runs WHERE status = $1 AND is_test)");
        let row: Option<(i64,)> = self.row(query.bind(status.as_str())).await?;
        Ok(row.map_or(0, |(count,)| count as u64))
    }
}
