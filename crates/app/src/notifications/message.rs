//! What replicas tell one another. Any of it may be lost, so none of it is the only record.

use baton_api::PartialReply;
use baton_store::{ChatId, RunId, RunRecord, UserId};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

#[derive(Serialize, Deserialize)]
pub(super) enum ClusterMessage {
    Changed(Change),
    Run(RunId, RunMessage),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    /// Without a run's owner, anybody's list may have changed.
    History(Option<OwnedRun>),
    Library,
    /// The operator's files have been written.
    Settings,
    /// Somebody may have lost a right.
    Access,
    /// With its owner.
    Chat(ChatId, UserId),
    RunDeleted(RunId),
    /// A caller was asked a question of this run, and gave no answer that it took. There may be a reason.
    Unanswered(RunId, Option<String>),
}

/// Enough of a run to say whose lists hold it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct OwnedRun {
    pub owner: UserId,
    pub is_job: bool,
    /// Those whose inboxes have changed with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assignees: Vec<String>,
}

impl Change {
    pub fn of_run(run: &RunRecord) -> Self {
        Self::of_run_for(run, Vec::new())
    }

    pub fn of_run_for(run: &RunRecord, assignees: Vec<String>) -> Self {
        Self::History(Some(OwnedRun {
            owner: run.owner.clone(),
            is_job: run.chat.is_none() && !run.test,
            assignees: if run.test { Vec::new() } else { assignees },
        }))
    }

    pub fn of_chat(turn: &RunRecord) -> Option<Self> {
        Some(Self::Chat(turn.chat.clone()?, turn.owner.clone()))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum RunMessage {
    /// The number of the last event, and the steps whose replies are still being written.
    Committed {
        cursor: u64,
        writing: Vec<u32>,
    },
    /// Text, and how many bytes of the reply come before it.
    Piece(PartialReply, usize),
    /// A client has come, and may have missed the start of a reply.
    Followed,
    /// The answer to that: the replies so far, as of this event.
    Drafts {
        cursor: u64,
        drafts: Vec<PartialReply>,
    },
    /// The database has events up to this one.
    Stored(u64),
    CommandStored,
    CommandsHandled,
    Gone,
}

/// The way to the other replicas, if there can be any.
#[derive(Clone, Default)]
pub(super) struct ClusterSender(Option<mpsc::UnboundedSender<ClusterMessage>>);

impl ClusterSender {
    pub fn open() -> (Self, mpsc::UnboundedReceiver<ClusterMessage>) {
        let (sender, outgoing) = mpsc::unbounded_channel();
        (Self(Some(sender)), outgoing)
    }

    pub fn send(&self, message: impl FnOnce() -> ClusterMessage) {
        if let Some(sender) = &self.0 {
            // It fails only while the server stops.
            let _ = sender.send(message());
        }
    }
}
