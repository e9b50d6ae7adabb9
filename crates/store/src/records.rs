//! What rows hold. Their serde names are stored, so they never change, whatever clients are sent.

use serde::{Deserialize, Serialize};

use crate::{ChatId, Result, RunId, UserId};

/// What is fixed when a run starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub id: RunId,
    /// The workflow's file id, or the agent's in plain chat.
    pub workflow: String,
    pub name: String,
    pub plain_chat: bool,
    /// Absent for a background job.
    pub chat: Option<ChatId>,
    pub message: String,
    /// Its message's attachments, and the files among its inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<baton_fx::File>,
    /// Whether the offline stand-in answers in place of a model.
    pub offline: bool,
    /// The run that this one repeats.
    pub origin: Option<RunId>,
    pub created_at: i64,
    /// Whether it tries out text that need not be saved. Such a run is no job and no turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub test: bool,
    /// For a chat's turn, the chat's owner.
    #[serde(default, skip_serializing_if = "UserId::is_earliest")]
    pub owner: UserId,
    /// The name of whoever started it, if they had signed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_by: Option<String>,
    /// The id of the key that it was started with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The number of the release that it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<u32>,
    /// Whether it was called as a model or a tool. Its caller then takes its questions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_called: bool,
}

/// What plain chat chose for one message.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OverridesRecord {
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
    pub verbosity: Option<String>,
    pub structured: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Running,
    Waiting,
    Completed,
    Failed,
    Cancelled,
}

impl Status {
    pub fn named(word: &str) -> Option<Self> {
        variant(word).ok()
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }
}

/// An open question as the run asked it, with nothing masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QuestionRecord {
    /// The action's id.
    pub id: String,
    pub key: String,
    pub step: u32,
    pub text: String,
    pub choices: Vec<ChoiceRecord>,
    pub allow_free_text: bool,
    pub default: Option<String>,
    pub details: Option<serde_json::Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assignees: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wants_file: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChoiceRecord {
    pub value: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ChatRecord {
    pub id: ChatId,
    pub title: String,
    /// Without one, the active agent answers.
    pub workflow: Option<String>,
    pub updated_at: i64,
    pub owner: UserId,
}

#[derive(Debug, Clone, PartialEq)]
pub struct VersionRecord {
    pub number: i64,
    pub file: String,
    pub cause: VersionCause,
    pub at: i64,
    pub author: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VersionCause {
    Saved,
    /// The file as a save found it, when no version had that text.
    Replaced,
    Deleted,
}

/// An enum's variant, from the word that a column holds.
pub(crate) fn variant<T: serde::de::DeserializeOwned>(word: &str) -> Result<T> {
    Ok(serde_json::from_value(word.into())?)
}
