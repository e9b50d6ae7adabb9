//! The agents folder, kept up with by its files' times and sizes. It is not watched, so a file is
//! never stale for the request that follows its write, and network mounts work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use baton_api::CORE_AGENT;
use baton_connect::Integrations;
use baton_runtime::{Entry, Library, SourceFile, is_document, knowledge_bases, yaml_files};

use crate::sync::locked;

/// File times are coarse: a file this fresh could change again and keep its time and size.
const TOO_FRESH: Duration = Duration::from_secs(2);

type Stamps = HashMap<PathBuf, (SystemTime, u64)>;

/// Absent for what cannot be told to be unchanged later.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let file = path.metadata().ok()?;
    let time = file.modified().ok()?;
    let is_fresh = time.elapsed().is_ok_and(|age| age < TOO_FRESH);
    (!is_fresh).then_some((time, file.len()))
}

pub(super) struct Folder {
    path: Option<PathBuf>,
    known: Mutex<Option<Arc<Snapshot>>>,
    /// Held through a scan, which so never holds up a look at the last one.
    scanning: Mutex<()>,
    generation: AtomicU64,
}

struct Snapshot {
    /// Of each file, and of each folder that holds one.
    stamps: Stamps,
    /// In the order of their paths.
    files: Vec<Arc<SourceFile>>,
    library: Arc<Library>,
}

impl Snapshot {
    fn is_unchanged(&self, path: &Path) -> bool {
        stamp(path).is_some_and(|now| self.stamps.get(path) == Some(&now))
    }
}

impl Folder {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self {
            path,
            known: Mutex::default(),
            scanning: Mutex::default(),
            generation: AtomicU64::new(0),
        }
    }

    /// It rises once the library has another policy.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    pub fn as_last_seen(&self) -> Option<Arc<Library>> {
        Some(locked(&self.known).as_ref()?.library.clone())
    }

    /// The library of the last scan, if the files that a run of `id` would use are as they were
    /// then, and none has come or gone beside them.
    pub fn unchanged_for(&self, id: &str) -> Option<Arc<Library>> {
        let known = locked(&self.known).clone()?;
        let used = match known.library.entry(id) {
            Some(entry) if entry.is_runnable() => known.library.closure(entry),
            None if id == CORE_AGENT => Vec::new(),
            _ => return None,
        };
        let may_use_any = |entry: &&Entry| entry.may_use_any_agent();
        let files = used.iter().filter_map(|entry| entry.path.as_deref());
        let folders = files
            .clone()
            .filter_map(Path::parent)
            .chain(self.path.as_deref());
        let mut paths: Vec<&Path> = files.chain(folders).collect();
        paths.dedup();
        let is_unchanged =
            !used.iter().any(may_use_any) && paths.iter().all(|path| known.is_unchanged(path));
        is_unchanged.then(|| known.library.clone())
    }

    /// Looks at every file and reads those that have changed. Gives the library, and whether it
    /// differs from the last.
    pub fn scan(&self, integrations: &Integrations) -> (Arc<Library>, bool) {
        let _scanning = locked(&self.scanning);
        let known = locked(&self.known).clone();
        let (stamps, files) = self.read(known.as_deref());
        let bases = Some(self.path.as_deref().map_or_else(Vec::new, knowledge_bases));
        // Any file may name a knowledge base that has come or gone.
        let known = known.filter(|known| known.library.check_context().policy.knowledge == bases);
        let (library, has_changed) = match &known {
            Some(known) if known.files == files => (known.library.clone(), false),
            Some(known) => {
                let library = known.library.with_files(files.iter().map(Arc::as_ref));
                (Arc::new(library), true)
            }
            None => {
                let mut policy = integrations.policy();
                policy.knowledge = bases;
                let empty = Library::new(Vec::new(), policy, integrations.env.clone());
                (
                    Arc::new(empty.with_files(files.iter().map(Arc::as_ref))),
                    true,
                )
            }
        };
        *locked(&self.known) = Some(Arc::new(Snapshot {
            stamps,
            files,
            library: library.clone(),
        }));
        self.generation
            .fetch_add(known.is_none().into(), Ordering::SeqCst);
        (library, has_changed)
    }

    fn read(&self, known: Option<&Snapshot>) -> (Stamps, Vec<Arc<SourceFile>>) {
        let (mut stamps, mut files) = (HashMap::new(), Vec::new());
        let Some(root) = self.path.as_deref() else {
            return (stamps, files);
        };
        let old_files: HashMap<_, _> = (known.iter().flat_map(|known| &known.files))
            .map(|file| (file.path.as_deref(), file))
            .collect();
        let paths = yaml_files(root);
        for path in paths.iter().filter(|path| is_document(path)) {
            let now = stamp(path);
            let is_same =
                now.is_some() && known.and_then(|known| known.stamps.get(path)) == now.as_ref();
            // Permissions may have been mended, which changes neither time nor size.
            let old = old_files
                .get(&Some(&**path))
                .filter(|old| is_same && old.text.is_ok());
            files.push(old.map_or_else(
                || Arc::new(SourceFile::read(root, path)),
                |old| Arc::clone(old),
            ));
            stamps.extend(now.map(|now| (path.clone(), now)));
        }
        let mut folders: Vec<&Path> = paths
            .iter()
            .filter_map(|path| path.parent())
            .chain([root])
            .collect();
        folders.dedup();
        stamps.extend(
            folders
                .into_iter()
                .filter_map(|folder| Some((folder.to_owned(), stamp(folder)?))),
        );
        (stamps, files)
    }

    pub fn forget(&self) {
        let _scanning = locked(&self.scanning);
        locked(&self.known).take();
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    /// As if it had been written long enough ago for its time to be trusted.
    fn age(path: &Path, seconds: u64) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        File::open(path).unwrap().set_modified(time).unwrap();
    }

    #[test]
    fn a_run_needs_a_scan_only_if_its_own_files_or_their_folders_have_changed() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str, seconds| {
            let path = root.path().join(name);
            fs::write(&path, text).unwrap();
            age(&path, seconds);
        };
        write(
            "flow.yaml",
            "actions: [{kind: InvokeAzureAgent, agent: used}]",
            1,
        );
        write("used.yaml", "instructions: A.", 1);
        write("other.yaml", "instructions: A.", 1);
        age(root.path(), 1);
        let integrations = Integrations::open(Default::default()).unwrap();
        let folder = Folder::new(Some(root.path().to_owned()));
        let is_known = || folder.unchanged_for("flow").is_some();
        assert!(!is_known() && folder.scan(&integrations).1 && is_known());

        write("other.yaml", "instructions: B.", 2);
        assert!(is_known());
        write("used.yaml", "instructions: B.", 2);
        assert!(!is_known() && folder.scan(&integrations).1 && is_known());
        assert!(!folder.scan(&integrations).1);
        write("new.yaml", "name: used\ninstructions: C.", 3);
        assert!(!is_known());
    }
}
