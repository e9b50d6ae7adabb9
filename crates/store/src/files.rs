//! The files that runs are given and make. Each is stored once, and goes with the last run that holds it.

use baton_fx::File;

use crate::sql::{Sql, Value, sql};
use crate::transaction::Transaction;
use crate::{ChatId, FileKey, Result, RunId, Store, StoreError};

const IDS_AT_ONCE: usize = 200;

#[derive(Debug, Clone)]
pub struct StoredFile {
    pub key: FileKey,
    pub file: File,
}

/// What a new run is to hold, beside the files of its chat that it is told of.
#[derive(Clone, Default)]
pub struct HeldFiles {
    pub uploads: Vec<StoredFile>,
    /// A run whose files it holds too, if it starts with them.
    pub origin: Option<RunId>,
    /// A run that it takes steps or answers from, and so holds all the files of.
    pub inherited: Option<RunId>,
}

impl Store {
    /// Gives how many bytes the owner has in other files that no run has claimed.
    pub async fn begin_file(&self, key: &FileKey, owner: &str, kept_until: i64) -> Result<u64> {
        let insert = sql("INSERT INTO files (id, owner, kept_until) VALUES ($1, $2, $3)");
        (self.execute(insert.bind(key).bind(owner).bind(kept_until))).await?;
        let sum =
            sql("SELECT CAST(sum(size) AS BIGINT) FROM files WHERE owner = $1 AND kept_until > 0");
        let row: Option<(Option<i64>,)> = self.row(sum.bind(owner)).await?;
        Ok(row.and_then(|(sum,)| sum).unwrap_or(0) as u64)
    }

    /// They are numbered from 0.
    pub async fn add_piece(&self, key: &FileKey, number: u64, bytes: Vec<u8>) -> Result<()> {
        let grow = sql("UPDATE files SET size = size + $2 WHERE id = $1");
        let grow = grow.bind(key).bind(bytes.len() as u64);
        let insert = sql("INSERT INTO file_pieces (file, number, bytes) VALUES ($1, $2, $3)");
        let insert = insert.bind(key).bind(number).bind(Value::Bytes(bytes));
        self.execute_all(vec![grow, insert]).await
    }

    pub async fn finish_file(&self, stored: &StoredFile) -> Result<()> {
        let update = sql("UPDATE files SET record = $2 WHERE id = $1").bind(&stored.key);
        let update = update.bind(serde_json::to_string(&stored.file)?);
        self.execute(update).await.map(drop)
    }

    pub async fn piece(&self, key: &FileKey, number: u64) -> Result<Option<Vec<u8>>> {
        let query = sql("SELECT bytes FROM file_pieces WHERE file = $1 AND number = $2");
        let row: Option<(Vec<u8>,)> = self.row(query.bind(key).bind(number)).await?;
        Ok(row.map(|(bytes,)| bytes))
    }

    pub async fn upload(&self, key: &FileKey, owner: &str) -> Result<Option<StoredFile>> {
        let query =
            sql("SELECT id, record FROM files WHERE id = $1 AND owner = $2 AND record IS NOT NULL");
        self.stored_file(query.bind(key).bind(owner)).await
    }

    pub async fn file_of_run(&self, run: &RunId, id: &str) -> Result<Option<StoredFile>> {
        let query = sql(
            "SELECT files.id, record FROM runs JOIN run_files ON run = position JOIN files ON files.id = file
             WHERE runs.id = $1 AND run_files.id = $2",
        );
        self.stored_file(query.bind(run).bind(id)).await
    }

    async fn stored_file(&self, query: Sql) -> Result<Option<StoredFile>> {
        let Some((key, record)) = self.row::<(String, String)>(query).await? else {
            return Ok(None);
        };
        let (key, file) = (key.into(), serde_json::from_str(&record)?);
        Ok(Some(StoredFile { key, file }))
    }

    pub async fn give_file(&self, run: &RunId, stored: &StoredFile) -> Result<()> {
        let (run, stored) = (run.clone(), stored.clone());
        self.write(|mut db| Box::pin(async move { claim(&mut db, &run, &stored).await }))
            .await
    }

    /// Unless a run holds it.
    pub async fn discard_file(&self, key: &FileKey) -> Result<()> {
        let delete = sql("DELETE FROM files WHERE id = $1 AND kept_until > 0");
        self.execute(delete.bind(key)).await.map(drop)
    }

    /// One at a time, so that runs can commit between.
    pub async fn forget_unused_files(&self, now: i64) -> Result<()> {
        const UNUSED: &str =
            "kept_until <= $1 AND NOT EXISTS (SELECT 1 FROM run_files WHERE file = files.id)";
        let unused = sql(format!("SELECT id FROM files WHERE {UNUSED}")).bind(now);
        for (key,) in self.rows::<(String,)>(unused).await? {
            let delete = sql(format!("DELETE FROM files WHERE id = $2 AND {UNUSED}"));
            match self.execute(delete.bind(now).bind(key)).await {
                // Another replica has just given it to a run.
                Ok(_) | Err(StoreError::BrokenReference(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(crate) async fn claim(
    db: &mut Transaction<'_>,
    run: &RunId,
    stored: &StoredFile,
) -> Result<()> {
    let claim = sql("UPDATE files SET kept_until = 0 WHERE id = $1").bind(&stored.key);
    if db.execute(claim).await? == 0 {
        return Err(StoreError::NoSuchUpload);
    }
    let hold = sql(
        "INSERT INTO run_files (run, id, file) SELECT position, $2, $3 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING",
    );
    let hold = hold.bind(run).bind(&*stored.file.id).bind(&stored.key);
    db.execute(hold).await.map(drop)
}

const COPY: &str = "INSERT INTO run_files (run, id, file) SELECT own.position, run_files.id, file
    FROM runs AS own, runs AS other JOIN run_files ON run = other.position WHERE own.id = $1";

impl HeldFiles {
    /// The statements that give a new run what other runs hold. `given` are those that it starts with.
    pub(crate) fn copies(&self, run: &RunId, chat: Option<&ChatId>, given: &[File]) -> Vec<Sql> {
        let copy = |condition: &str, other: &str| {
            sql(format!("{COPY} AND {condition} ON CONFLICT DO NOTHING"))
                .bind(run)
                .bind(other)
        };
        let inherited = self.inherited.iter();
        let mut copies: Vec<_> = inherited
            .map(|other| copy("other.id = $2", other.as_str()))
            .collect();
        let sources = [
            self.origin.as_ref().map(|id| ("id", id.as_str())),
            chat.map(|id| ("chat", id.as_str())),
        ];
        for (column, other) in sources.into_iter().flatten() {
            let condition = format!("other.{column} = $2 AND run_files.id IN (VALUES {{rows}})");
            copies.extend(given.chunks(IDS_AT_ONCE).map(|files| {
                copy(&condition, other).with_rows(files.iter().map(|file| [(*file.id).into()]))
            }));
        }
        copies
    }
}
