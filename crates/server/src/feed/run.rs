//! One run's marker, and the replies that it is still writing.

use std::collections::BTreeMap;

use baton_api::Draft;
use baton_engine::{Event, Then};
use baton_runtime::DraftPiece;
use tokio::sync::watch;

use super::{Relay, RunSignal, Signal};

pub(crate) struct RunFeed {
    id: String,
    pulse: watch::Sender<Pulse>,
    relay: Relay,
}

#[derive(Default)]
pub(super) struct Pulse {
    /// The number of the last committed event, if the run's task has been heard from.
    pub cursor: u64,
    /// By step. Each has a serial number, which tells a new reply from more of the last.
    pub drafts: BTreeMap<u32, (u64, Draft)>,
    serial: u64,
    pub is_gone: bool,
}

impl RunFeed {
    pub(super) fn new(id: &str, relay: Relay) -> Self {
        Self {
            id: id.to_owned(),
            pulse: watch::Sender::default(),
            relay,
        }
    }

    pub(super) fn follow(&self) -> watch::Receiver<Pulse> {
        self.pass_on(|| RunSignal::Followed);
        self.pulse.subscribe()
    }

    /// Asks the other replicas for the replies so far, and answers as if they had asked too.
    pub fn exchange_drafts(&self) {
        self.pass_on(|| RunSignal::Followed);
        self.hear(RunSignal::Followed);
    }

    /// A driver starts from this event, so no earlier one's replies will be finished.
    pub fn taken_up(&self, cursor: u64) {
        let writing = Vec::new();
        self.tell(RunSignal::Committed { cursor, writing });
    }

    pub fn committed(&self, cursor: u64, events: &[Event]) {
        let ends = |step: &u32, event: &Event| {
            matches!(event.then, Then::End(_))
                || event.abandoned.contains(step)
                || *step == event.step && event.settled.is_some()
        };
        // Under one lock, or a reply that began meanwhile would be taken for finished.
        self.pulse.send_modify(|pulse| {
            let steps = pulse.drafts.keys().copied();
            let writing = steps.filter(|step| !events.iter().any(|event| ends(step, event)));
            let writing = writing.collect();
            let signal = RunSignal::Committed { cursor, writing };
            self.pass_on(|| signal.clone());
            pulse.apply(signal);
        });
    }

    pub fn add_draft(&self, piece: DraftPiece<'_>) {
        let draft = Draft {
            step: piece.step,
            text: piece.text.to_owned(),
            shown: piece.shown,
        };
        self.tell(RunSignal::Piece(draft, piece.offset));
    }

    pub fn drafts(&self, cursor: u64) -> Vec<Draft> {
        let pulse = self.pulse.borrow();
        let drafts = pulse.drafts.values().filter(|_| pulse.cursor == cursor);
        drafts.map(|(_, draft)| visible(draft, 0)).collect()
    }

    pub(super) fn hear(&self, signal: RunSignal) {
        if !matches!(signal, RunSignal::Followed) {
            return self.pulse.send_modify(|pulse| pulse.apply(signal));
        }
        // The lock is held until it is sent, so that it keeps its place among the pieces.
        let pulse = self.pulse.borrow();
        self.pass_on(|| RunSignal::Drafts {
            cursor: pulse.cursor,
            drafts: pulse
                .drafts
                .values()
                .map(|(_, draft)| draft.clone())
                .collect(),
        });
    }

    fn tell(&self, signal: RunSignal) {
        self.pulse.send_modify(|pulse| {
            self.pass_on(|| signal.clone());
            pulse.apply(signal);
        });
    }

    fn pass_on(&self, signal: impl FnOnce() -> RunSignal) {
        self.relay.send(|| Signal::Run(self.id.clone(), signal()));
    }
}

impl Pulse {
    /// Another replica's signal may be late, or follow one that was missed.
    fn apply(&mut self, signal: RunSignal) {
        match signal {
            RunSignal::Committed { cursor, writing } => {
                self.cursor = self.cursor.max(cursor);
                self.drafts.retain(|step, _| writing.contains(step));
            }
            RunSignal::Piece(piece, 0) => self.begin(piece),
            RunSignal::Piece(piece, offset) => {
                let known = self.drafts.get_mut(&piece.step);
                if let Some((_, draft)) = known.filter(|(_, draft)| draft.text.len() == offset) {
                    draft.text.push_str(&piece.text);
                }
            }
            RunSignal::Drafts { cursor, drafts } if cursor >= self.cursor => {
                self.cursor = cursor;
                for draft in drafts {
                    let known = self.drafts.get(&draft.step);
                    if known.is_none_or(|(_, known)| known.text.len() < draft.text.len()) {
                        self.begin(draft);
                    }
                }
            }
            RunSignal::Stored(cursor) => self.cursor = self.cursor.max(cursor),
            RunSignal::Gone => self.is_gone = true,
            RunSignal::Drafts { .. } | RunSignal::Followed => {}
        }
    }

    fn begin(&mut self, draft: Draft) {
        self.serial += 1;
        self.drafts.insert(draft.step, (self.serial, draft));
    }
}

/// A reply that is not for the user is data about a step, so it is masked as the step's log is.
pub(super) fn visible(draft: &Draft, from: usize) -> Draft {
    let text = if draft.shown {
        draft.text[from..].to_owned()
    } else {
        crate::inspect::Mask::default().text(&draft.text)
    };
    Draft { text, ..*draft }
}
