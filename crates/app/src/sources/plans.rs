//! Stored sources, compiled.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use baton_engine::Plan;
use baton_store::Store;

use crate::error::{Error, Result};
use crate::sync::locked;

const PLANS_KEPT: usize = 64;

pub(crate) struct Plans {
    store: Store,
    /// By the hash of their bundle.
    known: Mutex<HashMap<String, Arc<Plan>>>,
}

impl Plans {
    pub fn new(store: Store) -> Self {
        let known = Mutex::default();
        Self { store, known }
    }

    pub async fn get(&self, hash: &str) -> Result<Arc<Plan>> {
        if let Some(plan) = locked(&self.known).get(hash) {
            return Ok(plan.clone());
        }
        let plan = self.store.bundle(hash).await?.plan().map(Arc::new);
        let plan =
            plan.ok_or_else(|| Error::internal("a run's stored source is not a workflow"))?;
        let mut known = locked(&self.known);
        if known.len() >= PLANS_KEPT {
            known.clear();
        }
        known.insert(hash.to_owned(), plan.clone());
        Ok(plan)
    }
}
