//! Tells clients that there is something new. A run never waits for them: it only moves a marker,
//! and each client reads what it lacks from the database, at its own pace.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, Weak};

use baton_api::{Draft, RunStatus};
use baton_engine::{Event, Then};
use baton_runtime::DraftPiece;
use tokio::sync::{broadcast, watch};

use crate::app::{App, locked};
use crate::error::ApiResult;

pub(crate) struct Feeds {
    by_run: Mutex<HashMap<String, Weak<RunFeed>>>,
    pub runs: watch::Sender<()>,
    pub library: watch::Sender<()>,
    pub chats: broadcast::Sender<String>,
}

impl Default for Feeds {
    fn default() -> Self {
        Self {
            by_run: Mutex::default(),
            runs: watch::Sender::new(()),
            library: watch::Sender::new(()),
            chats: broadcast::Sender::new(256),
        }
    }
}

impl Feeds {
    /// It lasts for as long as the run's task or a client holds it.
    pub fn of_run(&self, id: &str) -> Arc<RunFeed> {
        let mut feeds = locked(&self.by_run);
        feeds.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            if feeds.len() == feeds.capacity() {
                feeds.retain(|_, feed| feed.strong_count() > 0);
            }
            let feed = Arc::new(RunFeed::default());
            feeds.insert(id.to_owned(), Arc::downgrade(&feed));
            feed
        })
    }

    pub fn chat_changed(&self, chat: &str) {
        // It fails only if nobody is listening.
        let _ = self.chats.send(chat.to_owned());
    }

    pub fn run_deleted(&self, id: &str) {
        self.of_run(id).0.send_modify(|pulse| pulse.is_gone = true);
        self.runs.send_replace(());
    }
}

#[derive(Default)]
pub(crate) struct RunFeed(watch::Sender<Pulse>);

#[derive(Default)]
struct Pulse {
    /// The number of the last committed event, if the run's task has been heard from.
    cursor: u64,
    /// By step. Each has a serial number, which tells a new reply from more of the last.
    drafts: BTreeMap<u32, (u64, Draft)>,
    serial: u64,
    is_gone: bool,
}

impl RunFeed {
    pub fn committed(&self, cursor: u64, events: &[Event]) {
        self.0.send_modify(|pulse| {
            pulse.cursor = cursor;
            for event in events {
                let ends = |step: &u32| {
                    matches!(event.then, Then::End(_))
                        || event.abandoned.contains(step)
                        || *step == event.step && event.settled.is_some()
                };
                pulse.drafts.retain(|step, _| !ends(step));
            }
        });
    }

    pub fn add_draft(
        &self,
        DraftPiece {
            step,
            offset,
            text,
            shown,
        }: DraftPiece<'_>,
    ) {
        self.0.send_modify(|pulse| {
            if offset == 0 {
                pulse.serial += 1;
                pulse.drafts.insert(
                    step,
                    (
                        pulse.serial,
                        Draft {
                            step,
                            text: String::new(),
                            shown,
                        },
                    ),
                );
            }
            pulse
                .drafts
                .entry(step)
                .and_modify(|(_, draft)| draft.text.push_str(text));
        });
    }

    pub fn clear_drafts(&self) {
        self.0.send_modify(|pulse| pulse.drafts.clear());
    }

    pub fn drafts(&self, cursor: u64) -> Vec<Draft> {
        let pulse = self.0.borrow();
        pulse
            .drafts
            .values()
            .filter(|_| pulse.cursor == cursor)
            .map(|(_, draft)| visible(draft, 0))
            .collect()
    }
}

/// A reply that is not for the user is data about a step, so it is masked as the step's log is.
fn visible(draft: &Draft, from: usize) -> Draft {
    let text = if draft.shown {
        draft.text[from..].to_owned()
    } else {
        crate::inspect::mask::text(&draft.text)
    };
    Draft { text, ..*draft }
}

pub(crate) enum News {
    /// Events, the last of which has this number.
    Events(u64, Vec<Event>),
    /// Text, and how many bytes of the reply come before it.
    Draft(Draft, usize),
    Gone,
}

/// One client's place in one run.
pub(crate) struct Follower {
    app: Arc<App>,
    id: String,
    _feed: Arc<RunFeed>,
    pulse: watch::Receiver<Pulse>,
    cursor: u64,
    /// Where the run stood when the client came, until that has been acted on.
    arrival: Option<Option<RunStatus>>,
    /// By step: the serial number of the draft, and how much of it has been sent.
    sent: HashMap<u32, (u64, usize)>,
}

impl Follower {
    pub async fn new(app: Arc<App>, id: String, cursor: u64) -> ApiResult<Self> {
        let feed = app.feeds.of_run(&id);
        let pulse = feed.0.subscribe();
        let arrival = Some(
            app.store
                .run_summary(&id)
                .await?
                .map(|summary| summary.status),
        );
        Ok(Self {
            app,
            id,
            _feed: feed,
            pulse,
            cursor,
            arrival,
            sent: HashMap::new(),
        })
    }

    /// The run's status when the client came, or nothing if there was no such run.
    pub fn status_on_arrival(&self) -> Option<RunStatus> {
        self.arrival.flatten()
    }

    /// The first call gives the stored events that the client lacks at once, even if there are none.
    pub async fn next(&mut self) -> ApiResult<News> {
        match self.arrival.take() {
            Some(None) => return Ok(News::Gone),
            Some(Some(_)) => return self.catch_up().await,
            None => {}
        }
        loop {
            let is_behind = {
                let pulse = self.pulse.borrow_and_update();
                if pulse.is_gone {
                    return Ok(News::Gone);
                }
                // A draft makes sense only to a client that has exactly the events before it.
                for (serial, draft) in pulse
                    .drafts
                    .values()
                    .filter(|_| pulse.cursor == self.cursor)
                {
                    let sent = self
                        .sent
                        .insert(draft.step, (*serial, draft.text.len()))
                        .filter(|(known, _)| known == serial);
                    let sent = sent.map_or(0, |(_, length)| length);
                    if sent < draft.text.len() {
                        return Ok(News::Draft(
                            visible(draft, sent),
                            if draft.shown { sent } else { 0 },
                        ));
                    }
                }
                pulse.cursor > self.cursor
            };
            if is_behind {
                let news = self.catch_up().await?;
                return Ok(
                    if matches!(&news, News::Events(_, events) if events.is_empty()) {
                        News::Gone
                    } else {
                        news
                    },
                );
            }
            if self.pulse.changed().await.is_err() {
                return Ok(News::Gone);
            }
        }
    }

    async fn catch_up(&mut self) -> ApiResult<News> {
        let events = self.app.store.events(&self.id, self.cursor).await?;
        self.cursor += events.len() as u64;
        Ok(News::Events(self.cursor, events))
    }
}
