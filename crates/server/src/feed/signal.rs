//! What replicas tell one another. Any of it may be lost, so none of it is the only record.

use baton_api::Draft;
use baton_runtime::Order;
use baton_store::Lease;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

#[derive(Serialize, Deserialize)]
pub(crate) enum Signal {
    Changed(Change),
    Run(String, RunSignal),
    /// The operator's files have been written.
    Settings,
    /// For the holder of the lease, who answers with the same ticket.
    Order {
        ticket: String,
        lease: Lease,
        order: Order,
    },
    Obeyed {
        ticket: String,
        refusal: Option<baton_engine::Refusal>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    History,
    Library,
    Chat(String),
    RunDeleted(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum RunSignal {
    /// The number of the last event, and the steps whose replies are still being written.
    Committed {
        cursor: u64,
        writing: Vec<u32>,
    },
    /// Text, and how many bytes of the reply come before it.
    Piece(Draft, usize),
    /// A client has come, and may have missed the start of a reply.
    Followed,
    /// The answer to that: the replies so far, as of this event.
    Drafts {
        cursor: u64,
        drafts: Vec<Draft>,
    },
    /// The database has events up to this one.
    Stored(u64),
    Gone,
}

/// The way to the other replicas, if there can be any.
#[derive(Clone, Default)]
pub(crate) struct Relay(Option<mpsc::UnboundedSender<Signal>>);

impl Relay {
    pub fn open() -> (Self, mpsc::UnboundedReceiver<Signal>) {
        let (sender, outgoing) = mpsc::unbounded_channel();
        (Self(Some(sender)), outgoing)
    }

    pub fn send(&self, signal: impl FnOnce() -> Signal) {
        if let Some(sender) = &self.0 {
            // It fails only while the server stops.
            let _ = sender.send(signal());
        }
    }
}
