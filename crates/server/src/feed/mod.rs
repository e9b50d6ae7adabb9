//! Tells clients that there is something new. A run never waits for them: it only moves a marker,
//! and each client reads what it lacks from the database, at its own pace.

mod follower;
mod run;
mod signal;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{broadcast, watch};

use crate::app::locked;
pub(crate) use follower::{Follower, News};
pub(crate) use run::RunFeed;
pub(crate) use signal::{Change, Relay, RunSignal, Signal};

pub(crate) struct Feeds {
    by_run: Mutex<HashMap<String, Weak<RunFeed>>>,
    pub history: watch::Sender<()>,
    pub library: watch::Sender<()>,
    pub chats: broadcast::Sender<String>,
    pub relay: Relay,
}

impl Feeds {
    pub fn new(relay: Relay) -> Self {
        Self {
            by_run: Mutex::default(),
            history: watch::Sender::new(()),
            library: watch::Sender::new(()),
            chats: broadcast::Sender::new(256),
            relay,
        }
    }

    /// It lasts for as long as the run's task or a client holds it.
    pub fn of_run(&self, id: &str) -> Arc<RunFeed> {
        let mut feeds = locked(&self.by_run);
        feeds.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            if feeds.len() == feeds.capacity() {
                feeds.retain(|_, feed| feed.strong_count() > 0);
            }
            let feed = Arc::new(RunFeed::new(id, self.relay.clone()));
            feeds.insert(id.to_owned(), Arc::downgrade(&feed));
            feed
        })
    }

    /// The runs that have a task or a client here.
    pub fn open_runs(&self) -> Vec<String> {
        let mut feeds = locked(&self.by_run);
        feeds.retain(|_, feed| feed.strong_count() > 0);
        feeds.keys().cloned().collect()
    }

    /// Tells the clients of every replica.
    pub fn tell(&self, change: Change) {
        self.relay.send(|| Signal::Changed(change.clone()));
        self.hear(change);
    }

    /// Tells this replica's clients.
    pub fn hear(&self, change: Change) {
        match change {
            Change::History => self.history.send_replace(()),
            Change::Library => self.library.send_replace(()),
            // It fails only if nobody is listening.
            Change::Chat(chat) => drop(self.chats.send(chat)),
            Change::RunDeleted(id) => {
                self.hear_of_run(&id, RunSignal::Gone);
                self.hear(Change::History);
            }
        }
    }

    pub fn hear_of_run(&self, id: &str, signal: RunSignal) {
        let feed = locked(&self.by_run).get(id).and_then(Weak::upgrade);
        if let Some(feed) = feed {
            feed.hear(signal);
        }
    }
}
