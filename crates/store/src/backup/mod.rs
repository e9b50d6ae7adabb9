//! A backup is a SQLite database with Baton's tables, whichever database they came from, and one
//! more table that holds files.

mod tables;

use std::path::Path;

use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::{Database, Result, StoreError, postgres, search_index, sqlite};

/// A backup that has been served from still has the table of its own files.
const NEW_TABLE_OF_FILES: &str = "
    PRAGMA secure_delete = ON;
    DROP TABLE IF EXISTS backup_files;
    CREATE TABLE backup_files (name TEXT PRIMARY KEY, mode INTEGER NOT NULL, body BLOB NOT NULL)";

/// The files hold keys, so none of them may stay in a free page.
const DROP_FILES: &str = "PRAGMA secure_delete = ON; DROP TABLE backup_files";

pub struct Backup {
    db: SqliteConnection,
}

pub struct SavedFile {
    pub name: String,
    /// Its Unix permissions.
    pub mode: u32,
    pub body: Vec<u8>,
}

impl Backup {
    /// Copies the database as it is at one moment into an empty file. Servers may be using it.
    pub async fn make(database: &Database, file: &Path) -> Result<Self> {
        if let Database::Sqlite(path) = database {
            let mut source = sqlite::connect(path).await?;
            let copy = sqlx::query("VACUUM INTO $1").bind(file.to_string_lossy().into_owned());
            copy.execute(&mut source).await?;
            source.close().await?;
        }
        let mut db = sqlite::connect(file).await?;
        // The caller syncs the file once it is whole.
        sqlx::raw_sql("PRAGMA synchronous = OFF")
            .execute(&mut db)
            .await?;
        if let Database::Postgres(url) = database {
            let source = postgres::options(url)?.connect().await;
            let mut source = source.map_err(StoreError::cannot_open)?;
            sqlite::migrate(&mut db).await?;
            tables::save(&mut source, &mut db).await?;
        }
        sqlx::raw_sql(NEW_TABLE_OF_FILES).execute(&mut db).await?;
        if has_table(&mut db, "search_index").await? {
            let emptied = sqlx::raw_sql(search_index::EMPTY_IT).execute(&mut db);
            emptied.await?;
        }
        Ok(Self { db })
    }

    pub async fn add_file(&mut self, file: SavedFile) -> Result<()> {
        let insert = sqlx::query("INSERT INTO backup_files (name, mode, body) VALUES ($1, $2, $3)");
        let insert = insert.bind(file.name).bind(file.mode).bind(file.body);
        Ok(insert.execute(&mut self.db).await.map(drop)?)
    }

    /// It brings the tables up to date, so give it a copy.
    pub async fn open(copy: &Path) -> Result<Self> {
        let mut db = sqlite::connect(copy).await?;
        if !has_table(&mut db, "runs").await.unwrap_or(false) {
            return Err(StoreError::NotABackup);
        }
        sqlite::migrate(&mut db).await?;
        Ok(Self { db })
    }

    /// Takes the files out, which leaves only a database. Baton 0.1 saved none.
    pub async fn take_files(&mut self) -> Result<Vec<SavedFile>> {
        if !has_table(&mut self.db, "backup_files").await? {
            return Ok(Vec::new());
        }
        let query = sqlx::query_as("SELECT name, mode, body FROM backup_files ORDER BY name");
        let rows = query.fetch_all(&mut self.db).await?;
        sqlx::raw_sql(DROP_FILES).execute(&mut self.db).await?;
        let file = |(name, mode, body)| SavedFile { name, mode, body };
        Ok(rows.into_iter().map(file).collect())
    }

    /// Fills a database that holds nothing, all at once, and queues its unfinished runs.
    pub async fn restore_to_postgres(&mut self, url: &str) -> Result<()> {
        let (pool, _) = postgres::open(url).await?;
        let mut target = pool.begin().await?;
        tables::restore(&mut self.db, &mut target).await?;
        Ok(target.commit().await?)
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.db.close().await?)
    }
}

async fn has_table(db: &mut SqliteConnection, name: &str) -> Result<bool> {
    let query = sqlx::query("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = $1");
    Ok(query.bind(name).fetch_optional(db).await?.is_some())
}
