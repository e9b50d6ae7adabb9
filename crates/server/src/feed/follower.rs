//! One client's place in one run.

use std::collections::HashMap;
use std::sync::Arc;

use baton_api::{Draft, RunStatus};
use baton_engine::Event;
use tokio::sync::watch;

use super::run::{Pulse, RunFeed, visible};
use crate::app::App;
use crate::error::ApiResult;

pub(crate) enum News {
    /// Events, the last of which has this number.
    Events(u64, Vec<Event>),
    /// Text, and how many bytes of the reply come before it.
    Draft(Draft, usize),
    Gone,
}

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
        let pulse = feed.follow();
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
