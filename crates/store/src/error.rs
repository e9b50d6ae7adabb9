//! Why the store failed, or refused.

use crate::Status;

pub type Result<T> = std::result::Result<T, StoreError>;

/// The texts in it are the database's own, and are for the operator only.
#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(String),
    #[error("the database's disk failed, or is full: {0}")]
    Disk(String),
    #[error("the database cannot be reached: {0}")]
    Unreachable(String),
    #[error("the database cannot be opened: {0}")]
    CannotOpen(String),
    #[error("another Baton server is using this database")]
    InUse,
    #[error("the database or this run was written by a newer version of Baton")]
    TooNew,
    #[error("the database cannot be brought up to date: {0}")]
    Migration(String),
    #[error("it is not a backup of Baton")]
    NotABackup,
    #[error("the database is not empty; restore into a new one")]
    NotEmpty,
    #[error(
        "the database does not have this version's tables; use the Baton that serves it, or pg_dump"
    )]
    OtherVersion,
    #[error("stored data cannot be read: {0}")]
    Encoding(String),
    #[error("a row names another that is gone: {0}")]
    BrokenReference(String),
    #[error("the run was changed or deleted by someone else")]
    Conflict,
    #[error("this chat's last reply is not finished; answer its question, or stop it")]
    ChatBusy,
    #[error("this chat has had another message meanwhile; try again")]
    ChatMovedOn,
    #[error("this request has started a run already")]
    KeyTaken,
    #[error("an account with this email exists already")]
    EmailTaken,
    #[error("this is the last admin; make another first")]
    LastAdmin,
    #[error("this invitation has been used, replaced or has expired")]
    InvitationGone,
    #[error("there is no such account")]
    NoSuchUser,
    #[error("there is no such chat")]
    NoSuchChat,
    #[error("there is no such run")]
    NoSuchRun,
    #[error("this upload does not exist, or has expired; upload the file again")]
    NoSuchUpload,
    #[error("the run is over: it is {}", .0.as_str())]
    RunIsOver(Status),
}

impl StoreError {
    pub(crate) fn cannot_open(cause: impl std::fmt::Display) -> Self {
        Self::CannotOpen(cause.to_string())
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
        const SQLITE_IOERR: u32 = 10;
        const SQLITE_FULL: u32 = 13;
        let text = error.to_string();
        let Database(cause) = &error else {
            return match error {
                Io(_) | Tls(_) | PoolTimedOut | PoolClosed => Self::Unreachable(text),
                _ => Self::Database(text),
            };
        };
        if cause.is_foreign_key_violation() {
            return Self::BrokenReference(text);
        }
        let code = cause.code().unwrap_or_default();
        if cause
            .try_downcast_ref::<sqlx::sqlite::SqliteError>()
            .is_some()
        {
            return match code.parse().map(|extended: u32| extended & 0xff) {
                Ok(SQLITE_IOERR | SQLITE_FULL) => Self::Disk(text),
                _ => Self::Database(text),
            };
        }
        // PostgreSQL's classes 08 and 57P are a broken connection and a server that is stopping.
        match &*code {
            "53100" => Self::Disk(text),
            code if code.starts_with("08") || code.starts_with("57P") => Self::Unreachable(text),
            _ => Self::Database(text),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Encoding(error.to_string())
    }
}
