//! Workflows' releases, and which of each one's is live.

use crate::sql::{Sql, sql};
use crate::{FileLock, Result, Store};

#[derive(Debug, Clone, PartialEq)]
pub struct ReleaseRecord {
    pub number: u32,
    pub note: String,
    pub author: Option<String>,
    pub at: i64,
}

fn make_live(workflow: &str, number: u32) -> Sql {
    sql("INSERT INTO live_releases (workflow, number) VALUES ($1, $2) ON CONFLICT (workflow) DO UPDATE SET number = $2")
        .bind(workflow)
        .bind(i64::from(number))
}

impl Store {
    /// The latest first.
    pub async fn releases(&self, workflow: &str) -> Result<Vec<ReleaseRecord>> {
        let query = sql(
            "SELECT number, note, author, at FROM releases WHERE workflow = $1 ORDER BY number DESC",
        );
        let record = |(number, note, author, at): (i64, _, _, _)| ReleaseRecord {
            number: number as u32,
            note,
            author,
            at,
        };
        Ok((self
            .rows(query.bind(workflow))
            .await?
            .into_iter()
            .map(record))
        .collect())
    }

    /// Each file's id and text.
    pub async fn release_files(
        &self,
        workflow: &str,
        number: u32,
    ) -> Result<Option<Vec<(String, String)>>> {
        let query = sql("SELECT files FROM releases WHERE workflow = $1 AND number = $2");
        let row: Option<(String,)> = self
            .row(query.bind(workflow).bind(i64::from(number)))
            .await?;
        Ok(row
            .map(|(files,)| serde_json::from_str(&files))
            .transpose()?)
    }

    pub async fn live_release(&self, workflow: &str) -> Result<Option<u32>> {
        let query = sql("SELECT number FROM live_releases WHERE workflow = $1").bind(workflow);
        Ok(self
            .row::<(i64,)>(query)
            .await?
            .map(|(number,)| number as u32))
    }

    pub async fn live_releases(&self) -> Result<Vec<(String, u32)>> {
        let rows: Vec<(String, i64)> = self
            .rows(sql("SELECT workflow, number FROM live_releases"))
            .await?;
        Ok((rows
            .into_iter()
            .map(|(workflow, number)| (workflow, number as u32)))
        .collect())
    }

    /// It is live at once.
    pub async fn add_release(
        &self,
        _: &FileLock,
        workflow: &str,
        release: &ReleaseRecord,
        files: &[(String, String)],
    ) -> Result<()> {
        let insert = sql("INSERT INTO releases (workflow, number, files, note, author, at) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(workflow)
            .bind(i64::from(release.number))
            .bind(serde_json::to_string(files)?)
            .bind(release.note.as_str())
            .bind(release.author.as_deref())
            .bind(release.at);
        self.execute_all(vec![insert, make_live(workflow, release.number)])
            .await
    }

    /// Without a number, none is.
    pub async fn set_live_release(
        &self,
        _: &FileLock,
        workflow: &str,
        number: Option<u32>,
    ) -> Result<()> {
        let withdraw = || sql("DELETE FROM live_releases WHERE workflow = $1").bind(workflow);
        let change = number.map_or_else(withdraw, |number| make_live(workflow, number));
        self.execute(change).await.map(drop)
    }
}
