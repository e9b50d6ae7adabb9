//! One server. Each run that can move has one task, which is its only writer. A waiting run has none.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use baton_api::{RunInfo, RunStatus};
use baton_runtime::{Command, Driver, Order, now};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Semaphore, oneshot};
use tracing::Instrument;

use super::journal::{self, Committed, Publisher};
use super::{CHATS_AT_ONCE, TICK, out_of_reach};
use crate::app::{App, locked};
use crate::error::ApiResult;

const LONGEST_PAUSE_AFTER_A_FAULT: Duration = Duration::from_secs(30);

pub(crate) struct Supervisor {
    live: Mutex<HashMap<String, UnboundedSender<Command>>>,
    jobs: Semaphore,
    chats: Semaphore,
}

impl Supervisor {
    pub fn new(max_jobs: usize) -> Self {
        Self {
            live: Mutex::default(),
            jobs: Semaphore::new(max_jobs.min(Semaphore::MAX_PERMITS)),
            chats: Semaphore::new(CHATS_AT_ONCE),
        }
    }

    fn places(&self, is_chat: bool) -> &Semaphore {
        if is_chat { &self.chats } else { &self.jobs }
    }

    /// A run that can start at once need not be read back. One that must queue holds no memory.
    pub fn begin(self: &Arc<Self>, app: &Arc<App>, run: Committed) {
        let (id, is_chat) = (run.info.id.clone(), run.info.chat.is_some());
        let has_place = self.places(is_chat).available_permits() > 0;
        self.wake(app, &id, is_chat, None, has_place.then(|| Box::new(run)));
    }

    /// Sees that the run has a task, and gives it the command.
    fn wake(
        self: &Arc<Self>,
        app: &Arc<App>,
        id: &str,
        is_chat: bool,
        command: Option<Command>,
        known: Option<Box<Committed>>,
    ) {
        let mut live = locked(&self.live);
        if live.get(id).is_none_or(UnboundedSender::is_closed) {
            let (sender, commands) = mpsc::unbounded_channel();
            let task = Task {
                app: app.clone(),
                supervisor: self.clone(),
                id: id.to_owned(),
                is_chat,
                commands,
                known,
            };
            let attending = task.attend().instrument(journal::span(id));
            tokio::spawn(app.stopping.clone().run_until_cancelled_owned(attending));
            live.insert(id.to_owned(), sender);
        }
        if let Some((task, command)) = live.get(id).zip(command) {
            // If the task has broken down, the command's sender finds its channel closed.
            let _ = task.send(command);
        }
    }

    pub fn wake_all(self: &Arc<Self>, app: &Arc<App>, runs: Vec<(String, Option<String>)>) {
        for (id, chat) in runs {
            self.wake(app, &id, chat.is_some(), None, None);
        }
    }

    pub async fn wake_the_overdue(self: &Arc<Self>, app: &Arc<App>) {
        loop {
            match app.store.overdue_runs(now()).await {
                Ok(runs) => self.wake_all(app, runs),
                Err(error) => tracing::error!("{error}"),
            }
            tokio::time::sleep(TICK).await;
        }
    }

    pub async fn order(
        self: &Arc<Self>,
        app: &Arc<App>,
        run: &RunInfo,
        order: Order,
    ) -> ApiResult<()> {
        let (done, outcome) = oneshot::channel();
        self.wake(
            app,
            &run.id,
            run.chat.is_some(),
            Some(Command { order, done }),
            None,
        );
        Ok(outcome.await.map_err(|_| out_of_reach())??)
    }
}

struct Task {
    app: Arc<App>,
    supervisor: Arc<Supervisor>,
    id: String,
    is_chat: bool,
    commands: UnboundedReceiver<Command>,
    known: Option<Box<Committed>>,
}

impl Task {
    async fn attend(mut self) {
        let mut pause = TICK;
        loop {
            let driven = self.drive().await;
            if driven.is_err_and(|error| error.status != StatusCode::NOT_FOUND) {
                // After a fault, such as a full disk, the run goes on from its last commit.
                if let Ok(Some(command)) = tokio::time::timeout(pause, self.commands.recv()).await
                    && let Ok(mut driver) = self.load().await
                {
                    // Its sender is told how it went.
                    let _ = driver.obey(command).await;
                }
                pause = LONGEST_PAUSE_AFTER_A_FAULT.min(pause * 2);
                continue;
            }
            let mut live = locked(&self.supervisor.live);
            if self.commands.is_empty() {
                live.remove(&self.id);
                return;
            }
        }
    }

    /// While the run waits for a place, commands are still taken.
    async fn drive(&mut self) -> ApiResult<()> {
        let supervisor = self.supervisor.clone();
        let places = supervisor.places(self.is_chat);
        let (mut place, mut loaded) = (pin!(places.acquire()), None);
        loop {
            let (command, _place) = tokio::select! {
                biased;
                Some(command) = self.commands.recv() => (Some(command), None),
                place = &mut place => (None, Some(place)),
            };
            let driver = match &mut loaded {
                Some(driver) => driver,
                None => loaded.insert(self.load().await?),
            };
            let Some(command) = command else {
                return Ok(driver.drive_with(&mut self.commands).await?);
            };
            driver.obey(command).await?;
            if !matches!(
                driver.run().status(),
                RunStatus::Queued | RunStatus::Running
            ) {
                return Ok(());
            }
        }
    }

    async fn load(&mut self) -> ApiResult<Driver<Publisher>> {
        let driver = match self.known.take() {
            Some(known) => journal::driver(&self.app, *known, None),
            None => journal::load(&self.app, &self.id, None).await?,
        };
        let feed = self.app.feeds.of_run(&self.id);
        feed.taken_up(driver.run().event_count());
        Ok(driver)
    }
}
