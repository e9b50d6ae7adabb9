//! The operator's JSON files, which may hold keys.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A file that does not exist is empty.
pub(crate) fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, String> {
    let problem = |cause: String| format!("{} cannot be read: {cause}", path.display());
    match std::fs::read_to_string(path) {
        // Only the place is named, as the parser's own message may quote a key.
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            problem(format!(
                "line {}, column {} is not the JSON expected there",
                error.line(),
                error.column()
            ))
        }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        Err(error) => Err(problem(error.to_string())),
    }
}

pub(crate) fn write(path: &Path, content: &impl Serialize) -> Result<(), String> {
    let written = serde_json::to_vec_pretty(content)
        .map_err(io::Error::other)
        .and_then(|bytes| write_atomically(path, &bytes, None));
    written.map_err(|error| format!("{} cannot be written: {error}", path.display()))
}

/// Leaves either the old file or the whole new one. Without `permissions`, only its owner can read it.
pub fn write_atomically(
    path: &Path,
    bytes: &[u8],
    permissions: Option<std::fs::Permissions>,
) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| {
        file.as_file().set_permissions(permissions)
    })?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
