//! What all requests and runs share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use baton_api::CORE_AGENT;
use baton_connect::Connections;
use baton_runtime::Library;
use baton_store::{Store, StoreError};
use tokio_util::sync::CancellationToken;

use crate::Config;
use crate::feed::{Change, Feeds, Signal};
use crate::folder::Folder;
use crate::metrics::Metrics;
use crate::replay::Plans;
use crate::work::Work;

pub(crate) const ACTIVE_AGENT: &str = "active_agent";

pub(crate) struct App {
    pub config: Config,
    pub store: Store,
    pub connections: Connections,
    pub folder: Folder,
    pub plans: Plans,
    pub feeds: Feeds,
    pub work: Work,
    pub metrics: Metrics,
    pub stopping: CancellationToken,
}

pub(crate) type AppState = axum::extract::State<Arc<App>>;

impl App {
    pub async fn open(config: Config, connections: Connections) -> Result<Arc<Self>, StoreError> {
        let store = Store::open(&config.database).await?;
        let (work, relay) = Work::new(&store, config.max_jobs);
        Ok(Arc::new(Self {
            store,
            folder: Folder::new(config.agents_dir.clone()),
            work,
            metrics: Metrics::default(),
            plans: Plans::default(),
            feeds: Feeds::new(relay),
            stopping: CancellationToken::new(),
            connections,
            config,
        }))
    }

    /// The agents folder as it is on disk now.
    pub fn library(&self) -> Arc<Library> {
        let (library, has_changed) =
            tokio::task::block_in_place(|| self.folder.library(&self.connections));
        if has_changed {
            self.feeds.hear(Change::Library);
        }
        library
    }

    /// Checks the files again, after a change of the models or the tools.
    pub fn settings_changed(&self) {
        self.feeds.relay.send(|| Signal::Settings);
        self.folder.forget();
        self.library();
    }

    /// Takes in what another replica may have written to the operator's files.
    pub fn reload_settings(&self) {
        if let Err(reason) = self.connections.reload() {
            tracing::error!("{reason}");
        }
        self.folder.forget();
        self.library();
    }

    /// The built-in agent stands in for one whose file has gone.
    pub async fn active_agent(&self, library: &Library) -> Result<String, StoreError> {
        let exists = |id: &String| {
            library
                .entry(id)
                .is_some_and(|entry| entry.document.agent().is_some())
        };
        Ok(self
            .store
            .setting(ACTIVE_AGENT)
            .await?
            .filter(exists)
            .unwrap_or_else(|| CORE_AGENT.to_owned()))
    }
}

/// What these locks guard stays whole even if a holder panics.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
