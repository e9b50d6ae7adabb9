//! Earlier texts of the files that were saved or deleted in the editor.

use baton_api::{FileVersion, VersionCause};

use crate::{Result, Store, plain, variant};

impl Store {
    /// What a save replaces is kept only if the last version does not have that text.
    pub async fn add_version(
        &self,
        file: &str,
        cause: VersionCause,
        text: &str,
        at: i64,
    ) -> Result<()> {
        let sql = "INSERT INTO versions (file, cause, at, body) SELECT $1, $2, $3, $4
                   WHERE $2 <> 'replaced' OR $4 IS DISTINCT FROM (SELECT body FROM versions WHERE file = $1 ORDER BY number DESC LIMIT 1)";
        let insert = sqlx::query(sql)
            .bind(plain(file))
            .bind(serde_json::to_value(cause)?.as_str().map(str::to_owned))
            .bind(at)
            .bind(serde_json::to_string(text)?);
        self.execute(insert).await.map(drop)
    }

    /// A file's versions, the latest first; or, with no file, those that deleted one for good.
    pub async fn versions(&self, file: Option<&str>) -> Result<Vec<FileVersion>> {
        let sql = "SELECT number, file, cause, at FROM versions v
                   WHERE file = $1 OR $1 IS NULL AND cause = 'deleted' AND number = (SELECT max(number) FROM versions WHERE file = v.file)
                   ORDER BY number DESC";
        let rows: Vec<(i64, String, String, i64)> = sqlx::query_as(sql)
            .bind(file.map(plain))
            .fetch_all(&self.pool)
            .await?;
        rows.into_iter()
            .map(|(number, file, cause, at)| {
                Ok(FileVersion {
                    number,
                    file,
                    cause: variant(cause)?,
                    at,
                })
            })
            .collect()
    }

    /// The file's id and its text.
    pub async fn version(&self, number: i64) -> Result<Option<(String, String)>> {
        let query = sqlx::query_as("SELECT file, body FROM versions WHERE number = $1");
        let row: Option<(String, String)> = query.bind(number).fetch_optional(&self.pool).await?;
        row.map(|(file, body)| Ok((file, serde_json::from_str(&body)?)))
            .transpose()
    }
}
