//! A few connections that read, each opened when it is first needed.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::{connect, statement};
use crate::sql::{Row, Sql};
use crate::{Result, StoreError};

const READERS: u32 = 4;

pub(crate) struct Readers {
    pool: Arc<Pool>,
    places: Arc<Semaphore>,
}

struct Pool {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rows<T: Row>(&self, sql: Sql) -> Result<Vec<T>> {
        let idle = self.idle().pop();
        let db = idle.map_or_else(|| connect(&self.path), Ok)?;
        let rows = statement::rows(&db, sql);
        self.idle().push(db);
        rows
    }
}

impl Readers {
    pub fn new(path: PathBuf) -> Self {
        let idle = Mutex::default();
        Self {
            pool: Arc::new(Pool { path, idle }),
            places: Arc::new(Semaphore::new(READERS as usize)),
        }
    }

    pub async fn rows<T: Row>(&self, sql: Sql) -> Result<Vec<T>> {
        let place = self.places.clone().acquire_owned().await;
        let (place, pool) = (place.map_err(StoreError::closed)?, self.pool.clone());
        // The place goes along, as the read goes on even if its request is dropped.
        let reading = tokio::task::spawn_blocking(move || {
            let _place = place;
            pool.rows(sql)
        });
        reading.await.map_err(StoreError::closed)?
    }

    /// Waits for the reads that are under way.
    pub async fn close(&self) {
        let _all = self.places.acquire_many(READERS).await;
        self.places.close();
        self.pool.idle().clear();
    }
}
