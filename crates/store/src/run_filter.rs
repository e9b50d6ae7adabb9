//! Which runs a list is to hold, and the statements that find them.

use crate::sql::{Row, Sql, Value, sql};
use crate::visibility::Scope;
use crate::{Result, Status, Store, Visibility};

/// How many runs may be stored between the moment that one starts and its own storing.
const MOST_OUT_OF_ORDER: u32 = 5_000;

/// PostgreSQL reads this many summaries before it asks its index, which is slow for a common word.
const READ_FIRST: i64 = 2_000;

#[derive(Debug, Clone)]
pub struct RunFilter {
    pub visibility: Visibility,
    pub workflow: Option<String>,
    pub status: Option<Status>,
    /// Test runs, in place of real ones.
    pub tests: bool,
    /// A run's summary must have each of its words. The last may be the start of one.
    pub search: String,
    pub searches_errors: bool,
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
    SqliteIndex,
    PostgresIndex,
}

impl RunFilter {
    /// It has no other condition, and no limit yet.
    pub fn new(visibility: Visibility) -> Self {
        Self {
            visibility,
            workflow: None,
            status: None,
            tests: false,
            search: String::new(),
            searches_errors: false,
            step: None,
            since: None,
            until: None,
            before: None,
            limit: 0,
        }
    }

    /// The index has no test runs, and does not know which runs are moving. Both are few.
    fn may_use_index(&self) -> bool {
        let is_moving = matches!(self.status, Some(Status::Queued | Status::Running));
        !self.tests && !is_moving && !self.terms().is_empty()
    }

    /// Left to itself, SQLite takes a range of positions for narrower than a status. Most runs
    /// complete, so an owner is narrower than that one.
    fn best_index(&self, scope: Scope<'_>) -> &'static str {
        let is_narrow = self
            .status
            .is_some_and(|status| status != Status::Completed);
        match (scope, self.tests, self.status, &self.workflow) {
            (_, true, None, _) => " INDEXED BY test_runs_in_order",
            (_, true, Some(_), _) => " INDEXED BY test_runs",
            (Scope::Of { .. }, ..) if !is_narrow => " INDEXED BY runs_by_owner",
            (Scope::NotPrivate, .., None) if !is_narrow => " INDEXED BY open_runs",
            (Scope::NotPrivate, ..) if !is_narrow => " INDEXED BY runs_by_workflow",
            (.., Some(_), Some(_)) => " INDEXED BY runs_by_workflow_and_status",
            _ => " INDEXED BY runs_by_status",
        }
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
        self.add_any(text, value);
    }

    /// With a bare parameter, SQLite would plan the statement again at each use.
    fn add_equal(&mut self, column: &str, text: Option<&str>) {
        self.add(&format!("{column} = CAST(? AS TEXT)"), text);
    }

    /// It holds if it does for one of the values. With none, it is left out.
    fn add_any(&mut self, text: &str, values: impl IntoIterator<Item = impl Into<Value>>) {
        let mut choices = Vec::new();
        for value in values {
            self.values.push(value.into());
            choices.push(text.replace('?', &format!("${}", self.values.len())));
        }
        if !choices.is_empty() {
            self.texts.push(format!("({})", choices.join(" OR ")));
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
            // The offset keeps the planner from walking the runs in order, and testing each one.
            Self::PostgresIndex => (
                "(SELECT * FROM summaries WHERE search_terms(words, steps) @@ CAST($1 AS tsquery) OFFSET 0) AS found
                 CROSS JOIN runs WHERE run = position AND",
                "run",
            ),
            Self::SqliteIndex => (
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
        (columns, position): (&str, fn(&T) -> i64),
        filter: &RunFilter,
        (range, order): (Range, Order),
        limit: usize,
    ) -> Result<Vec<T>> {
        let (mut range, mut found) = (self.within_dates(filter, range).await?, Vec::new());
        for scope in filter.visibility.scopes() {
            let mut rows = Vec::new();
            for (source, range) in self.places_to_look(filter, scope, (range, order)).await? {
                let wanted = limit - rows.len();
                if wanted > 0 && range.above.max(0) < range.below.saturating_sub(1) {
                    let direction = if order == Order::LatestFirst {
                        "DESC"
                    } else {
                        "ASC"
                    };
                    let rest = format!("ORDER BY {} {direction} LIMIT {wanted}", source.tables().1);
                    let query = self.select(columns, filter, (source, range, scope), &rest);
                    rows.extend(self.rows(query).await?);
                }
            }
            found.extend(rows);
            found.sort_by_key(|row| {
                if order == Order::LatestFirst {
                    -position(row)
                } else {
                    position(row)
                }
            });
            found.truncate(limit);
            // The other scopes matter only where they come before the last of a full page.
            match (found.get(limit - 1).map(position), order) {
                (Some(last), Order::LatestFirst) => range.above = last,
                (Some(last), Order::OldestFirst) => range.below = last,
                (None, _) => {}
            }
        }
        Ok(found)
    }

    /// The parts of the range in the order of the walk, each with what finds its runs quickest.
    async fn places_to_look(
        &self,
        filter: &RunFilter,
        scope: Scope<'_>,
        (range, order): (Range, Order),
    ) -> Result<Vec<(Source, Range)>> {
        // PostgreSQL's index knows only words and steps, so whatever else is narrower comes first.
        let is_of_an_owner = self.cluster().is_some() && matches!(scope, Scope::Of { .. });
        if !filter.may_use_index() || is_of_an_owner {
            return Ok(vec![(Source::Runs, range)]);
        }
        let (earlier, last_of_earlier, later) = match (self.cluster(), order) {
            (None, _) => (
                Source::SqliteIndex,
                self.search_index_end().await?,
                Source::Summaries,
            ),
            (Some(_), Order::OldestFirst) => (
                Source::Summaries,
                range.above + READ_FIRST,
                Source::PostgresIndex,
            ),
            (Some(_), Order::LatestFirst) => {
                let last = sql("SELECT coalesce(max(run), 0) FROM summaries");
                let last = self.row::<(i64,)>(last).await?.map_or(0, |row| row.0);
                let start = last.min(range.below).saturating_sub(READ_FIRST);
                (Source::PostgresIndex, start, Source::Summaries)
            }
        };
        let above = range.above.max(last_of_earlier);
        let below = range.below.min(last_of_earlier + 1);
        let mut places = vec![
            (earlier, Range { below, ..range }),
            (later, Range { above, ..range }),
        ];
        if order == Order::LatestFirst {
            places.reverse();
        }
        let has_other_conditions = filter.workflow.is_some() || filter.status.is_some();
        if self.cluster().is_some()
            && has_other_conditions
            && self.has_common_terms(filter, places[0].1).await?
        {
            return Ok(vec![(Source::Runs, range)]);
        }
        Ok(places)
    }

    /// Whether more than a hundredth of the runs in this sample have its words and its step.
    async fn has_common_terms(&self, filter: &RunFilter, sample: Range) -> Result<bool> {
        let terms = RunFilter {
            workflow: None,
            status: None,
            ..filter.clone()
        };
        let place = (Source::Summaries, sample, Scope::NotPrivate);
        let beyond_a_hundredth = format!("LIMIT 1 OFFSET {}", READ_FIRST / 100);
        let found = self.row::<(i64,)>(self.select("run", &terms, place, &beyond_a_hundredth));
        Ok(found.await?.is_some())
    }

    /// Plain chat counts only while it waits for an answer, or is shared.
    pub(crate) fn select(
        &self,
        columns: &str,
        filter: &RunFilter,
        (source, range, scope): (Source, Range, Scope<'_>),
        rest: &str,
    ) -> Sql {
        let (tables, key) = source.tables();
        let tables = tables.replace(
            "{index}",
            self.cluster().map_or(filter.best_index(scope), |_| ""),
        );
        let mut conditions = Conditions::default();
        if source == Source::PostgresIndex {
            conditions.values.push(filter.postgres_query().into());
        }
        match scope {
            // The first form fits a partial index, and the second the column of another.
            Scope::NotPrivate => conditions
                .texts
                .push("NOT is_private AND is_private = false".to_owned()),
            Scope::Of { owner, is_private } => {
                conditions.add_equal("owner", Some(owner.as_str()));
                conditions.texts.push(format!("is_private = {is_private}"));
            }
        }
        conditions.add(&format!("{key} > ?"), Some(range.above));
        conditions.add(&format!("{key} < ?"), Some(range.below));
        conditions.add_equal("workflow", filter.workflow.as_deref());
        conditions.add_equal("status", filter.status.map(Status::as_str));
        // The sum keeps the index of times from being used, as its order is not the list's.
        conditions.add("created_at + 0 >= ?", filter.since);
        conditions.add("created_at + 0 < ?", filter.until);
        if source == Source::SqliteIndex {
            conditions.add("search_index MATCH ?", Some(filter.sqlite_query(scope)));
        } else {
            let find = self.cluster().map_or("instr", |_| "strpos");
            for term in filter.terms() {
                let end = if term.is_prefix { "" } else { " " };
                let spaced = term.spellings.iter().map(|text| format!(" {text}{end}"));
                conditions.add_any(&format!("{find}({}, ?) > 0", term.column), spaced);
            }
        }
        let kind = if filter.tests { "" } else { "NOT" };
        let text = format!(
            "SELECT {columns} FROM {tables} {} AND {kind} is_test AND (NOT plain_chat OR status = 'waiting' OR is_shared) {rest}",
            conditions.texts.join(" AND ")
        );
        conditions.values.into_iter().fold(sql(text), Sql::bind)
    }
}
