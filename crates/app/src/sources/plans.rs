//! Stored sources, compiled.

use std::sync::{Arc, Mutex};

use baton_engine::Plan;
use baton_store::Store;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use crate::error::{Error, Result};
use crate::sync::locked;

/// Plans are kept up to this many bytes of their sources, and the least used go first.
const BYTES_KEPT: u64 = 8 << 20;
/// What a plan costs beyond its text, so that tiny ones are not kept without number.
const OVERHEAD: u64 = 4 << 10;

#[derive(Clone)]
struct BySource;

impl Weighter<String, Arc<Plan>> for BySource {
    fn weight(&self, _: &String, plan: &Arc<Plan>) -> u64 {
        let documents = plan.documents().iter();
        OVERHEAD
            + documents
                .map(|document| document.source.len() as u64)
                .sum::<u64>()
    }
}

pub(crate) struct Plans {
    store: Store,
    /// By the hash of their bundle.
    known: Mutex<Cache<String, Arc<Plan>, BySource>>,
}

impl Plans {
    pub fn new(store: Store) -> Self {
        let known = Mutex::new(Cache::with_weighter(BYTES_KEPT, BySource));
        Self { store, known }
    }

    pub async fn get(&self, hash: &str) -> Result<Arc<Plan>> {
        if let Some(plan) = locked(&self.known).get(hash) {
            return Ok(plan.clone());
        }
        let bundle = self.store.bundle(hash).await?;
        let plan = tokio::task::block_in_place(|| bundle.plan()).map(Arc::new);
        let plan =
            plan.ok_or_else(|| Error::internal("a run's stored source is not a workflow"))?;
        locked(&self.known).insert(hash.to_owned(), plan.clone());
        Ok(plan)
    }
}
