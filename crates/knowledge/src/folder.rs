//! The documents in a folder, and how to tell that one has changed.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use walkdir::WalkDir;

use crate::error::{Error, Result};

/// File times are coarse: a file this fresh could change again and keep its stamp.
const TOO_FRESH: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp {
    pub size: i64,
    /// In nanoseconds since the Unix epoch.
    pub changed: i64,
}

fn nanoseconds(time: SystemTime) -> i64 {
    let since = time.duration_since(UNIX_EPOCH);
    since.map_or(0, |since| since.as_nanos() as i64)
}

/// Unlike the time of modification, this is not kept by a copy or a move.
#[cfg(unix)]
fn changed(file: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    (file.ctime().saturating_mul(1_000_000_000)).saturating_add(file.ctime_nsec())
}

#[cfg(not(unix))]
fn changed(file: &Metadata) -> i64 {
    file.modified().map_or(0, nanoseconds)
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        path.metadata().map_or_else(
            |_| Self::default(),
            |file| Self {
                size: file.len() as i64,
                changed: changed(&file),
            },
        )
    }

    /// Whether any change from now on would show in it.
    pub fn is_settled(self) -> bool {
        u128::from(nanoseconds(SystemTime::now()).abs_diff(self.changed)) > TOO_FRESH.as_nanos()
    }
}

pub(crate) struct Listed {
    pub path: PathBuf,
    pub stamp: Stamp,
}

/// What is hidden, and what an office program or a file manager leaves beside documents.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || ["thumbs.db", "desktop.ini", "__macosx"].contains(&&*name.to_lowercase())
}

/// Whether a file of this name is indexed. A YAML file in an agents folder is a workflow or an agent.
pub fn is_document(name: &str) -> bool {
    !is_clutter(name) && !baton_runtime::is_yaml(Path::new(name))
}

/// Each document's path in the folder, with `/` between its parts, and its path on disk.
pub fn document_paths(folder: &Path) -> Result<impl Iterator<Item = (String, PathBuf)>> {
    folder.read_dir().map_err(Error::Folder)?;
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true);
    let entries = (entries.into_iter())
        .filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()));
    Ok(entries.filter_map(move |entry| {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => return None,
            // Reading it fails too, which tells people why.
            Err(error) => error.io_error().and(error.path())?.to_owned(),
        };
        let parts = path.strip_prefix(folder).ok()?.iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        let source = is_document(parts.last()?).then(|| parts.join("/"))?;
        Some((source, path))
    }))
}

pub(crate) fn list(folder: &Path) -> Result<BTreeMap<String, Listed>> {
    let stamped = |(source, path): (String, PathBuf)| {
        let stamp = Stamp::of(&path);
        (source, Listed { path, stamp })
    };
    Ok(document_paths(folder)?.map(stamped).collect())
}
