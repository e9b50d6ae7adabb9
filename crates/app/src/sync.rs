//! Sharing things between tasks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use baton_store::RunId;

use crate::error::{Error, Result};

/// What these locks guard stays whole even if a holder panics.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does the work to its end, even if the request that waits for it is dropped.
pub(crate) async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(Error::internal)?
}

/// One value for each run, which lasts for as long as anybody holds it.
pub(crate) struct PerRun<T>(Mutex<HashMap<RunId, Weak<T>>>);

impl<T> PerRun<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, id: &RunId) -> Option<Arc<T>> {
        locked(&self.0).get(id).and_then(Weak::upgrade)
    }

    pub fn get_or_make(&self, id: &RunId, make: impl FnOnce() -> T) -> Arc<T> {
        let mut values = locked(&self.0);
        values.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            if values.len() == values.capacity() {
                values.retain(|_, value| value.strong_count() > 0);
                // Or a map that is nearly full of live values would be swept at every call.
                let live = values.len();
                values.reserve(live);
            }
            let value = Arc::new(make());
            values.insert(id.clone(), Arc::downgrade(&value));
            value
        })
    }

    pub fn ids(&self) -> Vec<RunId> {
        let mut values = locked(&self.0);
        values.retain(|_, value| value.strong_count() > 0);
        values.keys().cloned().collect()
    }
}

/// Does work that grows with a run on a thread where it holds up no other request.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Error::internal)
}
