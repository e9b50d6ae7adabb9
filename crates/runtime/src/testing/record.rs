//! Turning a run into a test.

use std::collections::BTreeMap;

use baton_api::RunStatus;
use baton_engine::{Event, Mismatch, Outcome, Plan, Redactor, Run, Script, Secrets, Transition};
use baton_fx::{File, Record};
use serde_json::{Map, Value, json};

use super::file::{Expectation, WorkflowTest, written};
use super::samples::Samples;
use super::{TestError, Tester};

impl Tester {
    /// The text of a test that passes, from a run before its first event, and its events.
    pub fn record(
        &mut self,
        workflow: &str,
        fresh: &Run,
        events: &[Event],
    ) -> Result<String, TestError> {
        let mut test = WorkflowTest::record(fresh, events)?;
        let obstacle = self.obstacle(workflow, fresh, events);
        // A test has one time for the whole run, and draws its random numbers with no pauses and
        // no tool calls between. Where it takes the same path, its own texts are what is right.
        if obstacle.is_none()
            && let Ok(played) = self.play(&test, workflow, &Samples::new(None))
        {
            let report = played.report();
            test.expect.messages = Some(report.messages.into_iter().map(Value::from).collect());
            test.expect.outputs = Some(report.outputs);
        }
        let text = test.to_yaml()?;
        let difference = match self.run(&WorkflowTest::parse(&text)?, workflow) {
            Ok(differences) => differences.first().map(ToString::to_string),
            Err(error) => Some(error.to_string()),
        };
        difference.map_or(Ok(text), |difference| {
            Err(TestError::WouldFail {
                reason: obstacle.unwrap_or(
                    "its path depends on the time, on chance or on a secret, which a test does not keep",
                ),
                difference,
            })
        })
    }

    /// What the run had that a test of the saved files cannot have.
    fn obstacle(&self, workflow: &str, fresh: &Run, events: &[Event]) -> Option<&'static str> {
        let is_saved = |plan: &Plan| {
            let mut documents = plan.documents().iter().enumerate();
            documents.all(|(place, document)| {
                let id = if place == 0 { workflow } else { &document.id };
                let saved = self.files.iter().find(|file| file.id == id);
                saved.is_none_or(|file| file.text.as_deref().ok() == Some(&*document.source))
            })
        };
        let is_an_edit =
            |event: &Event| event.then == Transition::Rerun && !event.changes.is_empty();
        let gives_a_file = |event: &Event| matches!(event.settled.as_deref(), Some((_, Outcome::Answer(answer))) if File::in_answer(answer).is_some());
        if !fresh.setup().all_files().is_empty() || events.iter().any(gives_a_file) {
            Some(
                "it was given a file, which a test does not keep; write one that names a sample file",
            )
        } else if events.iter().any(is_an_edit) {
            Some(
                "a variable was changed by hand in the middle of it; run the workflow from its start",
            )
        } else if !is_saved(fresh.latest_plan()) {
            Some(
                "it ran another text than the saved file; save your draft, or run the file as it is now",
            )
        } else if !fresh.latest_plan().lineage().all(|plan| is_saved(&plan)) {
            Some(
                "its first steps ran an earlier text of the workflow; run the workflow from its start",
            )
        } else if events.iter().any(waits_in_a_branch) {
            Some(
                "its branches wait for different times, so their replies come in another order than a test gives them",
            )
        } else {
            None
        }
    }
}

fn waits_in_a_branch(event: &Event) -> bool {
    event.thread != 0 && (event.opened.iter()).any(|pending| pending.waits_until().is_some())
}

impl WorkflowTest {
    /// No secret that the run was given is written.
    pub(crate) fn record(fresh: &Run, events: &[Event]) -> Result<Self, Mismatch> {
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
            files: Vec::new(),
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
                .filter(|_| mentions(&["Now(", "Today(", "until:"]))
                .and_then(|event| jiff::Timestamp::from_millisecond(event.at).ok()),
            time_zone: setup.time_zone.clone().filter(|zone| zone != "UTC"),
            user: (setup.user.clone()).filter(|_| mentions(&["System.User", ".Author"])),
            trigger: match mentions(&["Trigger"]) {
                true => (&setup.trigger).into(),
                false => Default::default(),
            },
            replies: lists(&script.replies),
            answers: lists(&script.answers),
            expect: Expectation {
                status: Some(report.status).filter(|status| *status != RunStatus::Completed),
                fails_at: report.error.and_then(|error| error.action),
                messages: Some(report.messages.into_iter().map(Value::from).collect()),
                outputs: Some(report.outputs),
                files: None,
                sources: None,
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
            self.trigger.body,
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
            .chain([&mut self.trigger.body])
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
