//! Takes a run forward: it commits the engine's events, and only then acts on them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use baton_api::{ModelOverrides, RunStatus, Usage};
use baton_engine::{Ending, Event, Key, Mismatch, Note, Outcome, Refusal, Request, Run, Secrets};
use serde::{Deserialize, Serialize};
use tokio::task::{AbortHandle, JoinSet};
use tracing::Instrument;

use crate::partial_reply::{OnReplyPiece, PartialReply};
use crate::spans::Spans;
use crate::{
    CallError, Files, LocalFiles, Services, ask_agent, effects, files, now, with_overrides,
};

/// Between batches a busy run commits, and listens for commands.
const BATCH: usize = 512;
const INTERRUPTED: &str = "the call was interrupted, and may already have had its effect";

/// Where a run's events go.
#[async_trait]
pub trait Journal: Send {
    /// Takes the events that follow the first `expected`, and must refuse them if it holds any
    /// other number: that is what gives a run one writer. `run` has had them applied.
    async fn append(&mut self, run: &Run, expected: u64, events: &[Event]) -> Result<(), String>;
}

/// A function is a journal that only watches.
#[async_trait]
impl<F: FnMut(&Event) + Send> Journal for F {
    async fn append(&mut self, _: &Run, _: u64, events: &[Event]) -> Result<(), String> {
        events.iter().for_each(self);
        Ok(())
    }
}

/// Something asked of a run from outside. A server stores it until it is handled.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunCommand {
    Answer {
        key: String,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<baton_engine::Answerer>,
    },
    Cancel,
    SetBreakpoints(Vec<String>),
}

/// What a run is doing between two commits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// It has more steps to take at once.
    Stepping,
    Calling,
    /// Nothing but a command can move it before this time.
    Sleeping {
        until: i64,
    },
    /// It has ended, or waits for an answer.
    AtRest,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum DriveError {
    /// The run is as it was, and can be driven on.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The run in memory is ahead of its log: drop the driver, and rebuild the run from the log.
    #[error("{0}")]
    Journal(String),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

/// How a call went, and what a model gave that failed it.
type Called = (Outcome, Option<Wasted>);

struct Wasted {
    usage: Usage,
    /// The reply, if it did not fit its schema.
    unfit: Option<String>,
}

pub struct Driver<J> {
    run: Run,
    services: Arc<Services>,
    journal: J,
    pub overrides: ModelOverrides,
    pub files: Arc<dyn Files>,
    pub on_reply_piece: OnReplyPiece,
    /// If not, requests are committed, and their calls are left for later or for another driver.
    pub starts_calls: bool,
    uncommitted: Vec<Event>,
    /// Requests to start once the events that opened them are committed.
    unstarted: Vec<(u32, Key, Request)>,
    /// Requests that an earlier driver may have carried out.
    interrupted: Vec<Key>,
    calls: JoinSet<Called>,
    keys: HashMap<tokio::task::Id, (Key, AbortHandle)>,
    drafts: BTreeMap<Key, Arc<PartialReply>>,
    spans: Spans,
}

impl<J: Journal> Driver<J> {
    /// The run may be new, or rebuilt from its log.
    pub fn new(run: Run, services: Arc<Services>, journal: J) -> Self {
        let (again, doubtful): (Vec<_>, Vec<_>) = run
            .pending()
            .into_iter()
            .filter(|(_, pending)| pending.is_call())
            .partition(|(_, pending)| !pending.request.has_side_effects());
        Self {
            unstarted: again
                .iter()
                .map(|(step, pending)| (*step, pending.key, pending.request.clone()))
                .collect(),
            interrupted: doubtful.iter().map(|(_, pending)| pending.key).collect(),
            run,
            services,
            journal,
            overrides: ModelOverrides::default(),
            files: Arc::new(LocalFiles::default()),
            on_reply_piece: Arc::new(|_| ()),
            starts_calls: true,
            uncommitted: Vec::new(),
            calls: JoinSet::new(),
            keys: HashMap::new(),
            drafts: BTreeMap::new(),
            spans: Spans::default(),
        }
    }

    /// Names the run in the tracing spans of its steps and model calls.
    pub fn trace_as(&mut self, id: &str) {
        self.spans.run = Some(id.to_owned());
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn journal(&self) -> &J {
        &self.journal
    }

    pub fn run_and_journal(&mut self) -> (&Run, &mut J) {
        (&self.run, &mut self.journal)
    }

    /// Says which open requests no earlier driver has started, so that they do not fail as interrupted.
    pub fn take_as_unsent(&mut self, is_unsent: impl Fn(Key) -> bool) {
        for key in self.interrupted.extract_if(.., |key| is_unsent(*key)) {
            let found = self
                .run
                .pending()
                .into_iter()
                .find(|(_, open)| open.key == key);
            (self.unstarted).extend(found.map(|(step, open)| (step, key, open.request.clone())));
        }
    }

    pub fn has_unsent_side_effects(&self) -> bool {
        let mut unstarted = self.unstarted.iter();
        unstarted.any(|(_, _, request)| request.has_side_effects())
    }

    pub fn has_calls_in_flight(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Goes on until the run ends, or waits for an answer.
    pub async fn drive(&mut self) -> Result<(), DriveError> {
        loop {
            match self.advance().await? {
                Activity::AtRest => return Ok(()),
                activity => self.wait(activity).await?,
            }
        }
    }

    /// Commits a batch of what can happen now, and starts the calls that follow from it.
    pub async fn advance(&mut self) -> Result<Activity, DriveError> {
        for key in std::mem::take(&mut self.interrupted) {
            self.settle(key, Outcome::Failed(INTERRUPTED.to_owned()))?;
        }
        while let Some(joined) = self.calls.try_join_next_with_id() {
            self.take(joined)?;
        }
        let is_idle = self.take_steps()?;
        self.commit().await?;
        // Until the run is idle, its script may still settle a request.
        if self.starts_calls && (is_idle || self.run.setup().debug.is_none()) {
            self.start_calls();
        }
        Ok(if !is_idle {
            Activity::Stepping
        } else if self.run.status() != RunStatus::Running {
            Activity::AtRest
        } else if self.has_calls_in_flight() || !self.unstarted.is_empty() {
            Activity::Calling
        } else {
            match self.run.next_deadline() {
                Some((until, _)) if until > now() => Activity::Sleeping { until },
                Some(_) => Activity::Stepping,
                None => Activity::Calling,
            }
        })
    }

    /// Waits until [`advance`](Self::advance) has something to do. Dropping it half-way loses nothing.
    pub async fn wait(&mut self, activity: Activity) -> Result<(), DriveError> {
        if activity == Activity::Stepping {
            tokio::task::yield_now().await;
            return Ok(());
        }
        let deadline = self.run.next_deadline();
        let time_is_up = async {
            match deadline.map(|(at, _)| at.saturating_sub(now()).max(0)) {
                Some(wait) => tokio::time::sleep(Duration::from_millis(wait as u64)).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            Some(joined) = self.calls.join_next_with_id() => self.take(joined),
            () = time_is_up => Ok(()),
        }
    }

    /// Takes a command in. It counts from the next commit.
    pub fn handle(&mut self, command: RunCommand) -> Result<(), DriveError> {
        let event = match command {
            RunCommand::Answer { key, text, by } => {
                let key = key.parse().map_err(|_| Refusal::NotOpen)?;
                match by {
                    Some(by) => self.run.answer(key, text, by, now())?,
                    None => self.run.settle(key, Outcome::Answer(text), now())?,
                }
            }
            RunCommand::Cancel => {
                let stop = self.run.stop(Ending::Cancelled, now());
                let drafts = self.drafts.values();
                Event {
                    notes: drafts.filter_map(|draft| draft.cut_short()).collect(),
                    ..stop.ok_or(Refusal::NotOpen)?
                }
            }
            RunCommand::SetBreakpoints(ids) => {
                let event = self.run.set_breakpoints(ids, now());
                event.ok_or(Refusal::NotOpen)?
            }
        };
        self.record(event)
    }

    /// Commits an answer, and starts nothing.
    pub async fn answer(&mut self, key: &str, text: &str) -> Result<(), DriveError> {
        let (key, text, by) = (key.to_owned(), text.to_owned(), None);
        self.handle(RunCommand::Answer { key, text, by })?;
        self.commit().await
    }

    /// Whether the run came to rest within one batch.
    fn take_steps(&mut self) -> Result<bool, DriveError> {
        while let Some((_, key)) = self
            .run
            .next_deadline()
            .filter(|(at, _)| *at <= now() && self.uncommitted.len() < BATCH)
        {
            self.settle(key, Outcome::Elapsed)?;
        }
        while self.uncommitted.len() < BATCH {
            let Some(event) = self.run.next(now()) else {
                return Ok(true);
            };
            self.record(event)?;
        }
        Ok(false)
    }

    fn take(
        &mut self,
        joined: Result<(tokio::task::Id, Called), tokio::task::JoinError>,
    ) -> Result<(), DriveError> {
        let (id, (outcome, wasted)) = joined.unwrap_or_else(|error| {
            let broken = Outcome::Failed(format!("the call broke down: {error}"));
            (error.id(), (broken, None))
        });
        let settled = (self.keys.remove(&id)).map(|(key, _)| self.run.settle(key, outcome, now()));
        let Some(Ok(mut event)) = settled else {
            return Ok(());
        };
        event.wasted = wasted.as_ref().map(|wasted| Box::new(wasted.usage));
        // People read it though the author never meant them to, so it keeps no secret.
        if let Some(reply) = wasted.and_then(|wasted| wasted.unfit) {
            let redactor = Secrets::held_by(&self.run, event.thread).redactor();
            let masked = redactor.text(&reply).into_owned();
            event.notes.push(Note::UnfitReply(masked));
        }
        self.record(event)
    }

    /// The outcome of a request that no longer matters is dropped.
    pub(crate) fn settle(&mut self, key: Key, outcome: Outcome) -> Result<(), DriveError> {
        self.run
            .settle(key, outcome, now())
            .map_or(Ok(()), |event| self.record(event))
    }

    fn record(&mut self, event: Event) -> Result<(), DriveError> {
        self.run.apply(&event)?;
        self.spans.follow(&event);
        let is_over = matches!(event.then, baton_engine::Transition::End(_));
        if is_over || event.settled.is_some() || !event.dropped.is_empty() {
            let is_closed = |key: &Key| {
                is_over
                    || event.dropped.contains(key)
                    || event
                        .settled
                        .as_ref()
                        .is_some_and(|settled| settled.0 == *key)
            };
            self.keys
                .extract_if(|_, (key, _)| is_closed(key))
                .for_each(|(_, (_, call))| call.abort());
            self.unstarted.retain(|(_, key, _)| !is_closed(key));
            self.drafts.retain(|key, _| !is_closed(key));
        }
        self.unstarted.extend(
            event
                .opened
                .iter()
                .filter(|pending| pending.is_call())
                .map(|pending| (event.step, pending.key, pending.request.clone())),
        );
        self.uncommitted.push(event);
        Ok(())
    }

    pub async fn commit(&mut self) -> Result<(), DriveError> {
        if !self.uncommitted.is_empty() {
            let expected = self.run.event_count() - self.uncommitted.len() as u64;
            self.journal
                .append(&self.run, expected, &self.uncommitted)
                .await
                .map_err(DriveError::Journal)?;
            self.uncommitted.clear();
        }
        Ok(())
    }

    pub(crate) fn start_calls(&mut self) {
        for (step, key, request) in std::mem::take(&mut self.unstarted) {
            let services = self.services.clone();
            let call = match request {
                Request::Tool(call) => {
                    let (held, setup) = (self.files.clone(), self.run.setup().clone());
                    self.calls.spawn(async move {
                        (
                            effects::call_tool(&services, call, &*held, &setup).await,
                            None,
                        )
                    })
                }
                Request::Http(request) => self.calls.spawn(async move {
                    let sent = effects::send_http(&services, &request).await;
                    let failed = |error: CallError| Outcome::Failed(error.to_string());
                    (sent.unwrap_or_else(failed), None)
                }),
                Request::ReadFile(request) => {
                    let (held, setup) = (self.files.clone(), self.run.setup().clone());
                    (self.calls)
                        .spawn(async move { (files::read(&*held, request, &setup).await, None) })
                }
                Request::WriteFile(name) => {
                    let (held, content) = (self.files.clone(), self.run.file_content(key, now()));
                    (self.calls)
                        .spawn(async move { (files::write(&*held, name, content).await, None) })
                }
                Request::Search(search) => (self.calls)
                    .spawn(async move { (effects::search(&services, &search).await, None) }),
                Request::Model(_) => self.start_model(step, key),
                _ => continue,
            };
            self.keys.insert(call.id(), (key, call));
        }
    }

    fn start_model(&mut self, step: u32, key: Key) -> AbortHandle {
        let Some(mut prompt) = self.run.prompt(key) else {
            return self.calls.spawn(async {
                let reason = "the step's agent is not among the run's files";
                (Outcome::Failed(reason.to_owned()), None)
            });
        };
        let (services, on_reply_piece, agent) = (
            self.services.clone(),
            self.on_reply_piece.clone(),
            with_overrides(&prompt.agent, &self.overrides),
        );
        let span = self.spans.model_call(step, &agent.name);
        let draft = Arc::new(PartialReply::new(step, prompt.shown));
        self.drafts.insert(key, draft.clone());
        // A model that was given a secret may repeat it, and only its whole reply can be masked.
        let secrets = self.run.secret_answers();
        let is_streamed = !prompt.messages.iter().any(|said| secrets.finds(&said.text));
        let (held, setup) = (self.files.clone(), self.run.setup().clone());
        let calling = async move {
            if let Err(cause) = files::put_into(&mut prompt.messages, &*held, &setup).await {
                return (Outcome::Unsent(cause), None);
            }
            let on_text = |text: &str| {
                if is_streamed {
                    on_reply_piece(draft.add(text));
                }
            };
            let mut usage = Usage::default();
            let reply = ask_agent(&services, agent, prompt.messages, &on_text, &mut usage).await;
            Spans::end_model_call(reply.as_ref().ok());
            let unfit = match &reply {
                Err(CallError::Unfit { reply, .. }) => Some(reply.clone()),
                _ => None,
            };
            let is_wasted = reply.is_err() && (usage != Usage::default() || unfit.is_some());
            let failed = |error: CallError| Outcome::Failed(error.to_string());
            let wasted = is_wasted.then_some(Wasted { usage, unfit });
            (reply.map_or_else(failed, Outcome::Reply), wasted)
        };
        self.calls.spawn(calling.instrument(span))
    }
}
