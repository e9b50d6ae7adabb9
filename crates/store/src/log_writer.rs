//! Appending to a run's log. Every write names what it expects to find, so a run has one writer.

use baton_engine::{Event, FORMAT_VERSION, Refusal, Run};
use baton_runtime::RunCommand;

use crate::postgres::lease;
use crate::records::variant;
use crate::sql::{Sql, sql};
use crate::{
    ChatId, Lease, NewMail, Result, RunId, RunRecord, Spent, Status, Store, StoreError, Summary,
    UserId, chats, commands, events, questions,
};

/// A later time is woken for then, as PostgreSQL's dates do not go on for ever.
const LATEST_WAKING: i64 = 100_000_000_000_000;

macro_rules! update_run {
    ($columns:literal) => {
        concat!(
            "UPDATE runs SET last_event = $4, handled_command = $5, tokens = tokens + $6, cost = cost + $8,
             unsent_after = CASE WHEN $7 THEN NULL ELSE coalesce(unsent_after, $2) END",
            $columns,
            " WHERE id = $1 AND last_event = $2 AND handled_command = $3"
        )
    };
}

/// After any error it is of no more use: read the run again.
pub struct LogWriter {
    store: Store,
    run: RunId,
    chat: Option<ChatId>,
    workflow: String,
    owner: UserId,
    /// In a cluster, a run that is being driven takes only its present lease. Any other takes
    /// none, and is then queued if it can move.
    pub lease: Option<Lease>,
    /// Whether the calls that its events open are started once they are committed. If not, the log
    /// says so, and the next writer does not take them for interrupted.
    pub starts_calls: bool,
    format: u32,
    handled_command: u64,
    /// How the commands after that one went, until it is committed.
    refusals: Vec<Option<Refusal>>,
    /// Whether the row is known to say `running`, with no time to wake at.
    is_running: bool,
    /// If not, the end of the run need not delete any.
    pub(crate) may_have_questions: bool,
    summary: Option<Summary>,
    mail: Vec<NewMail>,
}

pub struct Appended {
    /// The size of the events as they are stored.
    pub bytes: usize,
    /// Whether a list of runs would now show something else.
    pub changes_lists: bool,
    pub has_handled_commands: bool,
    pub has_mail: bool,
}

impl LogWriter {
    pub(crate) fn new(store: &Store, run: &RunRecord, format: u32, handled_command: u64) -> Self {
        Self {
            store: store.clone(),
            run: run.id.clone(),
            chat: run.chat.clone(),
            workflow: run.workflow.clone(),
            owner: run.owner.clone(),
            lease: None,
            starts_calls: true,
            format,
            handled_command,
            refusals: Vec::new(),
            is_running: false,
            may_have_questions: true,
            summary: None,
            mail: Vec::new(),
        }
    }

    /// The commands that wait, in the order in which to handle them.
    pub async fn open_commands(&self) -> Result<Vec<RunCommand>> {
        let handled = self.handled_command + self.refusals.len() as u64;
        self.store.commands(&self.run, handled).await
    }

    /// Notes how the next command went. The next write records it.
    pub fn note_handled(&mut self, refusal: Option<Refusal>) {
        self.refusals.push(refusal);
    }

    /// The next append stores it, in place of any earlier one.
    pub fn note_summary(&mut self, summary: Summary) {
        self.summary = Some(summary);
    }

    /// The next append puts it in the outbox, in the same commit as its events.
    pub fn note_mail(&mut self, mail: impl IntoIterator<Item = NewMail>) {
        self.mail.extend(mail);
    }

    pub fn has_unrecorded_commands(&self) -> bool {
        !self.refusals.is_empty()
    }

    /// Adds the events that follow the first `expected`, or fails with [`StoreError::Conflict`] if
    /// anybody else has written since. `run` has had them applied. There need not be any.
    pub async fn append(&mut self, run: &Run, expected: u64, events: &[Event]) -> Result<Appended> {
        let status: Status = variant(run.status().as_str())?;
        let is_running = status == Status::Running;
        let mut spent = Spent::default();
        for usage in events.iter().filter_map(Event::usage) {
            spent.add_call(usage.tokens(), usage.cost.map(|cost| cost.0));
        }
        // Naming a column rewrites its indexes, even if its value stays.
        let keeps_status = events.is_empty() || is_running && self.is_running;
        let update = match keeps_status {
            true => self.update(update_run!(""), expected, run, spent),
            false => {
                let deadline = (status == Status::Waiting).then(|| run.next_deadline());
                let ended = events.last().filter(|_| status.is_finished());
                let text = update_run!(", status = $9, wake_at = $10, ended_at = $11");
                self.update(text, expected, run, spent)
                    .bind(status.as_str())
                    .bind(deadline.flatten().map(|(at, _)| at.min(LATEST_WAKING)))
                    .bind(ended.map(|event| event.at))
            }
        };
        let mut rest = match status.is_finished() {
            true if self.may_have_questions => vec![questions::delete_all(&self.run)],
            true => Vec::new(),
            false => questions::follow(&self.run, events)?,
        };
        self.may_have_questions |= !rest.is_empty();
        if let Some(summary) = self.summary.take() {
            rest.push(summary.replace(&self.run)?);
        }
        let mut appended = Appended {
            bytes: 0,
            changes_lists: !keeps_status || spent.tokens > 0 || !rest.is_empty(),
            has_handled_commands: self.has_unrecorded_commands(),
            has_mail: !self.mail.is_empty(),
        };
        for mail in self.mail.drain(..) {
            rest.extend(mail.insert()?);
        }
        if !events.is_empty() {
            let body = serde_json::to_string(events)?;
            appended.bytes = body.len();
            rest.push(events::insert(&self.run, run.event_count(), body));
            rest.extend(self.raise_format());
            if let Some(chat) = self.chat.as_ref().filter(|_| status.is_finished()) {
                rest.extend(chats::end_turn(chat, &self.run, run)?);
            }
            self.is_running = is_running;
        }
        if let Some(last) = events.last() {
            let slot = self.store.cluster().and(self.run.as_str().bytes().next());
            rest.extend(spent.insert(last.at, &self.workflow, &self.owner, slot.unwrap_or(0)));
        }
        self.commit(update, rest).await.map(|()| appended)
    }

    /// Says that the run has nothing to do until this time, so that nobody need hold it.
    pub async fn park(&mut self, run: &Run, until: i64) -> Result<()> {
        self.is_running = false;
        let update = self.update(
            update_run!(", wake_at = $9"),
            run.event_count(),
            run,
            Spent::default(),
        );
        let update = update.bind(until.min(LATEST_WAKING));
        self.commit(update, Vec::new()).await
    }

    fn update(&self, text: &'static str, expected: u64, run: &Run, spent: Spent) -> Sql {
        sql(text)
            .bind(&self.run)
            .bind(expected)
            .bind(self.handled_command)
            .bind(run.event_count())
            .bind(self.handled_command + self.refusals.len() as u64)
            .bind(spent.tokens)
            .bind(self.starts_calls)
            .bind((spent.unpriced_calls == 0).then_some(spent.cost as i64))
    }

    /// An older version of Baton would misread the events that this one adds.
    fn raise_format(&mut self) -> Option<Sql> {
        let is_older = std::mem::replace(&mut self.format, FORMAT_VERSION) < FORMAT_VERSION;
        is_older.then(|| {
            sql("UPDATE starts SET format = $2 WHERE run = (SELECT position FROM runs WHERE id = $1)")
                .bind(&self.run)
                .bind(i64::from(FORMAT_VERSION))
        })
    }

    async fn commit(&mut self, update: Sql, mut rest: Vec<Sql>) -> Result<()> {
        let refusals = std::mem::take(&mut self.refusals);
        rest.extend(commands::record(
            &self.run,
            self.handled_command,
            &refusals,
        )?);
        self.handled_command += refusals.len() as u64;
        let mut lock = None;
        if self.store.cluster().is_some() {
            lock = Some(lease::lock(&self.run, self.lease.as_ref()));
            rest.extend((self.lease.is_none()).then(|| lease::release_and_enqueue(&self.run)));
        }
        let written = self.store.write(|mut db| {
            Box::pin(async move {
                if let Some(lock) = lock {
                    db.row::<(i64,)>(lock).await?.ok_or(StoreError::Conflict)?;
                }
                match db.execute_guarded(update, rest).await? {
                    0 => Err(StoreError::Conflict),
                    _ => Ok(()),
                }
            })
        });
        written.await
    }
}
