//! One folder of documents, and keeping its index up with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use baton_api::{DocumentState, KnowledgeDocument};
use baton_engine::{Found, Hit};

use crate::embedding::Embedding;
use crate::error::{Error, Result};
use crate::folder::{self, Listed, Stamp};
use crate::index::Index;
use crate::language::Stems;
use crate::locked;
use crate::query::fts_query;
use crate::ranking::{Vector, fused};
use crate::reading::{Facts, read};

/// Inside the data folder. It is hidden, as nothing in it needs a backup.
pub(crate) const INDEXES: &str = ".knowledge-index";
const READERS: usize = 2;
/// So many documents are stored in one transaction, if they are read as fast.
const BATCH: usize = 128;
/// A folder that is listed as quickly as this is listed for every search.
const QUICK_LISTING: Duration = Duration::from_millis(5);
/// A larger one rests this many times as long as its listing takes.
const REST: u32 = 30;
/// So many of each ranking are fused.
const DEPTH: usize = 50;
/// In characters.
const LONGEST_QUERY: usize = 2_000;

pub struct Base {
    folder: PathBuf,
    home: PathBuf,
    /// Opened at its first use.
    index: Mutex<Option<Index>>,
    /// When the folder is next to be listed. Held through an update.
    next_listing: Mutex<Instant>,
    has_changed: AtomicBool,
    turn: Arc<tokio::sync::Mutex<()>>,
    pub(crate) embedding: Embedding,
}

/// The model that made it, and the query's vector.
pub(crate) type Meaning = Option<(String, Vector)>;

/// What is searched for of a query.
pub(crate) fn start_of(query: &str) -> &str {
    let limit = query.char_indices().nth(LONGEST_QUERY);
    limit.map_or(query, |(place, _)| &query[..place])
}

impl Base {
    /// Nothing is read yet. The index is kept in the data folder.
    pub fn new(folder: &Path, data_dir: &Path) -> Arc<Self> {
        Arc::new(Self {
            folder: folder.to_owned(),
            home: data_dir.join(INDEXES),
            index: Mutex::default(),
            next_listing: Mutex::new(Instant::now()),
            has_changed: AtomicBool::new(false),
            turn: Arc::default(),
            embedding: Embedding::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The next search looks at the whole folder, however large.
    pub fn note_change(&self) {
        self.has_changed.store(true, Ordering::SeqCst);
    }

    /// After an error the index is opened again, as what it has in memory may be ahead of its file.
    pub(crate) fn with_index<T>(
        &self,
        work: impl FnOnce(&mut Index) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut held = locked(&self.index);
        let (loaded, mut index) = match held.take() {
            Some(index) => (Ok(()), index),
            None => {
                let mut index = Index::open(&self.home, &self.folder)?;
                (index.load(), index)
            }
        };
        let outcome = loaded.and_then(|()| work(&mut index)).map_err(Error::from);
        match &outcome {
            Ok(_) => *held = Some(index),
            Err(error) if error.is_damage() => index.discard(),
            Err(_) => {}
        }
        outcome.inspect_err(|_| self.note_change())
    }

    /// Work that may take long, one at a time. Its thread is not the runtime's, which would wait
    /// for it when the program stops.
    pub(crate) async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (base, turn) = (self.clone(), self.turn.clone().lock_owned().await);
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().spawn(move || {
            let outcome = work(&base);
            drop((base, turn));
            let _ = sender.send(outcome);
        });
        thread.map_err(|_| Error::Breakdown)?;
        receiver.await.map_err(|_| Error::Breakdown)?
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.turn.try_lock().is_err()
    }

    /// Indexes what is new or changed, and forgets what is gone.
    pub(crate) fn update(&self) -> Result<()> {
        let mut next_listing = locked(&self.next_listing);
        let start = Instant::now();
        if !self.has_changed.swap(false, Ordering::SeqCst) && start < *next_listing {
            return Ok(());
        }
        *next_listing = start;
        let listed = folder::list(&self.folder)?;
        let listing = start.elapsed();
        self.take_in(&listed)
            .or_else(|error| match error.is_damage() {
                true => self.take_in(&listed),
                false => Err(error),
            })?;
        if listing > QUICK_LISTING {
            *next_listing = Instant::now() + listing * REST;
        }
        Ok(())
    }

    fn take_in(&self, listed: &BTreeMap<String, Listed>) -> Result<()> {
        let (gone, due) = self.with_index(|index| {
            let gone = (index.documents.keys()).filter(|source| !listed.contains_key(*source));
            let due =
                listed
                    .iter()
                    .filter_map(|(source, file)| match index.documents.get(source) {
                        Some(known) if known.is_settled && known.stamp == file.stamp => None,
                        known => Some((source, file, known.map(|known| known.hash.clone()))),
                    });
            Ok((gone.cloned().collect::<Vec<_>>(), due.collect::<Vec<_>>()))
        })?;
        if !gone.is_empty() {
            self.with_index(|index| index.remove(&gone))?;
        }
        let (readers, due) = (due.len().min(READERS), Mutex::new(due.into_iter()));
        let has_changed = std::thread::scope(|scope| {
            let (sender, readings) = mpsc::sync_channel(BATCH);
            for (sender, due) in std::iter::repeat_n((sender, &due), readers) {
                scope.spawn(move || {
                    let (next, mut stems) = (|| locked(due).next(), Stems::default());
                    while let Some((source, file, hash)) = next() {
                        let reading = read(source, file, &hash.unwrap_or_default(), &mut stems);
                        if sender.send((source.as_str(), reading)).is_err() {
                            break;
                        }
                    }
                });
            }
            let mut has_changed = !gone.is_empty();
            while let Ok(first) = readings.recv() {
                let batch = [first].into_iter().chain(readings.try_iter().take(BATCH));
                has_changed |= self.with_index(|index| index.store(batch.collect()))?;
            }
            Ok::<_, Error>(has_changed)
        })?;
        match has_changed {
            true => self.with_index(|index| index.drop_vectors(false)),
            false => Ok(()),
        }
    }

    /// By words alone. It blocks, and first indexes whatever has changed.
    pub fn search(&self, query: &str, limit: usize) -> Result<Found> {
        self.search_with(query, &None, limit)
    }

    pub(crate) fn search_with(
        &self,
        query: &str,
        meaning: &Meaning,
        limit: usize,
    ) -> Result<Found> {
        let attempt = || {
            self.update()?;
            self.with_index(|index| {
                let mut found = look_up(index, query, meaning, limit)?;
                let is_current = |hit: &Hit| {
                    let now = Stamp::of(&self.folder.join(&hit.source));
                    (index.documents.get(&hit.source)).is_some_and(|known| known.stamp == now)
                };
                let count = found.hits.len();
                found.hits.retain(is_current);
                Ok((found.hits.len() == count, found))
            })
        };
        match attempt() {
            Ok((true, found)) => return Ok(found),
            Err(error) if !error.is_damage() => return Err(error),
            _ => self.note_change(),
        }
        attempt().map(|(_, found)| found)
    }

    /// Each document as the folder has it now, by its path. It waits for no indexing.
    pub fn documents(&self) -> Result<Vec<KnowledgeDocument>> {
        let listed = folder::list(&self.folder)?;
        self.with_index(|index| {
            let described = |(source, file): (String, Listed)| {
                let known =
                    (index.documents.get(&source)).filter(|known| known.stamp == file.stamp);
                KnowledgeDocument {
                    size: file.stamp.size as u64,
                    changed_at: file.stamp.changed / 1_000_000,
                    state: known.map_or(DocumentState::Waiting, state_of),
                    source,
                }
            };
            Ok(listed.into_iter().map(described).collect())
        })
    }
}

fn state_of(facts: &Facts) -> DocumentState {
    match &facts.problem {
        Some(problem) if facts.passages > 0 => DocumentState::Partial {
            problem: problem.clone(),
        },
        Some(problem) => DocumentState::Unreadable {
            problem: problem.clone(),
        },
        None => DocumentState::Indexed {
            pages: facts.pages,
            passages: facts.passages,
        },
    }
}

fn look_up(
    index: &mut Index,
    query: &str,
    meaning: &Meaning,
    limit: usize,
) -> rusqlite::Result<Found> {
    let depth = meaning.as_ref().map_or(limit, |_| limit.max(DEPTH));
    let mut ranking = match fts_query(index, start_of(query), depth)? {
        Some(query) => index.matching(&query, depth)?,
        None => Vec::new(),
    };
    if let Some((model, asked)) = meaning
        && let Some(vectors) = index.vectors(model)?
    {
        ranking = fused([ranking, vectors.nearest(asked, depth)], limit);
    }
    let best = ranking.first().map_or(1.0, |(_, score)| *score);
    let share = |score: f64| (score / best * 1e4).ceil().clamp(1.0, 1e4) / 1e4;
    let hits = (ranking.iter().take(limit)).map(|(id, score)| index.hit(*id, share(*score)));
    let too_long = format!("Only the query's first {LONGEST_QUERY} characters were searched for.");
    let notes = [
        unreadable(index),
        (start_of(query).len() < query.len()).then_some(too_long),
    ];
    Ok(Found {
        hits: hits.collect::<rusqlite::Result<_>>()?,
        notes: notes.into_iter().flatten().collect(),
    })
}

fn unreadable(index: &Index) -> Option<String> {
    let mut all = (index.documents.iter())
        .filter_map(|(source, facts)| Some((source, facts.passages, facts.problem.as_ref()?)));
    let (source, passages, problem) = all.next()?;
    let extent = if passages > 0 {
        "searched only in part"
    } else {
        "not searched"
    };
    let first = format!("`{source}` was {extent}: {problem}.");
    Some(match all.count() {
        0 => first,
        more => format!("{first} {more} more could not be read whole."),
    })
}
