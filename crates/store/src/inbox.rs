//! Whom each open question waits for. Its rows here go when the question's own does.

use baton_engine::Key;

use crate::sql::{Sql, Value, sql};
use crate::{QuestionRecord, Result, RunId, RunRecord, Store, StoreError, UserId};

const ROWS_AT_ONCE: usize = 200;

/// A person's inbox is made of several of these.
#[derive(Debug, Clone)]
pub enum Tray {
    /// What is assigned to this email or group.
    To(String),
    /// The unassigned questions of this owner's runs.
    Own(UserId),
    /// The assigned ones.
    From(UserId),
}

impl Tray {
    fn name(&self) -> String {
        match self {
            Self::To(assignee) => format!("to:{assignee}"),
            Self::Own(owner) => format!("own:{owner}"),
            Self::From(owner) => format!("from:{owner}"),
        }
    }
}

/// When a question was asked, its run's position and its key. An inbox is in this order.
pub type InboxPlace = [i64; 3];

pub struct InboxRow {
    pub place: InboxPlace,
    pub run: RunRecord,
    pub question: QuestionRecord,
}

/// Both as of one moment. A key is never used twice, and its assignees never change.
#[derive(Default)]
pub struct QuestionStanding {
    pub is_open: bool,
    pub wants_file: bool,
    /// None in a test run.
    pub assignees: Vec<String>,
}

/// For new questions, each with its assignees.
pub(crate) fn insert(run: &RunId, asked: &[(Key, Vec<String>)], at: i64) -> Result<Vec<Sql>> {
    let (mut of_owner, mut of_others, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
    for (key, assignees) in asked {
        if assignees.is_empty() {
            of_owner.push((*key, Tray::Own(UserId::earliest()).name()));
            continue;
        }
        of_owner.push((*key, Tray::From(UserId::earliest()).name()));
        of_others.extend((assignees.iter()).map(|name| (*key, Tray::To(name.clone()).name())));
        assignments.push((*key, serde_json::to_string(assignees)?));
    }
    const SOURCE: &str = "FROM runs, (VALUES {rows}) AS asked WHERE id = $1 AND NOT is_test";
    let into_inbox = |tray: &str| {
        let columns = "run, question, tray, asked_at";
        let text =
            format!("INSERT INTO inbox ({columns}) SELECT position, column1, {tray}, $2 {SOURCE}");
        sql(text).bind(run).bind(at)
    };
    let into_assignments = || {
        let columns = "run, question, assignees";
        let text = format!(
            "INSERT INTO assignments ({columns}) SELECT position, column1, column2 {SOURCE}"
        );
        sql(text).bind(run)
    };
    // The earliest owner's id is empty, so those names end where the real owner's goes.
    let mut statements = in_batches(&of_owner, || into_inbox("column2 || owner"));
    statements.extend(in_batches(&of_others, || into_inbox("column2")));
    statements.extend(in_batches(&assignments, into_assignments));
    Ok(statements)
}

fn in_batches(rows: &[(Key, String)], statement: impl Fn() -> Sql) -> Vec<Sql> {
    let values = |(key, text): &(Key, String)| [(*key).into(), text.as_str().into()];
    let batches = rows.chunks(ROWS_AT_ONCE);
    (batches.map(|rows| statement().with_rows(rows.iter().map(values)))).collect()
}

fn names(trays: &[Tray]) -> impl Iterator<Item = [Value; 1]> {
    trays.iter().map(|tray| [tray.name().into()])
}

impl Store {
    pub async fn question_standing(&self, run: &RunId, key: Key) -> Result<QuestionStanding> {
        let query = sql(
            "SELECT (SELECT body FROM questions WHERE run = position AND number = $2),
             (SELECT assignees FROM assignments WHERE run = position AND question = $2) FROM runs WHERE id = $1",
        );
        let row: Option<(Option<String>, Option<String>)> =
            self.row(query.bind(run).bind(key)).await?;
        let (open, assignees) = row.ok_or(StoreError::NoSuchRun)?;
        let open: Option<crate::QuestionRecord> =
            serde_json::from_str(open.as_deref().unwrap_or("null"))?;
        let assignees = serde_json::from_str(assignees.as_deref().unwrap_or("[]"))?;
        Ok(QuestionStanding {
            is_open: open.is_some(),
            wants_file: open.is_some_and(|question| question.wants_file),
            assignees,
        })
    }

    /// The latest first. Each tray is read in its index's order, so a page costs what it holds.
    pub async fn inbox(
        &self,
        trays: &[Tray],
        before: Option<InboxPlace>,
        limit: u32,
    ) -> Result<Vec<InboxRow>> {
        let filled = sql(
            "SELECT column1 FROM (VALUES {rows}) AS own WHERE EXISTS (SELECT 1 FROM inbox WHERE tray = column1)",
        );
        let mut found: Vec<(i64, i64, i64, String, String)> = Vec::new();
        for (tray,) in self
            .rows::<(String,)>(filled.with_rows(names(trays)))
            .await?
        {
            let page = sql(
                "SELECT asked_at, page.run, question, info, body FROM
                 (SELECT asked_at, run, question FROM inbox WHERE tray = $1 AND (asked_at, run, question) < ($2, $3, $4)
                  ORDER BY asked_at DESC, run DESC, question DESC LIMIT $5) AS page
                 JOIN questions ON questions.run = page.run AND number = question JOIN runs ON position = page.run",
            );
            let place = before.unwrap_or([i64::MAX; 3]);
            let page = place.into_iter().fold(page.bind(tray), Sql::bind);
            found.extend(self.rows(page.bind(i64::from(limit))).await?);
            found.sort_by_key(|row| std::cmp::Reverse((row.0, row.1, row.2)));
            found.dedup_by_key(|row| (row.1, row.2));
            found.truncate(limit as usize);
        }
        let row = |(at, run, key, info, body): (i64, i64, i64, String, String)| {
            Ok(InboxRow {
                place: [at, run, key],
                run: serde_json::from_str(&info)?,
                question: serde_json::from_str(&body)?,
            })
        };
        found.into_iter().map(row).collect()
    }

    /// It stops counting at `most`.
    pub async fn count_inbox(&self, trays: &[Tray], most: u64) -> Result<u64> {
        // A tray at a time, or PostgreSQL would read every row before it left out the repeats.
        let query = match self.cluster() {
            None => "SELECT count(*) FROM (SELECT DISTINCT run, question FROM inbox WHERE tray IN (VALUES {rows}) LIMIT $1)",
            Some(_) => "SELECT least(count(DISTINCT (run, question)), $1) FROM (VALUES {rows}) AS own,
                LATERAL (SELECT run, question FROM inbox WHERE tray = column1 ORDER BY asked_at LIMIT $1) AS held",
        };
        let query = sql(query).bind(most).with_rows(names(trays));
        Ok(self.row::<(i64,)>(query).await?.map_or(0, |row| row.0) as u64)
    }

    /// The first of a run's other questions that is in one of the trays.
    pub async fn next_in_inbox(
        &self,
        trays: &[Tray],
        run: &RunId,
        key: Key,
    ) -> Result<Option<Key>> {
        let query = sql(
            "SELECT question FROM inbox WHERE run = (SELECT position FROM runs WHERE id = $1) AND question <> $2
             AND tray || '' IN (VALUES {rows}) ORDER BY question LIMIT 1",
        );
        let query = query.bind(run).bind(key).with_rows(names(trays));
        Ok(self.row::<(i64,)>(query).await?.map(|row| row.0 as Key))
    }
}
