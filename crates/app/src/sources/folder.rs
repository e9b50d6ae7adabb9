//! The agents folder, read again whenever a look at its files shows that they have changed.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use baton_connect::Connections;
use baton_runtime::{Library, SourceFile, read_folder, yaml_files};

use crate::sync::locked;

/// File times are coarse: a file this fresh could change again and keep its time and size.
const TOO_FRESH: Duration = Duration::from_secs(2);

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

pub(super) struct Folder {
    path: Option<PathBuf>,
    known: Mutex<Option<Snapshot>>,
}

struct Snapshot {
    /// Absent while they cannot be trusted.
    stamps: Option<Stamps>,
    files: Vec<SourceFile>,
    library: Arc<Library>,
}

impl Folder {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self {
            path,
            known: Mutex::new(None),
        }
    }

    /// The library, and whether it differs from the last one given.
    pub fn library(&self, connections: &Connections) -> (Arc<Library>, bool) {
        let stamp = |path: PathBuf| {
            (
                path.clone(),
                path.metadata()
                    .and_then(|file| Ok((file.modified()?, file.len())))
                    .ok(),
            )
        };
        let stamps: Stamps = self
            .path
            .iter()
            .flat_map(|path| yaml_files(path))
            .map(stamp)
            .collect();
        let mut known = locked(&self.known);
        if let Some(snapshot) = known
            .as_ref()
            .filter(|snapshot| snapshot.stamps.as_ref() == Some(&stamps))
        {
            return (snapshot.library.clone(), false);
        }
        let is_fresh = stamps
            .iter()
            .flat_map(|(_, stamp)| stamp)
            .any(|(time, _)| time.elapsed().is_ok_and(|age| age < TOO_FRESH));
        let files = self.path.as_deref().map(read_folder).unwrap_or_default();
        let same = known
            .take()
            .filter(|snapshot| snapshot.files == files)
            .map(|snapshot| snapshot.library);
        let has_changed = same.is_none();
        let library = same.unwrap_or_else(|| {
            Arc::new(Library::new(
                files.clone(),
                connections.policy(),
                connections.env.clone(),
            ))
        });
        *known = Some(Snapshot {
            stamps: (!is_fresh).then_some(stamps),
            files,
            library: library.clone(),
        });
        (library, has_changed)
    }

    pub fn forget(&self) {
        locked(&self.known).take();
    }
}
