//! Where files may be written: inside the agents folder, and nowhere else.

use std::path::{Path, PathBuf};

use baton_lang::limits;
use baton_runtime::is_document;

use crate::error::{Error, Result};

/// Where the path really leads, which must be inside the folder.
pub(super) fn confined(folder: &Path, path: &Path) -> Result<PathBuf> {
    let resolve = |known: &Path| {
        let real = known
            .canonicalize()
            .ok()?
            .join(path.strip_prefix(known).ok()?);
        Some(real.components().collect::<PathBuf>())
    };
    let known = path
        .ancestors()
        .find(|known| known.symlink_metadata().is_ok());
    let is_inside = |real: &PathBuf| {
        folder
            .canonicalize()
            .is_ok_and(|root| real.starts_with(root))
    };
    known.and_then(resolve).filter(is_inside).ok_or_else(|| {
        let reason = "this file is a link to somewhere outside the agents folder, so it cannot be changed here";
        Error::Forbidden(reason.to_owned())
    })
}

pub(super) fn new_path(folder: &Path, id: &str) -> Result<PathBuf> {
    let is_plain = |name: &str| {
        !name.is_empty()
            && name.len() <= 200
            && !name.starts_with('.')
            && !name.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    let path = folder.join(format!("{id}.yaml"));
    match id.split('/').all(is_plain) && is_document(&path) {
        true => Ok(path),
        false => Err(Error::invalid(format!("`{id}` cannot be a file's id"))),
    }
}

/// Replaces the file atomically. It keeps its permissions, and a new one is readable by all.
pub(super) fn write_inside(folder: &Path, path: &Path, text: &str) -> Result<()> {
    if text.len() > limits::FILE_BYTES {
        return Err(Error::invalid("the file is larger than the limit of 2 MiB"));
    }
    write_bytes_inside(folder, path, text.as_bytes())
}

pub(super) fn write_bytes_inside(folder: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let path = confined(folder, path)?;
    let permissions = path.metadata().map(|file| file.permissions()).ok();
    #[cfg(unix)]
    let permissions = permissions.or(Some(std::os::unix::fs::PermissionsExt::from_mode(0o644)));
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| baton_connect::write_atomically(&path, bytes, permissions))
        .map_err(|cause| Error::failed("the file cannot be written", cause))
}

/// A name as a file's name: lower case, with dashes between its words.
pub(super) fn slug(name: &str, otherwise: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    match words.is_empty() {
        true => otherwise.to_owned(),
        false => words.join("-").to_lowercase().chars().take(48).collect(),
    }
}

/// The first free name of `stem`, `stem-2`, `stem-3` and so on, with `separator` for the hyphen.
pub(super) fn first_free(stem: &str, separator: char, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{separator}{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    names.find(|name| is_free(name)).unwrap_or_default()
}
