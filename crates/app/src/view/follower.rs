//! One client's place in one run.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use baton_api::{PartialReply, RunUpdate};
use baton_engine::{Event, Transition};
use baton_store::{RunRecord, Status, Store, StoreError};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::View;
use super::limited::limit_updates;
use super::mask::visible_draft;
use super::updates::updates;
use crate::access::Authorized;
use crate::error::Result;
use crate::notifications::{LiveRun, LiveState};
use crate::sync::off_thread;

/// A reply's first piece goes at once. Later ones are gathered for this long, which is less than a
/// screen's frame, as each message costs both ends more than its text does.
const BETWEEN_PIECES: Duration = Duration::from_millis(10);

pub enum FeedItem {
    Events {
        /// The number of the last one.
        cursor: u64,
        /// Those of each event.
        updates: Vec<Vec<RunUpdate>>,
        /// Whether the run has now ended, or waits for an answer.
        is_at_rest: bool,
    },
    /// Text, and how many bytes of the reply come before it.
    Draft(PartialReply, usize),
    Gone,
}

impl FeedItem {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Events { updates, .. } if updates.is_empty())
    }
}

pub struct Follower {
    store: Store,
    withdrawn: Shared<BoxFuture<'static, ()>>,
    run: Authorized<RunRecord>,
    _live: Arc<LiveRun>,
    state: watch::Receiver<LiveState>,
    cursor: u64,
    /// What the client lacked when it came.
    first: Option<FeedItem>,
    had_seen_the_end: bool,
    /// Whether the last page that it read was not the end of the log.
    has_more_stored: bool,
    /// By step.
    sent: HashMap<u32, Sent>,
    between_pieces: Duration,
}

/// How much of a draft has been sent.
struct Sent {
    serial: u64,
    length: usize,
    next_at: Instant,
}

impl View {
    /// From after the event with this number.
    pub async fn follow(&self, run: &Authorized<RunRecord>, cursor: u64) -> Result<Follower> {
        let live = self.notifications.of_run(&run.id);
        let (access, own) = (self.access.clone(), run.clone());
        let mut follower = Follower {
            store: self.store.clone(),
            withdrawn: async move { access.until_withdrawn(&own).await }
                .boxed()
                .shared(),
            run: run.clone(),
            state: live.follow(),
            _live: live,
            cursor,
            first: None,
            had_seen_the_end: false,
            has_more_stored: false,
            sent: HashMap::new(),
            between_pieces: BETWEEN_PIECES,
        };
        follower.first = Some(follower.arrive().await?);
        Ok(follower)
    }
}

impl Follower {
    /// For a client that keeps what it is shown. A commit ends a draft, and with it what was gathered.
    pub(crate) fn without_gathering(mut self) -> Self {
        self.between_pieces = Duration::ZERO;
        self
    }

    /// Whether the run was over when the client came, and had no later event.
    pub fn had_seen_the_end(&self) -> bool {
        self.had_seen_the_end
    }

    /// The first call gives a page of the events that the client lacks at once, even an empty one.
    pub async fn next(&mut self) -> Result<FeedItem> {
        let withdrawn = self.withdrawn.clone();
        let mut item = tokio::select! {
            biased;
            () = withdrawn => FeedItem::Gone,
            item = self.next_item() => item?,
        };
        if let (FeedItem::Events { updates, .. }, false) = (&mut item, self.run.rights().inspect) {
            updates
                .iter_mut()
                .for_each(|own| limit_updates(&self.run, own));
        }
        Ok(item)
    }

    async fn next_item(&mut self) -> Result<FeedItem> {
        if let Some(first) = self.first.take() {
            return Ok(first);
        }
        if self.has_more_stored {
            return self.next_page().await;
        }
        loop {
            let (now, mut wake_at) = (Instant::now(), None::<Instant>);
            let (is_behind, at_hand) = {
                let state = self.state.borrow_and_update();
                if state.is_gone {
                    return Ok(FeedItem::Gone);
                }
                // A draft makes sense only to a client that has exactly the events before it.
                for (serial, draft) in
                    (state.drafts.values()).filter(|_| state.cursor == self.cursor)
                {
                    let sent = self
                        .sent
                        .get(&draft.step)
                        .filter(|sent| sent.serial == *serial);
                    let (sent, due) = sent.map_or((0, now), |sent| (sent.length, sent.next_at));
                    if sent >= draft.text.len() || !draft.shown && !self.run.rights().inspect {
                        continue;
                    }
                    if now < due {
                        wake_at = Some(wake_at.map_or(due, |other| other.min(due)));
                        continue;
                    }
                    let all = Sent {
                        serial: *serial,
                        length: draft.text.len(),
                        next_at: now + self.between_pieces,
                    };
                    self.sent.insert(draft.step, all);
                    let offset = if draft.shown { sent } else { 0 };
                    return Ok(FeedItem::Draft(visible_draft(draft, sent), offset));
                }
                (state.cursor > self.cursor, state.commits_after(self.cursor))
            };
            if is_behind {
                return match at_hand {
                    Some(commits) if commits.is_empty() => Ok(FeedItem::Gone),
                    Some(commits) => Ok(self.pass(&commits)),
                    None => self.next_page().await,
                };
            }
            let changed = match wake_at {
                Some(time) => timeout_at(time, self.state.changed())
                    .await
                    .unwrap_or(Ok(())),
                None => self.state.changed().await,
            };
            if changed.is_err() {
                return Ok(FeedItem::Gone);
            }
        }
    }

    async fn arrive(&mut self) -> Result<FeedItem> {
        let at_hand = {
            let state = self.state.borrow();
            (state.driven_here.as_ref()).and_then(|_| state.commits_after(self.cursor))
        };
        // The word that a run is at rest ends a stream, so only the database may give it.
        let is_moving = |commits: &Vec<Arc<[Event]>>| match commits.last() {
            Some(events) => !events.last().is_some_and(comes_to_rest),
            None => self.cursor == 0,
        };
        if let Some(commits) = at_hand.filter(is_moving) {
            return Ok(self.pass(&commits));
        }
        let Some(status) = self.store.run_status(&self.run.id).await? else {
            return Ok(FeedItem::Gone);
        };
        let is_at_rest = status.is_finished() || status == Status::Waiting;
        let item = self.read_page(is_at_rest).await?;
        self.had_seen_the_end = status.is_finished() && item.is_empty();
        Ok(item)
    }

    /// For when there must be one.
    async fn next_page(&mut self) -> Result<FeedItem> {
        let item = self.read_page(false).await?;
        Ok(if item.is_empty() {
            FeedItem::Gone
        } else {
            item
        })
    }

    async fn read_page(&mut self, was_at_rest: bool) -> Result<FeedItem> {
        let page = match self.store.event_page(&self.run.id, self.cursor).await {
            Err(StoreError::NoSuchRun) => return Ok(FeedItem::Gone),
            page => page?,
        };
        let (cursor, has_more) = (page.end, page.end < page.total);
        let project = move |events: Vec<Event>| FeedItem::Events {
            cursor,
            updates: events.iter().map(updates).collect(),
            is_at_rest: !has_more && events.last().map_or(was_at_rest, comes_to_rest),
        };
        let item = match page.is_small() {
            true => project(page.parse()?),
            false => off_thread(move || page.parse().map(project)).await??,
        };
        (self.cursor, self.has_more_stored) = (cursor, has_more);
        Ok(item)
    }

    fn pass(&mut self, commits: &[Arc<[Event]>]) -> FeedItem {
        let events = || commits.iter().flat_map(|events| events.iter());
        let updates: Vec<_> = events().map(updates).collect();
        self.cursor += updates.len() as u64;
        FeedItem::Events {
            cursor: self.cursor,
            updates,
            is_at_rest: events().next_back().is_some_and(comes_to_rest),
        }
    }
}

fn comes_to_rest(event: &Event) -> bool {
    matches!(event.then, Transition::Pause | Transition::End(_))
}
