//! Who sees which runs.

use crate::sql::sql;
use crate::users::raise_revision;
use crate::{Result, RunId, Store, StoreError, UserId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// A job, which the authors have always seen.
    Open,
    Private,
    /// It was private, until its owner let the authors see it.
    Shared,
}

impl Sharing {
    pub(crate) fn of(is_private: bool, is_shared: bool) -> Self {
        match (is_private, is_shared) {
            (true, _) => Self::Private,
            (false, true) => Self::Shared,
            (false, false) => Self::Open,
        }
    }
}

/// The runs that a list or a count may hold.
#[derive(Debug, Clone)]
pub enum Visibility {
    /// Those of these owners.
    Own(Vec<UserId>),
    /// Also all that are not private.
    OwnAndOpen(Vec<UserId>),
}

/// Runs that one index gives in order. No run is in two scopes of a visibility.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    NotPrivate,
    Of { owner: &'a UserId, is_private: bool },
}

impl Visibility {
    pub(crate) fn scopes(&self) -> Vec<Scope<'_>> {
        let of = |is_private| move |owner| Scope::Of { owner, is_private };
        match self {
            Self::Own(owners) => (owners
                .iter()
                .map(of(false))
                .chain(owners.iter().map(of(true))))
            .collect(),
            Self::OwnAndOpen(owners) => {
                let private = owners.iter().map(of(true));
                std::iter::once(Scope::NotPrivate).chain(private).collect()
            }
        }
    }
}

impl Store {
    pub async fn sharing(&self, id: &RunId) -> Result<Sharing> {
        let query = sql("SELECT is_private, is_shared FROM runs WHERE id = $1").bind(id);
        let (is_private, is_shared) = self.row(query).await?.ok_or(StoreError::NoSuchRun)?;
        Ok(Sharing::of(is_private, is_shared))
    }

    /// It leaves an open run as it is.
    pub async fn set_shared(&self, id: &RunId, is_shared: bool) -> Result<()> {
        let update = sql(
            "UPDATE runs SET is_shared = $2, is_private = NOT $2 WHERE id = $1 AND (is_private OR is_shared)",
        );
        let update = update.bind(id).bind(is_shared);
        // SQLite's search index follows each write of a summary.
        let reindex = sql(
            "UPDATE summaries SET results = results WHERE run = (SELECT position FROM runs WHERE id = $1)",
        );
        self.execute_all(vec![raise_revision(), update, reindex.bind(id)])
            .await
    }
}
