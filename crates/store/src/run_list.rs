//! Listing and counting runs.

use crate::records::variant;
use crate::sql::sql;
use crate::{QuestionRecord, Result, RunRecord, Status, Store};

const QUESTIONS_LISTED: u32 = 3;
const A_DAY_MS: i64 = 24 * 3_600_000;

#[derive(Debug, Default)]
pub struct RunFilter {
    pub workflow: Option<String>,
    pub status: Option<Status>,
    /// Test runs, in place of real ones.
    pub tests: bool,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: u32,
}

pub struct ListedRun {
    pub record: RunRecord,
    pub status: Status,
    pub ended_at: Option<i64>,
    pub tokens: u64,
    /// The first few, in the order in which they were asked.
    pub questions: Vec<QuestionRecord>,
    pub question_count: u64,
}

#[derive(Default)]
pub struct RunList {
    pub runs: Vec<ListedRun>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

type ListRow = (i64, String, String, Option<i64>, i64, Option<String>, i64);

fn listed(
    (_, info, status, ended_at, tokens, questions, question_count): ListRow,
) -> Result<ListedRun> {
    Ok(ListedRun {
        record: serde_json::from_str(&info)?,
        status: variant(&status)?,
        ended_at,
        tokens: tokens as u64,
        question_count: question_count as u64,
        questions: serde_json::from_str(&format!("[{}]", questions.unwrap_or_default()))?,
    })
}

impl Store {
    /// The latest first. Plain chat is listed only while it waits for an answer.
    pub async fn runs(&self, filter: &RunFilter) -> Result<RunList> {
        // Each filter has a statement of its own, so that each can use its index.
        let workflow = (filter.workflow.as_ref()).map_or("$1 IS NULL", |_| "workflow = $1");
        let status = filter.status.map_or("$2 IS NULL", |_| "status = $2");
        let kind = if filter.tests {
            "is_test"
        } else {
            "NOT is_test"
        };
        let query = sql(format!(
            "SELECT position, info, status, ended_at, tokens,
                 (SELECT string_agg(body, ',' ORDER BY number) FROM
                     (SELECT body, number FROM questions WHERE run = position ORDER BY number LIMIT {QUESTIONS_LISTED}) AS listed),
                 (SELECT count(*) FROM questions WHERE run = position)
             FROM runs WHERE {workflow} AND {status} AND {kind} AND (NOT plain_chat OR status = 'waiting') AND position < $3
             ORDER BY position DESC LIMIT $4"
        ))
        .bind(filter.workflow.as_deref())
        .bind(filter.status.map(Status::as_str))
        .bind(filter.before.unwrap_or(i64::MAX))
        .bind(i64::from(filter.limit) + 1);
        let mut rows: Vec<ListRow> = self.rows(query).await?;
        let has_more = rows.len() > filter.limit as usize;
        rows.truncate(filter.limit as usize);
        Ok(RunList {
            next: rows.last().filter(|_| has_more).map(|row| row.0),
            runs: rows.into_iter().map(listed).collect::<Result<_>>()?,
        })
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
