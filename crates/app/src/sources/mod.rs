//! The workflows and agents that runs start from: the agents folder, releases, and compiled stored sources.

mod examples;
mod folder;
mod live;
mod plans;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use baton_connect::Integrations;
use baton_runtime::{Entry, Library};
use baton_store::{Store, StoreError};

use crate::error::{Error, Result};
use crate::notifications::{Change, Notifications};
pub use examples::install_examples;
pub(crate) use examples::{EXAMPLE_DOCUMENTS, example_tests, examples, is_bundled_example};
use folder::Folder;
use live::Published;
pub(crate) use live::{Live, LiveLibrary};
pub(crate) use plans::Plans;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// An idle server rests this many times as long as a look at the folder takes.
const IDLE_REST: u32 = 400;
const LONGEST_IDLE_REST: Duration = Duration::from_secs(30);

pub(crate) struct Sources {
    path: Option<PathBuf>,
    folder: Folder,
    published: Published,
    is_in_use: AtomicBool,
    integrations: Arc<Integrations>,
    notifications: Arc<Notifications>,
}

/// Why files cannot be written. Each is a sentence for the library's page.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadOnly {
    #[error("The server has no agents folder, as DECLARATIVE_AGENTS_DIR is empty.")]
    NoFolder,
    #[error("The agents folder cannot be written: {0}.")]
    Unwritable(std::io::ErrorKind),
}

impl Sources {
    pub async fn open(
        store: Store,
        path: Option<PathBuf>,
        integrations: Arc<Integrations>,
        notifications: Arc<Notifications>,
    ) -> std::result::Result<Self, StoreError> {
        Ok(Self {
            published: Published::open(store).await?,
            folder: Folder::new(path.clone()),
            is_in_use: AtomicBool::new(false),
            path,
            integrations,
            notifications,
        })
    }

    /// The agents folder as it is on disk now.
    pub fn library(&self) -> Arc<Library> {
        let (library, has_changed) =
            tokio::task::block_in_place(|| self.folder.scan(&self.integrations));
        if has_changed {
            self.notifications.publish_locally(Change::Library);
        }
        library
    }

    /// The folder, as it is on disk now as far as the file `id` and a run of it go. The cost of
    /// this does not depend on how many other files there are.
    pub fn library_for(&self, id: &str) -> Arc<Library> {
        self.is_in_use.store(true, Ordering::Relaxed);
        let known = self.folder.unchanged_for(id);
        known.unwrap_or_else(|| self.library())
    }

    /// It costs no look at the disk, but for the first time.
    pub fn as_last_seen(&self) -> Arc<Library> {
        (self.folder.as_last_seen()).unwrap_or_else(|| self.library())
    }

    /// After a change of the models or the tools.
    pub fn check_again(&self) {
        self.folder.forget();
        self.library();
    }

    /// Looks at the folder often while it is in use or any client wants to hear of changes, and
    /// now and then when idle, as a file with a schedule may appear.
    pub async fn notice_changes(&self) {
        let mut next_idle_look = Instant::now();
        loop {
            if self.is_in_use.swap(false, Ordering::Relaxed)
                || self.notifications.library.receiver_count() > 0
                || Instant::now() >= next_idle_look
            {
                let (before, start) = (self.as_last_seen(), Instant::now());
                // A look that has found changes has also checked them, and says little of the next.
                if Arc::ptr_eq(&before, &self.library()) {
                    next_idle_look = start + LONGEST_IDLE_REST.min(start.elapsed() * IDLE_REST);
                }
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn writable(&self) -> std::result::Result<&Path, ReadOnly> {
        let path = self.path().ok_or(ReadOnly::NoFolder)?;
        let trial = tempfile::tempfile_in(path);
        trial
            .map(|_| path)
            .map_err(|error| ReadOnly::Unwritable(error.kind()))
    }
}

pub(crate) fn workflow<'a>(library: &'a Library, id: &str) -> Result<&'a Entry> {
    library.entry(id).ok_or_else(|| no_such_workflow(id))
}

pub(crate) fn no_such_workflow(id: &str) -> Error {
    Error::NotFound(format!("workflow, `{id}`,"))
}
