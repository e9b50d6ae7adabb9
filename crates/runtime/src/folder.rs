//! Finding and reading the files of an agents folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use baton_lang::limits;
use walkdir::{DirEntry, WalkDir};

/// A file's text, or why it has none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    pub id: String,
    pub path: Option<PathBuf>,
    pub text: Result<String, ReadError>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the file cannot be read: {0}")]
    Io(String),
    #[error("the file is larger than the limit of 2 MiB")]
    TooLarge,
    #[error("the file is not UTF-8 text; save it again with the encoding UTF-8")]
    NotUtf8,
    #[error("another file has the id `{0}`; rename one of them")]
    IdTaken(String),
}

impl SourceFile {
    /// A file that is not on disk.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            path: None,
            text: Ok(text.into()),
        }
    }

    /// From each file's id and text.
    pub fn all(pinned: &[(String, String)]) -> Vec<Self> {
        pinned
            .iter()
            .map(|(id, text)| Self::new(id, text))
            .collect()
    }

    pub fn read(folder: &Path, path: &Path) -> Self {
        Self {
            id: Self::id_of(folder, path),
            path: Some(path.to_owned()),
            text: read_text(path),
        }
    }

    /// A file's path inside `folder`, or its name if it lies elsewhere, without its extension.
    pub fn id_of(folder: &Path, path: &Path) -> String {
        let inside = || {
            Some(
                path.canonicalize()
                    .ok()?
                    .strip_prefix(folder.canonicalize().ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        let relative = path
            .strip_prefix(folder)
            .ok()
            .filter(|rest| !rest.starts_with(".."))
            .map(Path::to_owned)
            .or_else(inside);
        let relative = relative
            .unwrap_or_else(|| path.file_name().unwrap_or_default().into())
            .with_extension("");
        relative
            .iter()
            .map(|name| name.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }
}

pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            file.take(limits::FILE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|error| ReadError::Io(error.to_string()))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    String::from_utf8(bytes).map_err(|_| ReadError::NotUtf8)
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ext| ext.eq_ignore_ascii_case("yaml") || ext.eq_ignore_ascii_case("yml"))
}

/// Every YAML file at any depth, by name. Hidden files and folders are passed over.
pub fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_visible);
    // Sorted only afterwards, as the folder may hold thousands of documents.
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let mut paths: Vec<_> = files
        .map(DirEntry::into_path)
        .filter(|path| is_yaml(path))
        .collect();
    paths.sort();
    paths
}

/// Whether the file is a workflow's test, such as `triage.test.yaml`.
pub(crate) fn is_test_file(path: &Path) -> bool {
    path.with_extension("")
        .extension()
        .is_some_and(|extension| extension == "test")
}

/// Whether the file is a workflow or an agent, and neither a test nor an evaluation.
pub fn is_document(path: &Path) -> bool {
    !is_test_file(path) && !is_evaluation_file(path)
}

pub fn is_evaluation_file(path: &Path) -> bool {
    let stem = path.with_extension("");
    stem.extension()
        .is_some_and(|extension| extension == "eval")
}

/// The workflows and agents in a folder.
pub fn read_folder(folder: &Path) -> Vec<SourceFile> {
    yaml_files(folder)
        .iter()
        .filter(|path| is_document(path))
        .map(|path| SourceFile::read(folder, path))
        .collect()
}

/// Inside an agents folder. Each folder in it is a knowledge base.
pub const KNOWLEDGE_FOLDER: &str = "knowledge";

/// Their names, in order.
pub fn knowledge_bases(folder: &Path) -> Vec<String> {
    let entries = folder.join(KNOWLEDGE_FOLDER).read_dir();
    let entries = entries.into_iter().flatten().flatten();
    let mut names: Vec<_> = (entries.filter(|entry| entry.path().is_dir()))
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .collect();
    names.sort();
    names
}
