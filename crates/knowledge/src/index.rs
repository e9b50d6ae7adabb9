//! One folder's passages, their terms and their vectors, in SQLite.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use baton_engine::Hit;
use rusqlite::{Connection, Result, Row, params};

use crate::folder::Stamp;
use crate::language::Language;
use crate::ranking::{Vector, Vectors};
use crate::reading::{Facts, Reading};
use crate::slot::{Slot, sweep};

/// An index of any other is made anew. It changes with the tables, the passages and the terms.
const VERSION: i32 = 1;

const SETTINGS: &str = "
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -8000; PRAGMA journal_size_limit = 4000000;";

/// `terms` keeps its own copy of them, as FTS5 needs that to keep its counts right after a deletion.
const TABLES: &str = "
    CREATE TABLE documents (source TEXT PRIMARY KEY, size, changed, is_settled, hash, language, pages, passages, problem);
    CREATE TABLE passages (id INTEGER PRIMARY KEY, source TEXT, page, hash BLOB, title, text);
    CREATE INDEX passages_by_source ON passages (source);
    CREATE INDEX passages_by_hash ON passages (hash);
    CREATE VIRTUAL TABLE terms USING fts5 (words, tokenize = ascii);
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, row);
    CREATE TABLE vectors (hash BLOB PRIMARY KEY, model TEXT, vector BLOB);";

const LACKS_A_VECTOR: &str =
    "NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.hash = passages.hash AND model = ?1)";

pub(crate) struct Index {
    database: Connection,
    slot: Option<Slot>,
    pub documents: BTreeMap<String, Facts>,
    /// Of every passage, until one changes.
    vectors: Option<Arc<Vectors>>,
}

/// A passage that is to be embedded.
pub(crate) struct Unembedded {
    pub id: i64,
    pub hash: Vec<u8>,
    pub text: String,
}

fn is_current(path: &Path) -> bool {
    let version = |database: Connection| {
        database.execute_batch(SETTINGS)?;
        database.pragma_query_value(None, "user_version", |row| row.get(0))
    };
    Connection::open(path).and_then(version) == Ok(VERSION)
}

fn facts(row: &Row) -> Result<(String, Facts)> {
    let hash: Vec<u8> = row.get(4)?;
    let facts = Facts {
        stamp: Stamp {
            size: row.get(1)?,
            changed: row.get(2)?,
        },
        is_settled: row.get(3)? && !hash.is_empty(),
        hash,
        language: Language::named(&row.get::<_, String>(5)?),
        pages: row.get(6)?,
        passages: row.get(7)?,
        problem: row.get(8)?,
    };
    Ok((row.get(0)?, facts))
}

fn remove(database: &Connection, source: &str) -> Result<()> {
    for statement in [
        "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE source = ?)",
        "DELETE FROM passages WHERE source = ?",
        "DELETE FROM documents WHERE source = ?",
    ] {
        database.prepare_cached(statement)?.execute([source])?;
    }
    Ok(())
}

impl Index {
    /// Where none can be kept in `home`, it lasts as long as the process.
    pub fn open(home: &Path, folder: &Path) -> Result<Self> {
        sweep(home);
        let slot = Slot::take(home, folder).ok();
        let kept = slot.as_ref().filter(|slot| is_current(&slot.path));
        if kept.is_none() {
            slot.iter().for_each(Slot::empty);
        }
        let database = Connection::open(slot.as_ref().map_or(Path::new(""), |slot| &slot.path))?;
        database.execute_batch(SETTINGS)?;
        if kept.is_none() {
            let version = format!("PRAGMA user_version = {VERSION}");
            database.execute_batch(&format!("BEGIN; {TABLES} {version}; COMMIT;"))?;
        }
        Ok(Self {
            database,
            slot,
            documents: BTreeMap::new(),
            vectors: None,
        })
    }

    pub fn load(&mut self) -> Result<()> {
        let mut all = self.database.prepare("SELECT * FROM documents")?;
        self.documents = all.query_map([], facts)?.collect::<Result<_>>()?;
        Ok(())
    }

    pub fn discard(self) {
        drop(self.database);
        self.slot.iter().for_each(Slot::empty);
    }

    pub fn remove(&mut self, sources: &[String]) -> Result<()> {
        let transaction = self.database.transaction()?;
        for source in sources {
            remove(&transaction, source)?;
            self.documents.remove(source);
        }
        self.vectors = None;
        transaction.commit()
    }

    /// Whether any passage has come or gone.
    pub fn store(&mut self, readings: Vec<(&str, Reading)>) -> Result<bool> {
        let (transaction, mut has_changed) = (self.database.transaction()?, false);
        for (source, reading) in readings {
            let known = self.documents.remove(source);
            let (facts, passages) = match (reading, known) {
                (Reading::Unchanged(..), None) => continue,
                (Reading::Unchanged(stamp, is_settled), Some(mut facts)) => {
                    (facts.stamp, facts.is_settled) = (stamp, is_settled);
                    (facts, Vec::new())
                }
                (Reading::New(facts, passages), known) => {
                    let had_passages = known.is_some_and(|known| known.passages > 0);
                    if had_passages {
                        remove(&transaction, source)?;
                    }
                    has_changed |= had_passages || !passages.is_empty();
                    (facts, passages)
                }
            };
            let mut add =
                transaction.prepare_cached("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)")?;
            let mut add_terms =
                transaction.prepare_cached("INSERT INTO terms (rowid, words) VALUES (?, ?)")?;
            for new in passages {
                let id = add.insert(params![source, new.page, new.hash, new.title, new.text])?;
                add_terms.execute(params![id, new.terms])?;
            }
            let statement = "REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
            transaction.prepare_cached(statement)?.execute(params![
                source,
                facts.stamp.size,
                facts.stamp.changed,
                facts.is_settled,
                facts.hash,
                facts.language.0,
                facts.pages,
                facts.passages,
                facts.problem,
            ])?;
            self.documents.insert(source.to_owned(), facts);
        }
        self.vectors.take_if(|_| has_changed);
        transaction.commit().map(|()| has_changed)
    }

    /// How many passages have a term from `first` to `last`, once for each such term.
    pub fn frequency(&self, first: &str, last: &str) -> Result<u64> {
        let statement = "SELECT total(doc) FROM vocabulary WHERE term BETWEEN ? AND ?";
        let mut statement = self.database.prepare_cached(statement)?;
        statement.query_row([first, last], |row| Ok(row.get::<_, f64>(0)? as u64))
    }

    /// The passages that best fit an FTS5 query, each with its BM25 score.
    pub fn matching(&self, query: &str, limit: usize) -> Result<Vec<(i64, f64)>> {
        let statement = "SELECT rowid, -bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC LIMIT ?";
        let mut statement = self.database.prepare_cached(statement)?;
        let found = statement.query_map(params![query, limit as i64], |row| row.try_into())?;
        found.collect()
    }

    pub fn hit(&self, id: i64, score: f64) -> Result<Hit> {
        let statement = "SELECT source, page, text FROM passages WHERE id = ?";
        let mut statement = self.database.prepare_cached(statement)?;
        let (source, page, text) = statement.query_row([id], |row| row.try_into())?;
        Ok(Hit {
            source,
            page,
            text,
            score,
        })
    }

    pub fn count_unembedded(&self, model: &str) -> Result<u32> {
        let statement = format!("SELECT count(*) FROM passages WHERE {LACKS_A_VECTOR}");
        (self.database).query_row(&statement, [model], |row| row.get(0))
    }

    pub fn unembedded(&self, model: &str, after: i64, limit: u32) -> Result<Vec<Unembedded>> {
        let mut statement = self.database.prepare_cached(&format!(
            "SELECT id, hash, title || char(10) || text FROM passages WHERE id > ?2 AND {LACKS_A_VECTOR} ORDER BY id LIMIT ?3"
        ))?;
        let found = statement.query_map(params![model, after, limit], |row| {
            let (id, hash, text) = row.try_into()?;
            Ok(Unembedded { id, hash, text })
        })?;
        found.collect()
    }

    pub fn store_vectors(&mut self, model: &str, new: &[(Vec<u8>, Vector)]) -> Result<()> {
        let transaction = self.database.transaction()?;
        for (hash, vector) in new {
            let mut add = transaction.prepare_cached("REPLACE INTO vectors VALUES (?, ?, ?)")?;
            add.execute(params![hash, model, vector.to_bytes()])?;
        }
        transaction.commit()
    }

    pub fn has_vectors(&self, model: &str) -> bool {
        (self.vectors.as_ref()).is_some_and(|known| known.model == model)
    }

    /// Nothing unless every passage has one.
    pub fn vectors(&mut self, model: &str) -> Result<Option<Arc<Vectors>>> {
        self.vectors.take_if(|known| known.model != model);
        if self.vectors.is_none() && self.count_unembedded(model)? == 0 {
            let all = "SELECT id, vector FROM passages JOIN vectors USING (hash)";
            let mut all = self.database.prepare(all)?;
            let rows = all.query_map([], |row| {
                Ok((row.get(0)?, Vector::from_bytes(row.get_ref(1)?.as_blob()?)))
            })?;
            self.vectors = Some(Arc::new(Vectors {
                model: model.to_owned(),
                rows: rows.collect::<Result<_>>()?,
            }));
        }
        Ok(self.vectors.clone())
    }

    /// Those that no passage has any more, or else all.
    pub fn drop_vectors(&mut self, all: bool) -> Result<()> {
        self.vectors = None;
        let statement = "DELETE FROM vectors WHERE ? OR NOT EXISTS (SELECT 1 FROM passages WHERE passages.hash = vectors.hash)";
        self.database.execute(statement, [all]).map(drop)
    }
}
