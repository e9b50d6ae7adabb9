//! One run's marker, the replies that it is still writing, and word of its commands.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_api::PartialReply;
use baton_engine::{Event, Transition};
use baton_runtime::ReplyPiece;
use baton_store::{RunId, RunRecord};
use tokio::sync::{Notify, watch};

use super::message::{ClusterMessage, ClusterSender, RunMessage};
use super::recent::Recent;

pub(crate) struct LiveRun {
    id: RunId,
    state: watch::Sender<LiveState>,
    command_stored: Notify,
    commands_handled: watch::Sender<()>,
    cluster: ClusterSender,
}

#[derive(Default)]
pub(crate) struct LiveState {
    /// The number of the last committed event, if the run's driver has been heard from.
    pub cursor: u64,
    /// By step, with nothing masked. Each has a serial number, which tells a new reply from more of
    /// the last.
    pub drafts: BTreeMap<u32, (u64, PartialReply)>,
    pub is_gone: bool,
    /// While the run is moving on this replica.
    pub driven_here: Option<Arc<RunRecord>>,
    serial: u64,
    recent: Recent,
}

/// The run counts as driven here for as long as this lasts.
pub(crate) struct Driven<'a>(&'a LiveRun);

impl Drop for Driven<'_> {
    fn drop(&mut self) {
        self.0.change_quietly(|state| state.driven_here = None);
    }
}

impl LiveRun {
    pub(super) fn new(id: RunId, cluster: ClusterSender) -> Self {
        Self {
            id,
            state: watch::Sender::default(),
            command_stored: Notify::new(),
            commands_handled: watch::Sender::default(),
            cluster,
        }
    }

    pub fn follow(&self) -> watch::Receiver<LiveState> {
        self.send(|| RunMessage::Followed);
        self.state.subscribe()
    }

    pub fn state(&self) -> watch::Ref<'_, LiveState> {
        self.state.borrow()
    }

    pub(super) fn driven_here(&self) -> Option<Arc<RunRecord>> {
        let state = self.state();
        state.driven_here.clone().filter(|_| !state.is_gone)
    }

    /// Asks the other replicas for the replies so far, and answers as if they had asked too.
    pub(super) fn exchange_drafts(&self) {
        self.send(|| RunMessage::Followed);
        self.receive(RunMessage::Followed);
    }

    /// A driver starts from this event, so no earlier one's replies will be finished.
    pub fn take_up(&self, record: Arc<RunRecord>, cursor: u64) -> Driven<'_> {
        let writing = Vec::new();
        self.publish(RunMessage::Committed { cursor, writing });
        self.change_quietly(|state| {
            state.recent.go_on_from(cursor);
            state.driven_here = Some(record);
        });
        Driven(self)
    }

    /// The last of the events has the number `cursor`, and they take `bytes` in the database.
    pub fn committed(&self, cursor: u64, events: &[Event], bytes: usize) {
        let ends = |step: &u32, event: &Event| {
            matches!(event.then, Transition::End(_))
                || event.abandoned.contains(step)
                || *step == event.step && event.settled.is_some()
        };
        // Under one lock, or a reply that began meanwhile would be taken for finished.
        self.state.send_modify(|state| {
            let steps = state.drafts.keys().copied();
            let writing = steps.filter(|step| !events.iter().any(|event| ends(step, event)));
            let writing = writing.collect();
            let message = RunMessage::Committed { cursor, writing };
            self.send(|| message.clone());
            state.apply(message);
            state.recent.add(cursor, events, bytes);
        });
    }

    pub fn add_draft(&self, piece: ReplyPiece<'_>) {
        let draft = PartialReply {
            step: piece.step,
            text: piece.text.to_owned(),
            shown: piece.shown,
        };
        self.publish(RunMessage::Piece(draft, piece.offset));
    }

    /// Tells the run's driver, on whichever replica, to look for commands.
    pub fn announce_command(&self) {
        self.send(|| RunMessage::CommandStored);
        self.receive(RunMessage::CommandStored);
    }

    /// An announcement that came while nobody waited is kept.
    pub async fn command_announced(&self) {
        self.command_stored.notified().await;
    }

    pub fn announce_handled(&self) {
        self.send(|| RunMessage::CommandsHandled);
        self.receive(RunMessage::CommandsHandled);
    }

    pub fn watch_handled(&self) -> watch::Receiver<()> {
        self.commands_handled.subscribe()
    }

    pub(super) fn receive(&self, message: RunMessage) {
        match message {
            RunMessage::CommandStored => self.command_stored.notify_one(),
            RunMessage::CommandsHandled => self.commands_handled.send_replace(()),
            RunMessage::Followed => {
                // The lock is held until it is sent, so that it keeps its place among the pieces.
                let state = self.state();
                let drafts = state.drafts.values().map(|(_, draft)| draft.clone());
                self.send(|| RunMessage::Drafts {
                    cursor: state.cursor,
                    drafts: drafts.collect(),
                });
            }
            _ => self.state.send_modify(|state| state.apply(message)),
        }
    }

    fn publish(&self, message: RunMessage) {
        self.state.send_modify(|state| {
            self.send(|| message.clone());
            state.apply(message);
        });
    }

    /// It wakes no client.
    fn change_quietly(&self, change: impl FnOnce(&mut LiveState)) {
        self.state.send_if_modified(|state| {
            change(state);
            false
        });
    }

    fn send(&self, message: impl FnOnce() -> RunMessage) {
        (self.cluster).send(|| ClusterMessage::Run(self.id.clone(), message()));
    }
}

impl LiveState {
    /// The commits from this event up to the marker, if they are all at hand.
    pub fn commits_after(&self, cursor: u64) -> Option<Vec<Arc<[Event]>>> {
        self.recent.between(cursor, self.cursor)
    }

    /// Another replica's message may be late, or follow one that was missed.
    fn apply(&mut self, message: RunMessage) {
        match message {
            RunMessage::Committed { cursor, writing } => {
                self.cursor = self.cursor.max(cursor);
                self.drafts.retain(|step, _| writing.contains(step));
            }
            RunMessage::Piece(piece, 0) => self.begin(piece),
            RunMessage::Piece(piece, offset) => {
                let known = self.drafts.get_mut(&piece.step);
                if let Some((_, draft)) = known.filter(|(_, draft)| draft.text.len() == offset) {
                    draft.text.push_str(&piece.text);
                }
            }
            RunMessage::Drafts { cursor, drafts } if cursor >= self.cursor => {
                self.cursor = cursor;
                for draft in drafts {
                    let known = self.drafts.get(&draft.step);
                    if known.is_none_or(|(_, known)| known.text.len() < draft.text.len()) {
                        self.begin(draft);
                    }
                }
            }
            RunMessage::Stored(cursor) => self.cursor = self.cursor.max(cursor),
            RunMessage::Gone => self.is_gone = true,
            RunMessage::Drafts { .. }
            | RunMessage::Followed
            | RunMessage::CommandStored
            | RunMessage::CommandsHandled => {}
        }
    }

    fn begin(&mut self, draft: PartialReply) {
        self.serial += 1;
        self.drafts.insert(draft.step, (self.serial, draft));
    }
}
