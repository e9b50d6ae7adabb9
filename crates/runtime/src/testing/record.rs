//! Turning a run into a test.

use std::collections::BTreeMap;

use baton_api::RunStatus;
use baton_engine::{Event, Mismatch, Outcome, Redactor, Run, Script, Secrets};
use baton_fx::Record;
use serde_json::{Map, Value, json};

use super::file::{Expectation, WorkflowTest, written};

impl WorkflowTest {
    /// From a run before its first event, and its events. No secret that it was given is written.
    pub fn record(fresh: &Run, events: &[Event]) -> Result<Self, Mismatch> {
        let (script, setup, mut run) = (
            Script::of(fresh.clone(), events)?,
            fresh.setup(),
            fresh.clone(),
        );
        events.iter().try_for_each(|event| run.apply(event))?;
        let (report, fields) = (run.report(), |record: &Record| {
            record
                .iter()
                .map(|(name, value)| (name.to_string(), value.to_json()))
                .collect::<Map<_, _>>()
        });
        let lists = |lists: &BTreeMap<String, Vec<Outcome>>| {
            lists
                .iter()
                .map(|(step, list)| (step.clone(), list.iter().map(written).collect()))
                .collect()
        };
        let sources = || {
            run.plan()
                .documents()
                .iter()
                .map(|document| &document.source)
        };
        let mentions =
            |words: &[&str]| sources().any(|source| words.iter().any(|word| source.contains(word)));
        let mut inputs = fields(&setup.inputs);
        let implied = baton_engine::resolve_inputs(
            &run.plan().root().inputs,
            &setup.message,
            Record::new(),
            &setup.zone(),
        );
        inputs.retain(|name, _| {
            implied.as_ref().ok() != Some(&setup.inputs)
                && (name != "input"
                    || setup.inputs.get(name) != Some(&setup.message.clone().into()))
        });
        let history = setup
            .history
            .iter()
            .filter(|_| mentions(&["Conversation"]))
            .map(|said| json!({"role": said.role.as_str(), "text": said.text()}));
        let mut test = Self {
            message: setup.message.to_string(),
            inputs,
            history: history.collect(),
            global: fields(&setup.global),
            env: setup
                .env
                .iter()
                .filter(|(name, _)| mentions(&[name]))
                .map(|(name, value)| (name.to_string(), value.render()))
                .collect(),
            seed: mentions(&["Rand", "GUID(", "Shuffle(", "Id"])
                .then(|| format!("#{:x}", setup.seed)),
            now: events
                .first()
                .filter(|_| mentions(&["Now(", "Today("]))
                .and_then(|event| jiff::Timestamp::from_millisecond(event.at).ok()),
            time_zone: setup.time_zone.clone().filter(|zone| zone != "UTC"),
            replies: lists(&script.replies),
            answers: lists(&script.answers),
            expect: Expectation {
                status: Some(report.status).filter(|status| *status != RunStatus::Completed),
                fails_at: report.error.and_then(|error| error.action),
                messages: Some(report.messages.into_iter().map(Value::from).collect()),
                outputs: Some(report.outputs),
                steps: Some(report.steps.into_iter().map(Value::from).collect()),
            },
        };
        test.replace_secrets(&Secrets::of(&run, events));
        Ok(test)
    }

    /// Puts a made-up value in place of each secret that the run was given, and of the same text
    /// in what it is expected to give. One that the workflow itself makes would come out the same
    /// again, so it stays.
    fn replace_secrets(&mut self, secrets: &Secrets) {
        let mut given = json!([
            self.message,
            self.inputs,
            self.history,
            self.global,
            self.env,
            self.replies,
            self.answers
        ]);
        let numbered = secrets.iter().enumerate();
        let stand_ins = |used: &dyn Fn(usize) -> bool| {
            let used = numbered.clone().filter(|(place, _)| used(*place));
            Redactor::replacing(
                used.map(|(place, secret)| (secret, stand_in(secret, place).into())),
            )
        };
        stand_ins(&|_| true).json(&mut given);
        let given = given.to_string();
        let secrets: Vec<_> = secrets.iter().collect();
        let redactor = stand_ins(&|place| given.contains(&stand_in(secrets[place], place)));
        let lists = self
            .replies
            .values_mut()
            .chain(self.answers.values_mut())
            .chain(&mut self.expect.messages)
            .chain([&mut self.history]);
        let named = self.inputs.values_mut().chain(self.global.values_mut());
        lists
            .flatten()
            .chain(named)
            .chain(&mut self.expect.outputs)
            .for_each(|value| redactor.json(value));
        for text in self.env.values_mut().chain([&mut self.message]) {
            *text = redactor.words(text).into_owned();
        }
    }
}

/// A number stays a number, so that the workflow can still read it.
fn stand_in(secret: &str, place: usize) -> String {
    match secret.bytes().all(|byte| byte.is_ascii_digit()) {
        true => format!("{}", 900_001 + place),
        false => format!("made-up-{}-secret", place + 1),
    }
}
