use std::io;

use rusqlite::ErrorCode;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no knowledge base `{0}`")]
    NoBase(String),
    #[error("the folder of documents cannot be read: {0}")]
    Folder(io::Error),
    #[error("the index of the documents cannot be used: {0}")]
    Index(#[from] rusqlite::Error),
    #[error("the search broke down")]
    Breakdown,
}

impl Error {
    pub(crate) fn is_damage(&self) -> bool {
        let codes = [ErrorCode::DatabaseCorrupt, ErrorCode::NotADatabase].map(Some);
        matches!(self, Self::Index(cause) if codes.contains(&cause.sqlite_error_code()))
    }
}
