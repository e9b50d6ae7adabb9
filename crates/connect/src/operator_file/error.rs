//! Why one of the operator's files cannot be used. No message quotes a value, as any might be a key.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{} cannot be read: {}", .0.display(), .1)]
    Unreadable(PathBuf, Fault),
    #[error("{} cannot be written: {}", .0.display(), .1)]
    Unwritable(PathBuf, Fault),
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Encoding(#[from] serde_json::Error),
    #[error("line {0} is not UTF-8; save the file as UTF-8")]
    NotUtf8(usize),
    #[error("line {0} is not JSON")]
    NotJson(usize),
    #[error("line {0}: the JSON must start here, with `{{`")]
    NoStart(usize),
    #[error("line {line}, column {column}: {cause}")]
    Syntax {
        line: usize,
        column: usize,
        cause: String,
    },
    #[error("line {line}: {place} {wanted}")]
    Shape {
        line: usize,
        place: String,
        wanted: String,
    },
}
