//! Earlier texts of the files that were saved or deleted in the editor.

use crate::records::variant;
use crate::sql::sql;
use crate::{Result, Store, VersionCause, VersionRecord};

impl Store {
    /// What a save replaces is kept only if the last version does not have that text.
    pub async fn add_version(
        &self,
        file: &str,
        cause: VersionCause,
        text: &str,
        at: i64,
        author: Option<&str>,
    ) -> Result<()> {
        let insert = sql(
            "INSERT INTO versions (file, cause, at, body, author) SELECT $1, $2, $3, $4, $5
             WHERE $2 <> 'replaced' OR $4 IS DISTINCT FROM (SELECT body FROM versions WHERE file = $1 ORDER BY number DESC LIMIT 1)",
        )
        .bind(file)
        .bind(serde_json::to_value(cause)?.as_str())
        .bind(at)
        .bind(serde_json::to_string(text)?)
        .bind(author);
        self.execute(insert).await.map(drop)
    }

    /// A file's versions, the latest first; or, with no file, those that deleted one for good.
    pub async fn versions(&self, file: Option<&str>) -> Result<Vec<VersionRecord>> {
        let query = sql(
            "SELECT number, file, cause, at, author FROM versions v
             WHERE file = $1 OR $1 IS NULL AND cause = 'deleted' AND number = (SELECT max(number) FROM versions WHERE file = v.file)
             ORDER BY number DESC",
        );
        let record = |(number, file, cause, at, author): (i64, String, String, i64, _)| {
            Ok(VersionRecord {
                number,
                file,
                cause: variant(&cause)?,
                at,
                author,
            })
        };
        let rows = self.rows(query.bind(file)).await?;
        rows.into_iter().map(record).collect()
    }

    /// The file's id and its text.
    pub async fn version(&self, number: i64) -> Result<Option<(String, String)>> {
        let query = sql("SELECT file, body FROM versions WHERE number = $1");
        let row: Option<(String, String)> = self.row(query.bind(number)).await?;
        row.map(|(file, body)| Ok((file, serde_json::from_str(&body)?)))
            .transpose()
    }
}
