//! An event in the making: what an action uses to evaluate, write and ask.

use std::borrow::Cow;
use std::cell::Cell;

use baton_fx::typed::{self, Points};
use baton_fx::{EvalError, Formula, Host, MAX_VALUE_SIZE, Message, Name, Record, Value};
use baton_lang::{Expr, Path, StepCap, namespace, table_of, truth_of};

use crate::convert::brief;
use crate::memory::Memory;
use crate::thread::Thread;
use crate::{Change, Delta, Event, Note, Operand, Pending, Request, Run};

/// A longer value stays behind its name in a condition's note, so that a log grows linearly.
const LONGEST_OPERAND: usize = 200;

pub(crate) fn is_short(value: &Value) -> bool {
    !matches!(value, Value::Record(_) | Value::Table(_)) && value.size() <= LONGEST_OPERAND
}

pub(crate) struct EventBuilder<'a> {
    pub run: &'a Run,
    pub thread: &'a Thread,
    pub event: Event,
    /// The thread's memory, copied only if something is read after a change of this event.
    memory: Cow<'a, Memory>,
    applied: usize,
    draws: Cell<u64>,
    /// The formulas and placeholders that it has evaluated, which tell whether it read a secret.
    evaluated: Vec<Expr>,
}

/// Why an action cannot go on.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Fault {
    pub message: String,
    pub fatal: bool,
}

pub(crate) type Attempt<T> = Result<T, Fault>;

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self {
            message,
            fatal: false,
        }
    }
}

impl From<EvalError> for Fault {
    fn from(error: EvalError) -> Self {
        error.to_string().into()
    }
}

impl Host for EventBuilder<'_> {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        let (value, used) =
            self.memory
                .read(path, &self.thread.program.names, &self.run.setup.env)?;
        let is_conversation = &*path[0] == namespace::SYSTEM
            && path.get(1).is_none_or(|name| &**name == "Conversation");
        Some((
            if is_conversation {
                self.with_zone(value)
            } else {
                value
            },
            used,
        ))
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.run.setup.zone()
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.event.at).unwrap_or_default()
    }

    fn random(&self) -> u64 {
        self.thread.random(self.draws.replace(self.draws.get() + 1))
    }
}

impl<'a> EventBuilder<'a> {
    pub fn new(run: &'a Run, id: u32, thread: &'a Thread, now: i64) -> Self {
        let step = thread.frames.last().map_or(0, |frame| frame.step);
        let event = Event {
            at: now,
            thread: id,
            step,
            ..Event::default()
        };
        Self {
            run,
            thread,
            event,
            memory: Cow::Borrowed(&thread.memory),
            applied: 0,
            draws: Cell::new(0),
            evaluated: Vec::new(),
        }
    }

    /// `System` with the run's zone, whose offset is not in the memory because it changes with time.
    fn with_zone(&self, system: Value) -> Value {
        let (Ok(Value::Record(mut conversation)), Value::Record(mut system)) =
            (system.field("Conversation"), system)
        else {
            return Value::Blank;
        };
        let zone = self.time_zone();
        let seconds = zone.to_offset(self.now()).seconds();
        let (sign, minutes) = (if seconds < 0 { "-" } else { "" }, seconds.abs() / 60);
        let offset = format!("{sign}{:02}:{:02}:00", minutes / 60, minutes % 60);
        conversation.set(
            "LocalTimeZone".into(),
            zone.iana_name().unwrap_or("UTC").into(),
        );
        conversation.set("LocalTimeZoneOffset".into(), offset.into());
        system.set("Conversation".into(), conversation.into());
        system.into()
    }

    /// The memory with this event's changes so far.
    pub fn memory(&mut self) -> &Memory {
        for change in &self.event.changes[self.applied..] {
            self.memory.to_mut().apply(change);
        }
        self.applied = self.event.changes.len();
        &self.memory
    }

    pub fn eval(&mut self, expr: &Expr) -> Attempt<Value> {
        if matches!(expr, Expr::Formula(_) | Expr::Placeholder(_)) {
            self.evaluated.push(expr.clone());
        }
        let value = match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Formula(formula) => {
                self.memory();
                return Ok(formula.evaluate(self)?);
            }
            Expr::Placeholder(name) => self.named(name).unwrap_or_else(|| {
                self.remark(|| {
                    format!("Nothing is named `{name}`, so `${{{name}}}` stays as written.")
                });
                format!("${{{name}}}").into()
            }),
            Expr::Record(fields) => {
                let field = |(name, expr): &(Name, Expr)| Ok((name.clone(), self.eval(expr)?));
                fields
                    .iter()
                    .map(field)
                    .collect::<Attempt<Record>>()?
                    .into()
            }
            Expr::List(items) => table_of(
                items
                    .iter()
                    .map(|item| self.eval(item))
                    .collect::<Attempt<_>>()?,
            ),
            Expr::Template(pieces) => {
                let mut text = String::new();
                for piece in pieces {
                    text.push_str(&self.eval(piece)?.render());
                    if text.len() > MAX_VALUE_SIZE {
                        break;
                    }
                }
                text.into()
            }
        };
        value.check_limits()?;
        Ok(value)
    }

    /// Each variable that its formulas name, with its value.
    pub fn reads(&self) -> Vec<(&[Name], Value)> {
        let paths = self.evaluated.iter().flat_map(|expr| match expr {
            Expr::Formula(formula) => formula
                .references()
                .iter()
                .map(|found| &found.path[..])
                .collect(),
            Expr::Placeholder(name) => vec![std::slice::from_ref(name)],
            _ => Vec::new(),
        });
        paths
            .filter_map(|path| Some((path, self.value_of(path)?)))
            .collect()
    }

    pub fn value_of(&self, path: &[Name]) -> Option<Value> {
        let (value, used) = self.read(path)?;
        let mut names = path[used..].iter();
        names.try_fold(value, |value, name| value.field(name)).ok()
    }

    /// The minimal dialect's lookup: a `Local`, or else an input. Its files read what was said to
    /// them as `message`, an input that a chat cannot give by name.
    pub fn named(&mut self, name: &str) -> Option<Value> {
        let memory = self.memory();
        let said = || {
            let said = memory.variable(namespace::INPUTS, "input");
            said.filter(|said| name == "message" && said.as_text() != Some(""))
        };
        memory
            .variable(namespace::LOCAL, name)
            .or_else(|| memory.variable(namespace::INPUTS, name))
            .or_else(said)
            .cloned()
    }

    pub fn text(&mut self, expr: &Expr) -> Attempt<String> {
        Ok(self.eval(expr)?.render())
    }

    /// Nothing if the value is Blank or empty.
    pub fn optional_text(&mut self, expr: &Expr) -> Attempt<Option<Name>> {
        Ok(Some(self.text(expr)?)
            .filter(|text| !text.is_empty())
            .map(Name::from))
    }

    pub fn whole_number(&mut self, expr: &Expr, field: &str) -> Attempt<Option<u64>> {
        let value = self.eval(expr)?;
        let number = value
            .as_text()
            .and_then(|text| typed::number(text, Points::Trusted).ok())
            .as_ref()
            .unwrap_or(&value)
            .as_f64();
        match number.filter(|number| *number >= 0.0 && number.fract() == 0.0) {
            None if !value.is_blank() => Err(format!(
                "`{field}` must be a whole number of at least 0, not {}",
                value.render()
            )
            .into()),
            number => Ok(number.map(|number| number as u64)),
        }
    }

    pub fn record(&mut self, expr: &Expr, field: &str) -> Attempt<Record> {
        match self.eval(expr)? {
            Value::Record(record) => Ok(record),
            Value::Blank => Ok(Record::new()),
            other => Err(format!("`{field}` must be a record, not {}", other.type_name()).into()),
        }
    }

    pub fn flag(&mut self, expr: &Expr) -> Attempt<bool> {
        let value = self.eval(expr)?;
        Ok(truth_of(&value, true)
            .ok_or_else(|| format!("a flag must be true or false, not {}", brief(&value)))?)
    }

    pub fn condition(&mut self, expr: &Expr) -> Attempt<bool> {
        let value = self.eval(expr)?;
        let holds = truth_of(&value, false)
            .ok_or_else(|| format!("a condition must be true or false, not {}", brief(&value)))?;
        if let (Expr::Formula(formula), true) = (expr, self.run.setup.detail) {
            self.event.notes.push(Note::Condition {
                source: formula.source().to_owned(),
                operands: self.operands(formula),
                holds,
            });
        }
        Ok(holds)
    }

    /// The short values that a formula reads.
    pub fn operands(&self, formula: &Formula) -> Vec<Operand> {
        let operand = |found: &baton_fx::Reference| {
            let value = self.value_of(&found.path).filter(|_| !found.in_row_scope)?;
            is_short(&value).then(|| Operand {
                span: (found.span.start, found.span.end),
                literal: value.literal(),
            })
        };
        formula.references().iter().filter_map(operand).collect()
    }

    pub fn remark(&mut self, text: impl FnOnce() -> String) {
        if self.run.setup.detail {
            self.event.notes.push(Note::Remark(text()));
        }
    }

    pub fn set(&mut self, path: &Path, value: Value) -> Attempt<()> {
        value.check_limits()?;
        // Only a path below a variable can meet a non-record, or deepen a value past the limit.
        if let [_, _, below @ ..] = path.segments()
            && !below.is_empty()
        {
            self.memory().at(path)?;
            let nested = below.iter().fold(value.clone(), |inner, name| {
                Record::from_iter([(name.clone(), inner)]).into()
            });
            nested.check_limits()?;
        }
        self.event.changes.push(Change::Set(path.clone(), value));
        Ok(())
    }

    /// As [`set`](Self::set), for a value that may have been made from the variable's last one. A
    /// run that is not stored need not look for what they share.
    pub fn assign(&mut self, path: &Path, value: Value) -> Attempt<()> {
        let is_worth_a_look = self.run.setup.detail && Delta::is_for(&value) && !path.is_secret();
        let old = is_worth_a_look.then(|| self.memory().at(path).ok()?.cloned());
        let delta = old.flatten().map(|old| Delta::between(&old, &value));
        self.set(path, value)?;
        if let Some(delta) = delta.filter(|delta| !matches!(delta, Delta::Whole(_))) {
            self.event.changes.pop();
            self.event.changes.push(Change::Patch(path.clone(), delta));
        }
        Ok(())
    }

    pub fn store<'p>(
        &mut self,
        path: impl Into<Option<&'p Path>>,
        value: impl FnOnce() -> Value,
    ) -> Attempt<()> {
        path.into().map_or(Ok(()), |path| self.set(path, value()))
    }

    /// Sends the trimmed text to the user, unless it is empty.
    pub fn say(&mut self, text: &str) {
        if !text.trim().is_empty() && !self.thread.lineage.muted {
            let text = self.discreet(text.trim());
            self.event.changes.push(Change::Say(text.into()));
        }
    }

    pub fn new_id(&self, prefix: &str) -> Name {
        format!("{prefix}_{:016x}", self.random()).into()
    }

    pub fn identified(&self, message: Message) -> Message {
        Message {
            id: self.new_id("msg"),
            ..message
        }
    }

    /// A scripted answer counts as that of whoever started the run.
    pub fn answer_message(&self, answer: &str) -> Message {
        let author = match self.event.answerer() {
            Some(answerer) => answerer.email.as_deref(),
            None => (self.run.setup.user.as_ref()).and_then(|user| user.email.as_deref()),
        };
        let file = baton_fx::File::in_answer(answer);
        let text = if file.is_some() { "" } else { answer };
        self.identified(Message {
            author: author.map(Into::into),
            files: file.into_iter().collect(),
            ..Message::new(baton_fx::Role::User, text)
        })
    }

    pub fn append(&mut self, conversation: &Name, messages: Vec<Message>) {
        self.event
            .changes
            .push(Change::Append(conversation.clone(), messages));
    }

    /// Opens a request, with a deadline that many milliseconds from now.
    pub fn request(&mut self, mut request: Request, within_ms: Option<u64>) {
        if let Request::Question(inquiry) | Request::Approval(inquiry, _) = &mut request {
            self.make_discreet(inquiry);
        }
        if let Request::Tool(call) | Request::Approval(_, call) = &mut request {
            self.make_mail_discreet(call);
        }
        let key = self.run.next_key + self.event.opened.len() as u64;
        let deadline = within_ms.map(|ms| self.event.at.saturating_add_unsigned(ms));
        self.event.opened.push(Pending {
            key,
            request,
            deadline,
            reused: None,
        });
    }

    /// Refuses to go on if the run has used all its steps.
    pub fn check_cap(&self, action: &str) -> Attempt<()> {
        let StepCap {
            steps,
            setting,
            remedy,
        } = self.run.step_cap();
        if self.run.spent < steps {
            return Ok(());
        }
        Err(Fault {
            message: format!(
                "the run reached its limit of {steps} steps ({setting}) at `{action}`; to allow more, {remedy}"
            ),
            fatal: true,
        })
    }
}
