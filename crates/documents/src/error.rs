use serde::{Deserialize, Serialize};

use crate::isolation::{MOST_MEMORY, MOST_TIME};

/// Why a file was not read or written. Each follows the file's name and a colon.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    #[error("it is protected by a password; save a copy without one")]
    Password,
    #[error(
        "page {0} is a picture with no text, such as a scan; run text recognition (OCR) on the file first"
    )]
    Scan(u32),
    #[error("the fonts of page {0} do not say which letters they show")]
    UnknownLetters(u32),
    #[error("it is damaged, or is not what its name says ({0:.200})")]
    Damaged(String),
    #[error("it is not a PDF, DOCX, XLSX, HTML or text file; save it as one of those")]
    NotText,
    #[error("it is not a CSV, TSV, XLSX or JSON file; save it as one of those")]
    NotATable,
    /// What is wrong with a table, and how to mend it.
    #[error("{0}")]
    Table(String),
    #[error("what it holds is past the limit of {} MiB for a value", baton_fx::MAX_VALUE_SIZE >> 20)]
    TooMuchContent,
    #[error("it is larger than the limit of {} MiB", crate::LARGEST_FILE >> 20)]
    TooLarge,
    #[error("reading it took longer than the limit of {} seconds", MOST_TIME.as_secs())]
    TooSlow,
    #[error("reading it took more than the limit of {} MiB of memory", MOST_MEMORY >> 20)]
    TooMuchMemory,
    #[error("its reader broke down; it is damaged, or in a form that the reader does not know")]
    Breakdown,
    #[error("its reader could not be started: {0}")]
    NoReader(String),
    #[error("{0}")]
    Unwritable(String),
}

impl Error {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
