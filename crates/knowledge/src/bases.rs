//! The bases of an agents folder, and searching them with or without a model.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use baton_engine::{Found, Search};
use baton_runtime::{Embedder, KNOWLEDGE_FOLDER, Knowledge, knowledge_bases};

use crate::base::{Base, INDEXES};
use crate::error::{Error, Result};
use crate::locked;
use crate::slot::sweep;

pub struct Bases {
    agents: Option<PathBuf>,
    data_dir: PathBuf,
    open: Mutex<HashMap<String, Arc<Base>>>,
}

impl Bases {
    pub fn new(agents: Option<&Path>, data_dir: &Path) -> Arc<Self> {
        Arc::new(Self {
            agents: agents.map(Path::to_owned),
            data_dir: data_dir.to_owned(),
            open: Mutex::default(),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.agents
            .as_deref()
            .map_or_else(Vec::new, knowledge_bases)
    }

    /// The name is looked for among the folders, so it can lead nowhere else.
    pub fn get(&self, name: &str) -> Result<Arc<Base>> {
        let (names, mut open) = (self.names(), locked(&self.open));
        let known = open.len();
        open.retain(|own, _| names.contains(own));
        if open.len() < known {
            sweep(&self.data_dir.join(INDEXES));
        }
        let agents = (self.agents.as_ref()).filter(|_| names.iter().any(|own| own == name));
        let agents = agents.ok_or_else(|| Error::NoBase(name.to_owned()))?;
        let new = || Base::new(&agents.join(KNOWLEDGE_FOLDER).join(name), &self.data_dir);
        Ok(open.entry(name.to_owned()).or_insert_with(new).clone())
    }

    /// Deletes the index of a base whose folder is gone.
    pub fn forget(&self, name: &str) {
        locked(&self.open).remove(name);
        sweep(&self.data_dir.join(INDEXES));
    }

    /// By words alone, for a workflow's test. It blocks.
    pub fn search(&self, search: &Search) -> std::result::Result<Found, String> {
        let base = self.get(&search.knowledge);
        let found = base.and_then(|base| base.search(&search.query, search.limit));
        found.map_err(|error| error.to_string())
    }
}

#[derive(Clone)]
pub struct Searcher {
    pub bases: Arc<Bases>,
    pub embedder: Option<Arc<dyn Embedder>>,
    /// How long a search waits for embeddings before it goes by words alone.
    pub patience: Duration,
}

impl Searcher {
    pub async fn search_in(&self, base: &Arc<Base>, query: &str, limit: usize) -> Result<Found> {
        let (query, mut meaning, mut note) = (query.to_owned(), None, None);
        if let Some(embedder) = self.embedder.as_ref().filter(|_| !query.trim().is_empty()) {
            base.in_turn(Base::update).await?;
            match base.meaning(embedder, &query, self.patience).await {
                Ok(asked) => meaning = Some((embedder.id(), asked)),
                Err(cause) => note = Some(cause),
            }
        }
        let searching = base.in_turn(move |base| base.search_with(&query, &meaning, limit));
        let mut found = searching.await?;
        (found.notes)
            .extend(note.map(|cause| format!("Only words were searched for, as {cause}.")));
        Ok(found)
    }

    /// Starts indexing whatever has changed, unless that is under way.
    pub fn catch_up(&self, base: &Arc<Base>) {
        base.note_change();
        if base.is_busy() {
            return;
        }
        let (base, embedder) = (base.clone(), self.embedder.clone());
        // A failure shows at the next search, and on the base's page.
        tokio::spawn(async move {
            if base.in_turn(Base::update).await.is_ok()
                && let Some(embedder) = embedder.filter(|_| !base.embedding.is_busy())
            {
                let _ = base.embed_passages(&*embedder).await;
            }
        });
    }
}

#[async_trait]
impl Knowledge for Searcher {
    async fn search(&self, search: &Search) -> std::result::Result<Found, String> {
        let found = async {
            let base = self.bases.get(&search.knowledge)?;
            self.search_in(&base, &search.query, search.limit).await
        };
        found.await.map_err(|error| error.to_string())
    }
}
