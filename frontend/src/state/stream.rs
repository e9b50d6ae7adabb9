//! The tab's one event stream.

use std::collections::HashMap;
use std::time::Duration;

use baton_api::{RunView, StreamEvent};
use leptos::prelude::*;

use crate::client::stream::{Connection, Received, connect};

/// Events are applied in batches, so that a fast run redraws no more often than can be seen.
const BATCH: Duration = Duration::from_millis(30);
const RETRY: Duration = Duration::from_millis(1500);

/// Notices say only that something changed. Each `track_` method also fires on connecting, since
/// whatever changed while there was no connection is never told.
#[derive(Clone, Copy)]
pub struct Stream {
    /// How many questions are in the viewer's inbox.
    pub waiting: RwSignal<u64>,
    pub is_lost: RwSignal<bool>,
    /// The ids of followed runs that were deleted.
    pub gone: RwSignal<Vec<String>>,
    connected: Trigger,
    broken: Trigger,
    library: Trigger,
    history: Trigger,
    /// How many times each chat has changed.
    chats: RwSignal<HashMap<String, u32>>,
    followed: StoredValue<HashMap<String, RwSignal<RunView>>>,
    inbox: StoredValue<Vec<StreamEvent>>,
    reconnect: Trigger,
}

impl Stream {
    /// Call it once, from the root of the page.
    pub fn open() -> Self {
        let stream = Self {
            waiting: RwSignal::new(0),
            is_lost: RwSignal::new(false),
            gone: RwSignal::default(),
            connected: Trigger::new(),
            broken: Trigger::new(),
            library: Trigger::new(),
            history: Trigger::new(),
            chats: RwSignal::default(),
            followed: StoredValue::default(),
            inbox: StoredValue::default(),
            reconnect: Trigger::new(),
        };
        window_event_listener_untyped("visibilitychange", move |_| {
            stream.reconnect.notify();
            stream.broken.notify();
        });
        Effect::new(move |previous: Option<Option<Connection>>| {
            stream.reconnect.track();
            drop(previous);
            stream.deliver();
            // A browser allows six connections to a host, over all its tabs.
            if document().hidden() {
                None
            } else {
                stream.connect()
            }
        });
        stream
    }

    pub fn track_library(self) {
        self.connected.track();
        self.library.track();
    }

    /// Fires when the server ends the stream, and when the tab is hidden or shown.
    pub fn track_breaks(self) {
        self.broken.track();
    }

    pub fn track_history(self) {
        self.history.track();
    }

    pub fn track_chats(self) {
        self.connected.track();
        self.chats.track();
    }

    /// Gives a function that tracks this chat alone.
    pub fn chat_tracker(self, id: String) -> impl Fn() {
        let changes = Memo::new(move |_| self.chats.read().get(&id).copied());
        move || {
            self.connected.track();
            changes.read();
        }
    }

    pub(super) fn follow(self, view: RwSignal<RunView>) {
        let (id, status) = view.with_untracked(|view| (view.info.id.clone(), view.status));
        if status.is_finished() {
            return;
        }
        // What has arrived, or is on its way, may belong to another cursor of this run.
        self.inbox
            .write_value()
            .retain(|event| run_of(event) != Some(&id));
        self.followed.write_value().insert(id.clone(), view);
        self.reconnect.notify();
        on_cleanup(move || {
            self.followed
                .update_value(|runs| runs.retain(|_, known| *known != view))
        });
    }

    fn connect(self) -> Option<Connection> {
        let cursor = |view: &RunView| {
            (!view.status.is_finished()).then(|| format!("{}:{}", view.info.id, view.cursor))
        };
        let followed = self.followed.read_value();
        let cursors: Vec<_> = followed
            .values()
            .filter_map(|view| view.try_with_untracked(cursor)?)
            .collect();
        connect(&cursors, move |received| match received {
            Received::Event(event) => self.receive(event),
            Received::Opened => {
                self.is_lost.set(false);
                self.connected.notify();
            }
            Received::Lost => {
                self.is_lost.set(true);
                self.broken.notify();
                set_timeout(move || self.reconnect.notify(), RETRY);
            }
        })
    }

    fn receive(self, event: StreamEvent) {
        let mut inbox = self.inbox.write_value();
        if inbox.is_empty() {
            set_timeout(move || self.deliver(), BATCH);
        }
        inbox.push(event);
    }

    fn deliver(self) {
        let events = std::mem::take(&mut *self.inbox.write_value());
        for event in events {
            match event {
                StreamEvent::Run {
                    run,
                    cursor,
                    updates,
                } => self.change(&run, |view| {
                    if cursor > view.cursor {
                        view.cursor = cursor;
                        updates.into_iter().for_each(|update| view.apply(update));
                    }
                }),
                StreamEvent::Draft { run, draft, offset } => {
                    self.change(&run, |view| view.apply_draft(draft, offset))
                }
                StreamEvent::RunGone { run } => {
                    self.followed.write_value().remove(&run);
                    self.gone.write().push(run);
                }
                StreamEvent::ChatChanged { chat } => {
                    *self.chats.write().entry(chat).or_default() += 1
                }
                StreamEvent::LibraryChanged => self.library.notify(),
                StreamEvent::RunsChanged { waiting } => {
                    self.waiting.set(waiting);
                    self.history.notify();
                }
            }
        }
    }

    fn change(self, run: &str, change: impl FnOnce(&mut RunView)) {
        let view = self.followed.read_value().get(run).copied();
        if let Some(view) = view {
            view.update(change);
        }
    }
}

fn run_of(event: &StreamEvent) -> Option<&String> {
    match event {
        StreamEvent::Run { run, .. } | StreamEvent::Draft { run, .. } => Some(run),
        _ => None,
    }
}
