//! Turning a run into a test.

use std::collections::BTreeMap;

use baton_api::RunStatus;
use baton_engine::{Change, Event, Mismatch, Outcome, Run, Script};
use baton_fx::Record;
use baton_lang::{MASK, is_secret_name, mask_text};
use serde_json::{Map, Value, json};

use super::file::{Expectation, WorkflowTest, written};

/// A shorter secret is masked only under its name, as it could be any word or number.
const SHORTEST_SECRET: usize = 4;

impl WorkflowTest {
    /// From a run before its first event, and its events. No value that the run held under a
    /// secret-looking name is written, wherever else it turns up.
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
        let implied =
            baton_engine::resolve_inputs(&run.plan().root().inputs, &setup.message, Record::new());
        inputs.retain(|name, _| {
            implied.as_ref() != Ok(&setup.inputs)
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
        test.hide(&secrets_of(fresh, events));
        Ok(test)
    }

    fn hide(&mut self, secrets: &[String]) {
        let named = self.inputs.iter_mut().chain(&mut self.global);
        named.for_each(|(name, value)| mask(name, value, secrets));
        let lists = self
            .replies
            .values_mut()
            .chain(self.answers.values_mut())
            .chain(&mut self.expect.messages)
            .chain([&mut self.history]);
        lists
            .flatten()
            .chain(&mut self.expect.outputs)
            .for_each(|value| mask("", value, secrets));
        self.env
            .iter_mut()
            .filter(|(name, _)| is_secret_name(name))
            .for_each(|(_, value)| *value = MASK.to_owned());
        self.message = masked_text(&self.message, secrets);
    }
}

/// The texts that a run has held under secret-looking names.
pub(super) fn secrets_of(fresh: &Run, events: &[Event]) -> Vec<String> {
    fn gather(value: &baton_fx::Value, is_secret: bool, into: &mut Vec<String>) {
        match value {
            baton_fx::Value::Record(record) => record
                .iter()
                .for_each(|(name, field)| gather(field, is_secret || is_secret_name(name), into)),
            baton_fx::Value::Table(table) => table
                .rows()
                .iter()
                .for_each(|row| gather(row, is_secret, into)),
            other => into.extend(
                is_secret
                    .then(|| other.render())
                    .filter(|text| text.len() >= SHORTEST_SECRET),
            ),
        }
    }
    let (setup, mut secrets) = (fresh.setup(), Vec::new());
    [&setup.inputs, &setup.global, &setup.env]
        .into_iter()
        .for_each(|record| gather(&record.clone().into(), false, &mut secrets));
    for change in events.iter().flat_map(|event| &event.changes) {
        if let Change::Set(path, value)
        | Change::Insert(path, _, value)
        | Change::Replace(path, _, value) = change
        {
            gather(
                value,
                path.segments().iter().any(|name| is_secret_name(name)),
                &mut secrets,
            );
        }
    }
    secrets.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    secrets.dedup();
    secrets
}

pub(super) fn mask(name: &str, value: &mut Value, secrets: &[String]) {
    match value {
        _ if is_secret_name(name) => *value = MASK.into(),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| mask(name, field, secrets)),
        Value::Array(items) => items.iter_mut().for_each(|item| mask("", item, secrets)),
        Value::String(text) => *text = masked_text(text, secrets),
        _ => {}
    }
}

/// JSON stays JSON, so that the workflow can still read it.
fn masked_text(text: &str, secrets: &[String]) -> String {
    let Ok(original @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) else {
        return secrets
            .iter()
            .fold(mask_text(text), |text, secret| text.replace(secret, MASK));
    };
    let mut json = original.clone();
    mask("", &mut json, secrets);
    if json == original {
        text.to_owned()
    } else {
        json.to_string()
    }
}
