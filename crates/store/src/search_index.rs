//! SQLite's index of the summaries' terms. It covers the runs up to a position, and a search reads
//! the summaries of later ones, so what is found never depends on how far it has got.

use std::fmt::Write;

use crate::sql::sql;
use crate::visibility::Scope;
use crate::{Result, Status, Store};

/// Runs can commit between two batches.
const RUNS_AT_ONCE: i64 = 200;

/// It follows from the summaries, and may still hold the words of deleted runs.
pub(crate) const EMPTY_IT: &str = "INSERT INTO search_index (search_index) VALUES ('delete-all');
    UPDATE search_index_end SET position = 0";

impl Store {
    /// The position of the last run that the index covers.
    pub(crate) async fn search_index_end(&self) -> Result<i64> {
        let row = self.row(sql("SELECT position FROM search_index_end"));
        Ok(row.await?.map_or(0, |(end,)| end))
    }

    /// About how many runs the index lacks.
    pub async fn unindexed_runs(&self) -> Result<u64> {
        if self.cluster().is_some() {
            return Ok(0);
        }
        let query = sql(
            "SELECT max(coalesce((SELECT max(run) FROM summaries), 0) - position, 0) FROM search_index_end",
        );
        Ok(self
            .row::<(i64,)>(query)
            .await?
            .map_or(0, |row| row.0 as u64))
    }

    /// Adds the next few runs to the index.
    pub async fn extend_search_index(&self) -> Result<()> {
        const NEXT: &str = "SELECT run FROM summaries WHERE run > (SELECT position FROM search_index_end) ORDER BY run LIMIT $1";
        let add = sql(format!(
            "INSERT INTO search_index (rowid, terms) SELECT run, terms FROM search_terms WHERE run IN ({NEXT}) ORDER BY run;
             UPDATE search_index_end SET position = coalesce((SELECT max(run) FROM ({NEXT})), position)"
        ));
        self.execute(add.bind(RUNS_AT_ONCE)).await.map(drop)
    }
}

/// The term that the view `search_terms` gives a workflow's runs.
pub(crate) fn workflow_term(id: &str) -> String {
    id.bytes().fold("=".to_owned(), |mut term, byte| {
        let _ = write!(term, "{byte:02x}");
        term
    })
}

pub(crate) fn status_term(status: Status) -> String {
    format!("!{}", status.as_str())
}

pub(crate) fn scope_terms(scope: Scope<'_>) -> Vec<String> {
    let privacy = |is_private| if is_private { "!private" } else { "!open" }.to_owned();
    match scope {
        Scope::NotPrivate => vec![privacy(false)],
        Scope::Of { owner, is_private } => vec![format!("=={owner}"), privacy(is_private)],
    }
}
