//! Where an index lies on disk. Each has one user, so replicas and commands never share one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// So many processes at once keep their index of one folder.
const SLOTS: usize = 8;
/// It holds the path of the folder that the indexes beside it are of.
const OWNER: &str = "folder";

pub(crate) struct Slot {
    pub path: PathBuf,
    _lock: File,
}

impl Slot {
    /// The first that is free.
    pub fn take(home: &Path, folder: &Path) -> io::Result<Self> {
        let folder = folder.canonicalize()?;
        let folder = folder.to_string_lossy();
        let place = home.join(format!("{:.24x}", Sha256::digest(&*folder)));
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&place)?;
        if !place.join(OWNER).exists() {
            fs::write(place.join(OWNER), &*folder)?;
        }
        for number in 0..SLOTS {
            let lock = File::create(place.join(format!("{number}.lock")))?;
            if lock.try_lock().is_ok() {
                let path = place.join(format!("{number}.db"));
                return Ok(Self { path, _lock: lock });
            }
        }
        Err(io::ErrorKind::ResourceBusy.into())
    }

    pub fn empty(&self) {
        for extension in ["db-wal", "db"] {
            let _ = fs::remove_file(self.path.with_extension(extension));
        }
    }
}

/// Deletes the indexes whose folder is gone, as they hold its text.
pub(crate) fn sweep(home: &Path) {
    for place in home.read_dir().into_iter().flatten().flatten() {
        let owner = fs::read_to_string(place.path().join(OWNER)).unwrap_or_default();
        if !owner.is_empty() && matches!(Path::new(&owner).try_exists(), Ok(false)) {
            let _ = fs::remove_dir_all(place.path());
        }
    }
}
