//! Which of a run's values are secrets, and how they are kept out of what it says.
//!
//! What a run sends to people is masked before it is stored, so every reader gets it masked: a
//! stream, a list, a terminal, and the next turn of a chat. Variables and calls hold the real
//! values, and are masked when somebody looks at them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use baton_api::InputField;
use baton_fx::{Name, Record, Value};
use baton_lang::{Op, Path, Program, SEND_EMAIL, is_secret_name, namespace};
use serde_json::Value as Json;

use crate::builder::EventBuilder;
use crate::convert::json_or_text;
use crate::redactor::DISTINCTIVE_LENGTH;
use crate::{
    Change, Delta, Event, OpenQuestion, Outcome, Redactor, Request, Run, Setup, ToolCall,
    ToolTarget, Transition,
};

/// A longer value is hidden under its name only, which bounds the cost of looking for secrets.
const LONGEST_SECRET: usize = 16 << 10;
/// So are the secrets in a delivery beyond this many.
const MOST_DELIVERED: usize = 100;

/// The texts that a run treats as secrets.
#[derive(Debug, Clone, Default)]
pub struct Secrets(BTreeSet<Name>);

/// The answers to a run's secret questions.
#[derive(Debug, Clone, Default)]
pub(crate) struct SecretAnswers {
    texts: Secrets,
    redactor: Arc<Redactor>,
}

impl SecretAnswers {
    /// Those that earlier turns of a chat left in `Global`.
    pub fn inherited(program: &Program, setup: &Setup) -> Self {
        let mut texts = Secrets::default();
        for action in program.actions.iter().filter(|_| !setup.global.is_empty()) {
            if let Op::Ask(ask) = &action.op
                && let [space, name, ..] = ask.variable.segments()
                && let Some(value) = setup
                    .global
                    .get(name)
                    .filter(|_| &**space == namespace::GLOBAL)
                && ask.is_secret()
            {
                texts.gather(value, is_secret_name(name), 1);
            }
        }
        let redactor = Arc::new(texts.redactor());
        Self { texts, redactor }
    }
}

impl Secrets {
    /// A run's secret answers, and whatever its events hold under a secret-looking name.
    pub fn of(run: &Run, events: &[Event]) -> Self {
        let mut secrets = Self::given_to(run);
        events.iter().for_each(|event| secrets.add_event(event));
        secrets
    }

    /// Those that the run was given, and those in a thread's variables now.
    pub fn held_by(run: &Run, thread: u32) -> Self {
        let mut secrets = Self::given_to(run);
        for space in [namespace::LOCAL, namespace::GLOBAL, namespace::INPUTS] {
            secrets.add(&run.value_at(thread, &Path::whole(space)), false);
        }
        secrets
    }

    fn given_to(run: &Run) -> Self {
        let mut secrets = Self::default();
        secrets.add_given_to(run);
        secrets
    }

    /// Those that a person or the operator has given the run so far count however short they are.
    pub fn add_given_to(&mut self, run: &Run) {
        self.0.extend(run.secret_answers.texts.0.iter().cloned());
        for record in [&run.setup.inputs, &run.setup.global, &run.setup.env] {
            self.add_record(record);
        }
        let mut delivered = Self::default();
        delivered.add(&run.setup.trigger.body, false);
        self.0.extend(delivered.0.into_iter().take(MOST_DELIVERED));
    }

    fn add_record(&mut self, record: &Record) {
        self.gather(&record.clone().into(), false, 1);
    }

    pub fn add_event(&mut self, event: &Event) {
        for change in &event.changes {
            match change {
                Change::Set(path, value)
                | Change::Insert(path, _, value)
                | Change::Replace(path, _, value) => self.add(value, path.is_secret()),
                Change::Patch(_, delta) => self.add_delta(delta, false),
                Change::Remove(..)
                | Change::Append(..)
                | Change::Say(_)
                | Change::File { .. }
                | Change::Sources(_) => {}
            }
        }
        match event.settled.as_deref() {
            Some((_, Outcome::Reply(reply))) => self.add(&json_or_text(&reply.text), false),
            Some((_, Outcome::Tool(output))) => self.add(&json_or_text(&output.joined()), false),
            Some((_, Outcome::Http(response))) => {
                self.add(&json_or_text(&response.body), false);
                self.add_pairs(&response.headers);
            }
            _ => {}
        }
        if let Transition::Call { inputs, .. } = &event.then {
            self.add_record(inputs);
        }
        for pending in &event.opened {
            match &pending.request {
                Request::Model(Some(brief)) => self.add_record(&brief.arguments),
                Request::Tool(call) | Request::Approval(_, call) => {
                    self.add(&Value::from_json(&call.arguments.clone().into()), false)
                }
                Request::Http(request) => {
                    self.add_pairs(&request.headers);
                    self.add_pairs(&request.query);
                }
                _ => {}
            }
        }
    }

    fn add_delta(&mut self, delta: &Delta, is_secret: bool) {
        match delta {
            Delta::Whole(value) => self.add(value, is_secret),
            Delta::Rows(_, rows) => self.add(&rows.clone().into(), false),
            Delta::Fields(fields) => fields
                .iter()
                .for_each(|(name, delta)| self.add_delta(delta, is_secret_name(name))),
            Delta::Text(..) => {}
        }
    }

    fn add_pairs(&mut self, pairs: &[(String, String)]) {
        for (name, value) in pairs {
            self.add(&value.as_str().into(), is_secret_name(name));
        }
    }

    fn add(&mut self, value: &Value, is_secret: bool) {
        self.gather(value, is_secret, DISTINCTIVE_LENGTH);
    }

    fn gather(&mut self, value: &Value, is_secret: bool, shortest: usize) {
        match value {
            Value::Record(record) => record.iter().for_each(|(name, field)| {
                self.gather(field, is_secret || is_secret_name(name), shortest)
            }),
            Value::Table(table) => table
                .rows()
                .iter()
                .for_each(|row| self.gather(row, is_secret, shortest)),
            Value::Blank | Value::Boolean(_) => {}
            _ if !is_secret => {}
            other => {
                let text = other.render();
                if (shortest..=LONGEST_SECRET).contains(&text.len()) {
                    self.0.insert(text.into());
                }
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|secret| &**secret)
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.iter())
    }
}

/// The message without what it gave to declared inputs with secret-looking names. Like a secret
/// answer, that is then only in its variable.
pub fn take_out_secrets(message: &str, declared: &[InputField], inputs: &mut Record) -> String {
    let mut secrets = Secrets::default();
    for field in declared.iter().filter(|field| is_secret_name(&field.name)) {
        secrets.gather(inputs.get(&field.name).unwrap_or(&Value::Blank), true, 1);
    }
    let hidden = secrets.redactor().words(message).into_owned();
    if inputs.get("input").and_then(Value::as_text) == Some(message) {
        inputs.set("input".into(), hidden.as_str().into());
    }
    hidden
}

impl Run {
    /// Hides the answers that the run's secret questions have had.
    pub fn secret_answers(&self) -> &Redactor {
        &self.secret_answers.redactor
    }

    /// Keeps a secret answer as it was typed, even if it was not accepted, and as it was stored.
    pub(crate) fn note_secret_answer(&mut self, event: &Event) -> Option<()> {
        let (key, Outcome::Answer(answer)) = event.settled.as_deref()? else {
            return None;
        };
        let (_, thread, pending) = self.find(*key)?;
        let (Op::Ask(ask), Request::Question(inquiry)) = (
            &thread.program[thread.frames.last()?.action].op,
            &pending.request,
        ) else {
            return None;
        };
        if !ask.is_secret() && !inquiry.secret {
            return None;
        }
        let stored = event.changes.iter().find_map(|change| match change {
            Change::Set(path, value) if *path == ask.variable => Some(value.render()),
            _ => None,
        });
        let answers = &mut self.secret_answers;
        let texts = stored.into_iter().chain([answer.clone()]);
        answers.texts.0.extend(texts.map(Name::from));
        answers.redactor = Arc::new(answers.texts.redactor());
        Some(())
    }
}

impl EventBuilder<'_> {
    /// Text for a person, without the run's secret answers.
    pub(crate) fn discreet<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.without(self.run.secret_answers(), text)
    }

    /// An error may quote any value, so what is held under a secret-looking name is hidden too.
    pub(crate) fn discreet_error(&self, message: &str) -> String {
        let mut secrets = Secrets::given_to(self.run);
        for (path, value) in self.reads() {
            secrets.add(&value, path.iter().any(|name| is_secret_name(name)));
        }
        self.without(&secrets.redactor(), message).into_owned()
    }

    /// An author's own words are left alone: to mask one that happens to equal a secret would
    /// give that secret away.
    fn without<'t>(&self, redactor: &Redactor, text: &'t str) -> Cow<'t, str> {
        let was_read = || {
            self.reads()
                .iter()
                .any(|(_, value)| redactor.finds(&value.render()))
        };
        match self.event.settled.as_deref() {
            _ if !redactor.finds(text) => text.into(),
            _ if was_read() => redactor.text(text),
            Some(_) => redactor.words(text),
            None => text.into(),
        }
    }

    /// A mail is read by people, as a message is.
    pub(crate) fn make_mail_discreet(&self, call: &mut ToolCall) {
        if matches!(&call.target, ToolTarget::Function(name) if name == SEND_EMAIL) {
            let said = call.arguments.iter_mut().filter(|(name, _)| *name != "to");
            said.for_each(|(_, value)| self.make_json_discreet(value));
        }
    }

    fn make_json_discreet(&self, json: &mut Json) {
        match json {
            // A file's id may happen to have a short secret in it.
            Json::Object(fields)
                if fields.contains_key("Id")
                    && baton_fx::File::from_value(&Value::from_json(&fields.clone().into()))
                        .is_some() => {}
            Json::Object(fields) => fields
                .values_mut()
                .for_each(|one| self.make_json_discreet(one)),
            Json::Array(items) => items
                .iter_mut()
                .for_each(|one| self.make_json_discreet(one)),
            Json::String(text) => *text = self.discreet(text).into_owned(),
            other => self.run.secret_answers().json(other),
        }
    }

    /// A question whose default holds a secret is a secret question.
    pub(crate) fn make_discreet(&self, inquiry: &mut OpenQuestion) {
        let labels = inquiry.choices.iter_mut().map(|choice| &mut choice.label);
        for text in labels.chain([&mut inquiry.text]) {
            *text = self.discreet(text).into_owned();
        }
        if let Some(details) = &mut inquiry.details {
            self.run.secret_answers().json(details);
        }
        let default = inquiry.default.as_ref().map(Value::render);
        inquiry.secret |= default.is_some_and(|text| self.discreet(&text) != text);
    }
}
