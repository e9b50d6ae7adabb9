//! Gives each run that can move one task, which is its only writer. A waiting run has none.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use axum::http::StatusCode;
use baton_api::RunStatus;
use baton_engine::{Event, Run};
use baton_runtime::{Command, Driver, Journal, Order, StandIn, now};
use baton_store::StoreError;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Semaphore, oneshot};

use crate::app::{App, locked};
use crate::error::{ApiError, ApiResult};
use crate::feed::RunFeed;
use crate::replay::Stored;

/// Chats have places of their own, so that jobs never hold them up.
const CHATS_AT_ONCE: usize = 1000;
const STAND_IN: StandIn = StandIn {
    pace: Duration::from_millis(25),
};
const TICK: Duration = Duration::from_millis(500);
const TICKS_BETWEEN_CLEANINGS: u64 = 7200;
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
}

/// Sees that the run has a task, and gives it the command.
pub(crate) fn wake(app: &Arc<App>, id: &str, is_chat: bool, command: Option<Command>) {
    let mut live = locked(&app.supervisor.live);
    if live.get(id).is_none_or(UnboundedSender::is_closed) {
        let (sender, commands) = mpsc::unbounded_channel();
        let task = Task {
            app: app.clone(),
            id: id.to_owned(),
            is_chat,
            commands,
            feed: app.feeds.of_run(id),
        };
        tokio::spawn(
            app.stopping
                .clone()
                .run_until_cancelled_owned(task.attend()),
        );
        live.insert(id.to_owned(), sender);
    }
    // If the task has broken down, the command's sender finds its channel closed.
    let _ = live
        .get(id)
        .zip(command)
        .map(|(task, command)| task.send(command));
}

/// Returns once the order has been committed, or refused.
pub(crate) async fn order(app: &Arc<App>, id: &str, order: Order) -> ApiResult<()> {
    let summary = app
        .store
        .run_summary(id)
        .await?
        .ok_or_else(|| ApiError::not_found("run"))?;
    if summary.status.is_finished() {
        return Err(ApiError::conflict(format!(
            "the run is over: it is {}",
            summary.status.as_str()
        )));
    }
    let (done, outcome) = oneshot::channel();
    wake(
        app,
        id,
        summary.info.chat.is_some(),
        Some(Command { order, done }),
    );
    let unavailable = |_| {
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the run cannot be reached just now, and nothing was changed",
        )
    };
    Ok(outcome.await.map_err(unavailable)??)
}

pub(crate) async fn recover(app: &Arc<App>) -> Result<(), StoreError> {
    app.store
        .active_runs()
        .await?
        .iter()
        .for_each(|(id, is_chat)| wake(app, id, *is_chat, None));
    Ok(())
}

/// Wakes runs whose time is up, notices changed files, and deletes old jobs.
pub(crate) async fn keep_house(app: &Arc<App>) {
    for tick in 0u64.. {
        match app.store.overdue_runs(now()).await {
            Ok(runs) => runs
                .iter()
                .for_each(|(id, is_chat)| wake(app, id, *is_chat, None)),
            Err(error) => tracing::error!("{error}"),
        }
        if app.feeds.library.receiver_count() > 0 {
            app.library();
        }
        if let Some(retention) = app
            .config
            .retention
            .filter(|_| tick % TICKS_BETWEEN_CLEANINGS == 0)
        {
            let oldest = now().saturating_sub(retention.as_millis().try_into().unwrap_or(i64::MAX));
            app.store
                .delete_jobs_before(oldest)
                .await
                .unwrap_or_else(|error| tracing::error!("{error}"));
            app.feeds.runs.send_replace(());
        }
        tokio::time::sleep(TICK).await;
    }
}

struct Task {
    app: Arc<App>,
    id: String,
    is_chat: bool,
    commands: UnboundedReceiver<Command>,
    feed: Arc<RunFeed>,
}

impl Task {
    async fn attend(mut self) {
        let mut pause = TICK;
        loop {
            // After a fault, such as a full disk, the run goes on from its last commit.
            if self
                .drive()
                .await
                .is_err_and(|error| error.status != StatusCode::NOT_FOUND)
            {
                self.feed.clear_drafts();
                if let Ok(Some(command)) = tokio::time::timeout(pause, self.commands.recv()).await {
                    drop(
                        async {
                            self.load()
                                .await?
                                .obey(command)
                                .await
                                .map_err(ApiError::from)
                        }
                        .await,
                    );
                }
                pause = LONGEST_PAUSE_AFTER_A_FAULT.min(pause * 2);
                continue;
            }
            let mut live = locked(&self.app.supervisor.live);
            if self.commands.is_empty() {
                live.remove(&self.id);
                return;
            }
        }
    }

    /// While the run waits for a place, commands are still taken.
    async fn drive(&mut self) -> ApiResult<()> {
        let app = self.app.clone();
        let mut place = pin!(
            if self.is_chat {
                &app.supervisor.chats
            } else {
                &app.supervisor.jobs
            }
            .acquire()
        );
        let mut loaded = None;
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

    async fn load(&self) -> ApiResult<Driver<Publisher>> {
        let stored = Stored::load(&self.app, &self.id).await?;
        let run = stored.current()?;
        let services = self
            .app
            .connections
            .services(stored.info.offline.then_some(STAND_IN));
        self.feed.committed(run.event_count(), &[]);
        let journal = Publisher {
            app: self.app.clone(),
            id: self.id.clone(),
            feed: self.feed.clone(),
        };
        let (mut driver, feed) = (
            Driver::new(run, Arc::new(services), journal),
            self.feed.clone(),
        );
        driver.steering = stored.steering;
        driver.on_draft = Arc::new(move |piece| feed.add_draft(piece));
        Ok(driver)
    }
}

/// Commits events, and only then lets clients hear of them.
struct Publisher {
    app: Arc<App>,
    id: String,
    feed: Arc<RunFeed>,
}

#[async_trait]
impl Journal for Publisher {
    async fn append(&mut self, run: &Run, expected: u64, events: &[Event]) -> Result<(), String> {
        self.app
            .store
            .append(&self.id, run, expected, events)
            .await
            .map_err(|error| error.to_string())?;
        self.feed.committed(run.event_count(), events);
        self.app.feeds.runs.send_replace(());
        Ok(())
    }
}
