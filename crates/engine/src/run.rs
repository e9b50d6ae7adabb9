//! A run's state, and what can be asked of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_api::{Question, Report, RunError, RunFile, RunStatus};
use baton_fx::{File, Message, Record, Role, Value};
use baton_lang::{Path, Program, StepCap, namespace};
use serde::{Deserialize, Serialize};

use crate::agenda::Agenda;
use crate::builder::EventBuilder;
use crate::memory::Memory;
use crate::script::Debugging;
use crate::secrets::SecretAnswers;
use crate::thread::{Lineage, Thread, ThreadOutput};
use crate::{Ending, Event, Failure, Key, OpenQuestion, Outcome, Pending, Plan, Setup, Transition};

pub(crate) const ROOT: u32 = 0;

#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) plan: Arc<Plan>,
    /// The plans that a rerun has yet to move on to, the next one last.
    pub(crate) later_plans: Vec<Arc<Plan>>,
    pub(crate) setup: Arc<Setup>,
    /// The live threads. The root is always among them.
    pub(crate) threads: BTreeMap<u32, Thread>,
    pub(crate) agenda: Agenda,
    pub(crate) next_thread: u32,
    pub(crate) next_step: u32,
    pub(crate) next_key: Key,
    /// Steps that count towards the cap.
    pub(crate) spent: u64,
    pub(crate) events: u64,
    pub(crate) debugging: Debugging,
    pub(crate) secret_answers: SecretAnswers,
    pub(crate) has_sent_a_cut_reply: bool,
    pub(crate) paused: bool,
    pub(crate) ending: Option<Ending>,
}

/// Why an outcome was not taken. The run is as it was.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("that question has been answered, or no longer waits")]
    NotOpen,
    #[error("{0}")]
    Unacceptable(String),
}

impl Run {
    pub fn new(plan: Arc<Plan>, setup: Arc<Setup>) -> Self {
        let mut later_plans: Vec<_> = plan.lineage().collect();
        let plan = later_plans.pop().unwrap_or(plan);
        let memory = Memory::new(
            &setup,
            setup.seed,
            Message::new(Role::User, &setup.message).with_files(setup.files.clone()),
            setup.inputs.clone(),
            &setup.history,
            setup.global.clone(),
        );
        let root = Thread::new(
            plan.root().clone(),
            Program::TOP,
            Lineage::default(),
            memory,
            setup.seed,
        );
        let mut agenda = Agenda::default();
        agenda.update(ROOT, Some(&root));
        let threads = [(ROOT, root)].into();
        Self {
            secret_answers: SecretAnswers::inherited(plan.root(), &setup),
            debugging: setup.debug.as_ref().map(Debugging::new).unwrap_or_default(),
            plan,
            later_plans,
            setup,
            threads,
            agenda,
            next_thread: ROOT + 1,
            next_step: 0,
            next_key: 1,
            spent: 0,
            events: 0,
            has_sent_a_cut_reply: false,
            paused: false,
            ending: None,
        }
    }

    /// The next thing that happens without outside help, if anything can. `now` is in milliseconds.
    pub fn next(&self, now: i64) -> Option<Event> {
        if self.ending.is_some() || self.paused {
            return None;
        }
        let advance = |id: &u32| EventBuilder::new(self, *id, self.threads.get(id)?, now).advance();
        self.agenda
            .ready
            .iter()
            .find_map(advance)
            .or_else(|| self.settle_reused(now))
            .or_else(|| self.follow_script(now))
            .or_else(|| {
                self.agenda.work.is_empty().then(|| Event {
                    at: now,
                    then: Transition::Pause,
                    ..Event::default()
                })
            })
    }

    /// What follows from the outcome of a request.
    pub fn settle(&self, key: Key, outcome: Outcome, now: i64) -> Result<Event, Refusal> {
        let (id, thread, pending) = self.find(key).ok_or(Refusal::NotOpen)?;
        EventBuilder::new(self, id, thread, now).settle(pending, outcome)
    }

    /// The same for an answer whose giver is known.
    pub fn answer(
        &self,
        key: Key,
        text: String,
        by: crate::Answerer,
        now: i64,
    ) -> Result<Event, Refusal> {
        let (id, thread, pending) = self.find(key).ok_or(Refusal::NotOpen)?;
        let mut builder = EventBuilder::new(self, id, thread, now);
        builder.event.notes.push(crate::Note::AnsweredBy(by));
        builder.settle(pending, Outcome::Answer(text))
    }

    /// Whether it has failed because a model would not take what it was sent.
    pub fn was_refused(&self) -> bool {
        matches!(&self.ending, Some(Ending::Failed(failure))
            if matches!(crate::refusal_status(&failure.message), Some(400 | 413 | 422)))
    }

    /// Ends the run from outside, unless it has ended.
    pub fn stop(&self, ending: Ending, now: i64) -> Option<Event> {
        self.ending.is_none().then(|| Event {
            at: now,
            then: Transition::End(ending),
            ..Event::default()
        })
    }

    pub(crate) fn find(&self, key: Key) -> Option<(u32, &Thread, &Pending)> {
        let id = *self
            .agenda
            .owners
            .get(&key)
            .filter(|_| self.ending.is_none())?;
        let thread = self.threads.get(&id)?;
        let pending = thread.open().iter().find(|pending| pending.key == key)?;
        Some((id, thread, pending))
    }

    /// The open requests with the step of each, in branch order.
    pub fn pending(&self) -> Vec<(u32, &Pending)> {
        let mut threads: Vec<&Thread> = self
            .threads
            .values()
            .filter(|_| self.ending.is_none())
            .collect();
        threads.sort_by_key(|thread| &thread.lineage.branch);
        let frames = threads
            .into_iter()
            .filter_map(|thread| thread.frames.last());
        frames
            .flat_map(|frame| frame.open.iter().map(|pending| (frame.step, pending)))
            .collect()
    }

    pub fn questions(&self) -> Vec<Question> {
        let question = |(step, pending): (u32, &Pending)| {
            Some(pending.request.inquiry()?.to_question(pending.key, step))
        };
        self.pending().into_iter().filter_map(question).collect()
    }

    /// The earliest deadline of an open request.
    pub fn next_deadline(&self) -> Option<(i64, Key)> {
        self.agenda
            .deadlines
            .first()
            .copied()
            .filter(|_| self.ending.is_none())
    }

    /// When the first of its `Wait` steps ends, if only those, or an answer, can move it.
    pub fn waits_until(&self) -> Option<i64> {
        let mut first = None;
        for key in &self.agenda.work {
            let end = self.find(*key)?.2.waits_until()?;
            first = Some(first.map_or(end, |first: i64| first.min(end)));
        }
        first.filter(|_| self.agenda.ready.is_empty())
    }

    pub fn status(&self) -> RunStatus {
        match &self.ending {
            Some(ending) => ending.status(),
            None if self.paused => RunStatus::Waiting,
            None if self.events == 0 => RunStatus::Queued,
            None => RunStatus::Running,
        }
    }

    pub(crate) fn step_cap(&self) -> StepCap {
        self.plan.root().step_cap(self.setup.max_steps)
    }

    /// How many events have been applied.
    pub fn event_count(&self) -> u64 {
        self.events
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn setup(&self) -> &Arc<Setup> {
        &self.setup
    }

    /// Each namespace as a thread sees it, while that thread lives.
    pub fn variables(&self, thread: u32) -> Option<&Record> {
        Some(&self.threads.get(&thread)?.memory.variables)
    }

    pub fn value_at(&self, thread: u32, path: &Path) -> Value {
        self.threads
            .get(&thread)
            .and_then(|thread| thread.memory.at(path).ok()?.cloned())
            .unwrap_or_default()
    }

    pub fn global(&self) -> Record {
        match self.value_at(ROOT, &Path::whole(namespace::GLOBAL)) {
            Value::Record(global) => global,
            _ => Record::new(),
        }
    }

    pub fn locals(&self) -> Value {
        self.value_at(ROOT, &Path::whole(namespace::LOCAL))
    }

    pub fn report(&self) -> Report {
        let mut report = self.report_without_variables();
        report.variables[namespace::LOCAL] = self.locals().to_json();
        report
    }

    /// As JSON, a large table takes several times the memory that it does in the run.
    pub fn report_without_variables(&self) -> Report {
        let mut output = ThreadOutput::default();
        self.gather(ROOT, &mut output);
        let space = |name| self.value_at(ROOT, &Path::whole(name)).to_json();
        let waits_until = self.waits_until();
        let questions = if self.paused || waits_until.is_some() {
            self.questions()
        } else {
            Vec::new()
        };
        Report {
            status: self.status(),
            messages: output
                .messages()
                .map(|line| line.text.to_string())
                .collect(),
            truncated: self.has_sent_a_cut_reply,
            outputs: space(namespace::OUTPUTS),
            files: self
                .files()
                .iter()
                .map(|(file, _)| wire_file(file))
                .collect(),
            sources: output.sources.iter().map(crate::Hit::passage).collect(),
            steps: output.steps.iter().map(|id| id.to_string()).collect(),
            question: questions.first().cloned(),
            questions,
            waits_until,
            error: self.ending.as_ref().and_then(Ending::error),
            tokens: self.usage().tokens(),
            cost: self.usage().cost,
            ..Report::rejected(Vec::new())
        }
    }

    /// A thread's texts and steps, and then those of its branches, in branch order.
    pub(crate) fn gather(&self, thread: u32, into: &mut ThreadOutput) {
        let Some(thread) = self.threads.get(&thread) else {
            return;
        };
        into.extend_transcript(&thread.output);
        for fork in thread.fork().into_iter() {
            for branch in 0..fork.started {
                fork.finished
                    .get(&branch)
                    .into_iter()
                    .for_each(|output| into.extend_transcript(output));
                fork.running
                    .get(&branch)
                    .into_iter()
                    .for_each(|child| self.gather(*child, into));
            }
        }
    }

    /// The threads that a thread has forked, at any depth.
    pub(crate) fn descendants(&self, thread: &Thread) -> Vec<u32> {
        let children = thread
            .fork()
            .into_iter()
            .flat_map(|fork| fork.running.values());
        let with_theirs = |id: &u32| {
            [*id].into_iter().chain(
                self.threads
                    .get(id)
                    .into_iter()
                    .flat_map(|child| self.descendants(child)),
            )
        };
        children
            .flat_map(|id| with_theirs(id).collect::<Vec<_>>())
            .collect()
    }
}

pub fn wire_file(file: &File) -> RunFile {
    RunFile {
        id: file.id.to_string(),
        name: file.name.to_string(),
        media_type: file.media_type.to_string(),
        size: file.size,
    }
}

impl Ending {
    pub fn status(&self) -> RunStatus {
        match self {
            Self::Completed => RunStatus::Completed,
            Self::Failed(_) => RunStatus::Failed,
            Self::Cancelled => RunStatus::Cancelled,
        }
    }

    pub fn error(&self) -> Option<RunError> {
        let Self::Failed(Failure {
            action, message, ..
        }) = self
        else {
            return None;
        };
        Some(RunError {
            action: action.as_deref().map(str::to_owned),
            message: message.clone(),
        })
    }
}

impl OpenQuestion {
    pub fn to_question(&self, key: Key, step: u32) -> Question {
        Question {
            id: self.action.to_string(),
            key: key.to_string(),
            step,
            text: self.text.clone(),
            choices: self.choices.clone(),
            allow_free_text: self.allow_free_text,
            default: self
                .default
                .as_ref()
                .filter(|_| !self.secret && !self.wants_file)
                .map(Value::render),
            details: self.details.clone(),
            secret: self.secret,
            assignees: self.assignees.clone(),
            wants_file: self.wants_file,
        }
    }
}
