//! Which runs a list is to hold, and the statements that find them.

use crate::search_index::{status_term, workflow_term};
use crate::sql::{Row, Sql, Value, sql};
use crate::terms::{self, Reached};
use crate::{Result, Status, Store};

/// How many runs may be stored between the moment that one starts and its own storing.
const MOST_OUT_OF_ORDER: u32 = 5_000;

#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    pub workflow: Option<String>,
    pub status: Option<Status>,
    /// Test runs, in place of real ones.
    pub tests: bool,
    /// A run's summary must have each of its words. The last may be the start of one.
    pub search: String,
    /// The id of a step that a run must have come to.
    pub step: Option<String>,
    /// The earliest time at which it may have started.
    pub since: Option<i64>,
    /// It started before this time.
    pub until: Option<i64>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub limit: u32,
}

/// The positions between these two, which are not among them.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub above: i64,
    pub below: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    LatestFirst,
    OldestFirst,
}

/// Where a statement looks first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Runs,
    Summaries,
    Index,
}

struct Term {
    /// The column of `summaries` that holds it.
    column: &'static str,
    text: String,
    is_prefix: bool,
}

impl RunFilter {
    fn terms(&self) -> Vec<Term> {
        let term = |column, text| Term {
            column,
            text,
            is_prefix: false,
        };
        let words = terms::words(&self.search);
        let mut terms: Vec<_> = words.map(|word| term("words", word)).collect();
        // One letter starts too many words.
        if let Some(last) = terms.last_mut() {
            last.is_prefix = last.text.chars().count() > 1;
        }
        let step = self.step.clone().map(|step| Reached { step, lane: None });
        terms.extend(step.map(|step| term("steps", step.term())));
        terms
    }

    /// The index has no test runs, and does not know which runs are moving. Both are few.
    fn may_use_index(&self) -> bool {
        let is_moving = matches!(self.status, Some(Status::Queued | Status::Running));
        !self.tests && !is_moving && !self.terms().is_empty()
    }

    /// Left to itself, SQLite takes a range of positions for narrower than a status.
    fn best_index(&self) -> &'static str {
        match (self.tests, self.status, &self.workflow) {
            (true, None, _) => " INDEXED BY test_runs_in_order",
            (true, Some(_), _) => " INDEXED BY test_runs",
            (false, Some(_), Some(_)) => " INDEXED BY runs_by_workflow_and_status",
            _ => "",
        }
    }

    /// No term holds a quote.
    fn index_query(&self) -> String {
        let terms = self.terms().into_iter();
        let mut terms: Vec<_> = terms.map(|term| (term.text, term.is_prefix)).collect();
        terms.extend(
            self.workflow
                .as_deref()
                .map(|id| (workflow_term(id), false)),
        );
        terms.extend(self.status.map(|status| (status_term(status), false)));
        let quoted = |(text, is_prefix)| format!("\"{text}\"{}", if is_prefix { "*" } else { "" });
        terms.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// A statement's conditions. Each filter has only its own, so that each can use its index.
#[derive(Default)]
struct Conditions {
    texts: Vec<String>,
    values: Vec<Value>,
}

impl Conditions {
    /// `?` stands for the value.
    fn add(&mut self, text: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.values.push(value.into());
            let name = format!("${}", self.values.len());
            self.texts.push(text.replace('?', &name));
        }
    }
}

impl Source {
    /// The tables in the order in which SQLite is to join them, and the column that orders the first.
    fn tables(self) -> (&'static str, &'static str) {
        match self {
            Self::Runs => (
                "runs{index} LEFT JOIN summaries ON run = position WHERE",
                "position",
            ),
            Self::Summaries => ("summaries CROSS JOIN runs WHERE run = position AND", "run"),
            Self::Index => (
                "search_index CROSS JOIN runs CROSS JOIN summaries WHERE position = search_index.rowid AND run = position AND",
                "search_index.rowid",
            ),
        }
    }
}

impl Store {
    /// Runs are stored in about the order of time, so dates narrow the positions to look at. The
    /// first or the last position of those days is among the runs that are nearest to that end.
    pub(crate) async fn within_dates(&self, filter: &RunFilter, mut range: Range) -> Result<Range> {
        let end = async |pick: &str, direction: &str| {
            let query = sql(format!(
                "SELECT coalesce({pick}(position), 0) FROM (SELECT position FROM runs WHERE created_at >= $1 AND created_at < $2
                 ORDER BY created_at {direction} LIMIT {MOST_OUT_OF_ORDER}) AS nearest"
            ))
            .bind(filter.since.unwrap_or(i64::MIN))
            .bind(filter.until.unwrap_or(i64::MAX));
            Result::Ok(self.row::<(i64,)>(query).await?.map_or(0, |row| row.0))
        };
        if filter.since.is_some() {
            range.above = match end("min", "ASC").await? {
                0 => range.below,
                first => range.above.max(first - 1),
            };
        }
        if filter.until.is_some() {
            range.below = range.below.min(end("max", "DESC").await? + 1);
        }
        Ok(range)
    }

    /// These columns of `runs` and `summaries`, for the first runs in the range that fit.
    pub(crate) async fn find_runs<T: Row>(
        &self,
        columns: &str,
        filter: &RunFilter,
        (range, order): (Range, Order),
        limit: usize,
    ) -> Result<Vec<T>> {
        let range = self.within_dates(filter, range).await?;
        let mut parts = vec![(Source::Runs, range)];
        if filter.may_use_index() {
            let end = self.search_index_end().await?;
            let (above, below) = (range.above.max(end), range.below.min(end + 1));
            parts = vec![
                (Source::Summaries, Range { above, ..range }),
                (Source::Index, Range { below, ..range }),
            ];
        }
        let direction = match order {
            Order::LatestFirst => "DESC",
            Order::OldestFirst => {
                parts.reverse();
                "ASC"
            }
        };
        let mut rows = Vec::new();
        for (source, range) in parts {
            let wanted = limit - rows.len();
            if wanted > 0 && range.above.max(0) < range.below.saturating_sub(1) {
                let rest = format!("ORDER BY {} {direction} LIMIT {wanted}", source.tables().1);
                let query = self.select(columns, filter, (source, range), &rest);
                rows.extend(self.rows(query).await?);
            }
        }
        Ok(rows)
    }

    /// Plain chat counts only while it waits for an answer.
    pub(crate) fn select(
        &self,
        columns: &str,
        filter: &RunFilter,
        (source, range): (Source, Range),
        rest: &str,
    ) -> Sql {
        let (tables, key) = source.tables();
        let tables = tables.replace(
            "{index}",
            self.cluster().map_or(filter.best_index(), |_| ""),
        );
        let mut conditions = Conditions::default();
        conditions.add(&format!("{key} > ?"), Some(range.above));
        conditions.add(&format!("{key} < ?"), Some(range.below));
        conditions.add("workflow = ?", filter.workflow.as_deref());
        conditions.add("status = ?", filter.status.map(Status::as_str));
        // The sum keeps the index of times from being used, as its order is not the list's.
        conditions.add("created_at + 0 >= ?", filter.since);
        conditions.add("created_at + 0 < ?", filter.until);
        if source == Source::Index {
            conditions.add("search_index MATCH ?", Some(filter.index_query()));
        } else {
            let find = self.cluster().map_or("instr", |_| "strpos");
            for term in filter.terms() {
                let spaced = format!(" {}{}", term.text, if term.is_prefix { "" } else { " " });
                conditions.add(&format!("{find}({}, ?) > 0", term.column), Some(spaced));
            }
        }
        let kind = if filter.tests { "" } else { "NOT" };
        let text = format!(
            "SELECT {columns} FROM {tables} {} AND {kind} is_test AND (NOT plain_chat OR status = 'waiting') {rest}",
            conditions.texts.join(" AND ")
        );
        conditions.values.into_iter().fold(sql(text), Sql::bind)
    }
}
