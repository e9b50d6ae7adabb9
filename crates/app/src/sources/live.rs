//! What runs of a workflow: its release if it has been published, and otherwise its file.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use baton_lang::Program;
use baton_runtime::{Entry, Library, SourceFile};
use baton_store::{FileLock, Store, StoreError};

use super::Sources;
use crate::error::{Error, Result};
use crate::notifications::Change;
use crate::sync::{locked, off_thread};

/// A library to run one workflow from.
#[derive(Clone)]
pub(crate) struct Live {
    pub library: Arc<Library>,
    pub release: Option<u32>,
}

impl Live {
    pub fn draft(library: Arc<Library>) -> Self {
        let release = None;
        Self { library, release }
    }
}

/// The agents folder, with each published workflow as its release has it.
pub(crate) struct LiveLibrary {
    pub folder: Arc<Library>,
    released: HashMap<String, Live>,
}

impl LiveLibrary {
    /// Each with the library that it runs from, and its release's number.
    pub fn entries(&self) -> impl Iterator<Item = (&Entry, &Library, Option<u32>)> {
        self.folder
            .entries()
            .iter()
            .filter_map(|draft| self.entry(&draft.document.id))
    }

    pub fn entry(&self, id: &str) -> Option<(&Entry, &Library, Option<u32>)> {
        let (library, release) = (self.released.get(id))
            .map_or((&self.folder, None), |live| (&live.library, live.release));
        Some((library.entry(id)?, library, release))
    }
}

pub(super) struct Published {
    store: Store,
    /// On SQLite this is all there is to know, so a run's start need not ask.
    numbers: Mutex<HashMap<String, u32>>,
    /// By workflow, each with the generation of the folder's policy that it was checked against.
    checked: Mutex<HashMap<String, (u64, Live)>>,
    changes: AtomicU64,
}

impl Published {
    pub async fn open(store: Store) -> std::result::Result<Self, StoreError> {
        Ok(Self {
            numbers: Mutex::new(store.live_releases().await?.into_iter().collect()),
            checked: Mutex::default(),
            changes: AtomicU64::new(0),
            store,
        })
    }
}

impl Sources {
    pub async fn live_number(&self, id: &str) -> Result<Option<u32>> {
        match self.published.store.cluster() {
            Some(_) => Ok(self.published.store.live_release(id).await?),
            None => Ok(locked(&self.published.numbers).get(id).copied()),
        }
    }

    /// A workflow is there for as long as its file is, whatever that holds.
    pub async fn live(&self, id: &str) -> Result<Live> {
        let Some(number) = self.live_number(id).await? else {
            return Ok(Live::draft(self.library_for(id)));
        };
        let has_file = |library: &Library| {
            let path = library.entry(id).and_then(|entry| entry.path.as_ref());
            path.is_some_and(|path| path.exists())
        };
        if has_file(&self.as_last_seen()) {
            let live = self.checked_release(id, number).await?;
            if live.library.entry(id).is_some_and(Entry::is_runnable) {
                return Ok(live);
            }
        }
        // Its file, or a knowledge base that it lacked, may have just come.
        match self.library() {
            library if has_file(&library) => self.checked_release(id, number).await,
            library => Ok(Live::draft(library)),
        }
    }

    /// Absent for an agent, and for an id that no file has.
    pub async fn live_program(&self, id: &str) -> Result<Option<Arc<Program>>> {
        let library = self.live(id).await?.library;
        Ok(library
            .entry(id)
            .and_then(|own| own.document.program().cloned()))
    }

    pub async fn live_library(&self, folder: Arc<Library>) -> Result<LiveLibrary> {
        let numbers = match self.published.store.cluster() {
            Some(_) => self.published.store.live_releases().await?,
            None => locked(&self.published.numbers)
                .clone()
                .into_iter()
                .collect(),
        };
        let mut released = HashMap::new();
        for (id, number) in numbers
            .into_iter()
            .filter(|(id, _)| folder.entry(id).is_some())
        {
            let live = self.checked_release(&id, number).await?;
            released.insert(id, live);
        }
        Ok(LiveLibrary { folder, released })
    }

    /// It rises whenever this server makes another release live.
    pub fn release_changes(&self) -> u64 {
        self.published.changes.load(Ordering::Relaxed)
    }

    /// For when the database has been changed, under the lock.
    pub fn note_live(&self, _: &FileLock, id: &str, number: Option<u32>) {
        match number {
            Some(number) => locked(&self.published.numbers).insert(id.to_owned(), number),
            None => locked(&self.published.numbers).remove(id),
        };
        locked(&self.published.checked).remove(id);
        self.published.changes.fetch_add(1, Ordering::Relaxed);
        self.notifications.publish(Change::Library);
    }

    /// Its releases stay, and any of them can be made live again.
    pub async fn withdraw(&self, lock: &FileLock, id: &str) -> Result<()> {
        if self.live_number(id).await?.is_some() {
            self.published
                .store
                .set_live_release(lock, id, None)
                .await?;
            self.note_live(lock, id, None);
        }
        Ok(())
    }

    /// A release's files, checked against today's models, tools and knowledge bases.
    pub async fn release(&self, id: &str, number: u32) -> Result<Library> {
        let files = self.published.store.release_files(id, number).await?;
        let (files, folder) = (
            files.ok_or_else(|| Error::not_found("release"))?,
            self.as_last_seen(),
        );
        let policy = folder.check_context().policy.clone();
        off_thread(move || Library::new(SourceFile::all(&files), policy, folder.env().clone()))
            .await
    }

    async fn checked_release(&self, id: &str, number: u32) -> Result<Live> {
        let (generation, release) = (self.folder.generation(), Some(number));
        let known = locked(&self.published.checked).get(id).cloned();
        if let Some((_, live)) =
            known.filter(|(own, live)| (*own, live.release) == (generation, release))
        {
            return Ok(live);
        }
        let library = Arc::new(self.release(id, number).await?);
        let live = Live { library, release };
        locked(&self.published.checked).insert(id.to_owned(), (generation, live.clone()));
        Ok(live)
    }
}
