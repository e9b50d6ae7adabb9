//! The connections that this process knows of, each with the token that it has been given.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use async_trait::async_trait;

use super::connection::Connection;
use super::credential::Credential;
use super::refusal::Refusal;

/// Where a server keeps them. An error is a sentence for a step's log.
#[async_trait]
pub trait ConnectionStore: Send + Sync {
    async fn load(&self) -> Result<Vec<Connection>, String>;
}

#[derive(Default)]
pub struct Connections {
    known: Mutex<Vec<Arc<Credential>>>,
    store: OnceLock<Box<dyn ConnectionStore>>,
}

impl Connections {
    /// It is asked before each call, so that a change on one replica holds at once on all.
    pub fn keep_in(&self, store: impl ConnectionStore + 'static) {
        self.store.get_or_init(|| Box::new(store));
    }

    /// One that is as it was keeps its token.
    pub fn replace(&self, connections: Vec<Connection>) {
        let mut known = self.known();
        let kept = |connection| credential_for(&known, connection);
        *known = connections.into_iter().map(kept).collect();
    }

    pub fn origins(&self) -> BTreeMap<String, Option<String>> {
        let named = |one: &Arc<Credential>| (one.connection.name.clone(), one.connection.origin());
        self.known().iter().map(named).collect()
    }

    pub(super) async fn find(&self, name: &str) -> Result<Arc<Credential>, Refusal> {
        let found = match self.store.get() {
            Some(store) => {
                let mut stored = store.load().await.map_err(Refusal::Failed)?.into_iter();
                let own = stored.find(|connection| connection.name == name);
                own.map(|connection| credential_for(&self.known(), connection))
            }
            None => (self.known().iter())
                .find(|one| one.connection.name == name)
                .cloned(),
        };
        found.ok_or_else(|| Refusal::NoConnection(name.to_owned()))
    }

    fn known(&self) -> MutexGuard<'_, Vec<Arc<Credential>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn credential_for(known: &[Arc<Credential>], connection: Connection) -> Arc<Credential> {
    let same = known.iter().find(|one| one.connection == connection);
    same.cloned()
        .unwrap_or_else(|| Arc::new(Credential::new(connection)))
}
