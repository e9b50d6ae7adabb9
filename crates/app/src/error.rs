//! The one error of every use case. All that it holds is fit for a client.

use baton_api::Diagnostic;
use baton_engine::{Mismatch, Refusal, RerunError};
use baton_runtime::DriveError;
use baton_store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It names the kind of thing.
    #[error("this {0} does not exist, or has been deleted")]
    NotFound(String),
    #[error("{0}")]
    NotSignedIn(String),
    #[error("there have been too many attempts; try again in {seconds} s")]
    TooManyAttempts { seconds: u64 },
    #[error("{reason}; try again in {seconds} s")]
    Flooded { reason: &'static str, seconds: u64 },
    /// It has the limit, in MiB.
    #[error("the request is larger than the limit of {0} MiB")]
    TooLarge(usize),
    #[error("the file is larger than the limit of {} MiB", baton_api::LARGEST_UPLOAD >> 20)]
    FileTooLarge,
    #[error(
        "the provider of single sign-on cannot be used just now; the server's log has the cause"
    )]
    ProviderDown,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
    #[error("the run cannot start: {}", first_problem(.0))]
    CannotStart(Vec<Diagnostic>),
    /// It says what cannot be done.
    #[error("{}: {}", .0, first_problem(.1))]
    HasProblems(&'static str, Vec<Diagnostic>),
    /// It names the calls.
    #[error("this would repeat calls that have side effects: {}", .0.join("; "))]
    WouldRepeat(Vec<String>),
    /// An agent failed while its caller waited. `status` is its provider's, if that refused.
    #[error("{message}")]
    AgentFailed {
        message: String,
        status: Option<u16>,
    },
    #[error("the database cannot be reached just now; try again")]
    Unavailable,
    /// The cause is in the log, and cannot be put in here.
    #[error("{0}; the server's log has the cause")]
    Internal(&'static str),
}

fn first_problem(diagnostics: &[Diagnostic]) -> &str {
    let first = diagnostics.iter().find(|found| found.is_blocking());
    first.map_or("", |found| &found.message)
}

impl Error {
    pub(crate) fn not_found(what: &str) -> Self {
        Self::NotFound(what.to_owned())
    }

    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }

    /// Logs the cause, and tells the client only `what`.
    pub(crate) fn failed(what: &'static str, cause: impl std::fmt::Display) -> Self {
        tracing::error!("{what}: {cause}");
        Self::Internal(what)
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::failed("something went wrong", cause)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoSuchRun => Self::not_found("run"),
            StoreError::NoSuchChat => Self::not_found("chat"),
            StoreError::NoSuchUser => Self::not_found("account"),
            StoreError::NoSuchUpload => Self::invalid(error),
            StoreError::ChatBusy
            | StoreError::EmailTaken
            | StoreError::LastAdmin
            | StoreError::InvitationGone
            | StoreError::ChatMovedOn
            | StoreError::KeyTaken
            | StoreError::Conflict
            | StoreError::RunIsOver(_) => Self::Conflict(error.to_string()),
            StoreError::Unreachable(_) => {
                tracing::error!("{error}");
                Self::Unavailable
            }
            StoreError::Disk(cause) => Self::failed("the disk is full, or has failed", cause),
            StoreError::TooNew => Self::failed("this needs a newer version of Baton", error),
            _ => Self::internal(error),
        }
    }
}

impl From<Mismatch> for Error {
    fn from(error: Mismatch) -> Self {
        Self::failed("the run cannot be rebuilt from its log", error)
    }
}

impl From<RerunError> for Error {
    fn from(error: RerunError) -> Self {
        match error {
            RerunError::NoSuchStep => Self::not_found("step"),
            _ => Self::invalid(error),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NotOpen => Self::Conflict(refusal.to_string()),
            Refusal::Unacceptable(reason) => Self::Invalid(reason),
        }
    }
}

impl From<DriveError> for Error {
    fn from(error: DriveError) -> Self {
        match error {
            DriveError::Refused(refusal) => refusal.into(),
            DriveError::Mismatch(mismatch) => mismatch.into(),
            DriveError::Journal(cause) => Self::internal(cause),
        }
    }
}
