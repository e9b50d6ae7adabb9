//! Running one case. Models and searches are real, and nothing else outside is called unless it is `live`.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use baton_api::{RunStatus, Usage};
use baton_engine::{Event, Outcome, Redactor, Request, Run, Secrets, ToolTarget};
use baton_fx::{Record, Table, Value};
use baton_lang::{Path, mask_text, namespace};
use serde_json::Value as Json;

use super::{Case, CaseOutcome, Evaluation, OnUsage};
use crate::offline::shorten;
use crate::testing::{Samples, WorkflowTest, launch};
use crate::{Activity, Driver, Journal};

/// Of what is kept to be shown. Checks see all.
const LONGEST_TEXT: usize = 2_000;

#[derive(Default)]
pub(super) struct CaseRun {
    /// What checks read, but for `Case`.
    pub results: Record,
    pub secrets: Redactor,
    input: String,
    usage: Usage,
    error: Option<String>,
}

struct CaseJournal {
    /// As a script names them, by their numbers.
    steps: Vec<String>,
    secrets: Secrets,
    on_usage: OnUsage,
}

#[async_trait]
impl Journal for CaseJournal {
    async fn append(&mut self, _: &Run, _: u64, events: &[Event]) -> Result<(), String> {
        for event in events {
            self.steps
                .extend(event.start.as_ref().map(|start| match &start.call {
                    Some((_, workflow)) => format!("{workflow}/{}", start.action),
                    None => start.action.to_string(),
                }));
            self.secrets.add_event(event);
            event.usage().into_iter().for_each(&*self.on_usage);
        }
        Ok(())
    }
}

impl Evaluation {
    pub(super) async fn play(&self, case: &Case, on_usage: &OnUsage) -> CaseRun {
        let joined = |shared: &super::file::Lists, own: &super::file::Lists| {
            shared.clone().into_iter().chain(own.clone()).collect()
        };
        let test = WorkflowTest {
            message: case.message(),
            inputs: case.inputs(&self.program.inputs),
            time_zone: self.definition.time_zone(&self.program),
            answers: joined(&self.definition.answers, &case.answers),
            replies: joined(&self.definition.replies, &case.replies),
            ..WorkflowTest::default()
        };
        let input = case.title(&self.program.inputs);
        let samples = Samples::new(Some(&self.folder));
        let launched = (samples.load(&test, Some(&self.program))).and_then(|(test, files)| {
            launch(&self.library, &self.library.entries()[0], &test, files)
        });
        let run = match launched {
            Ok(run) => run,
            Err(cause) => {
                return CaseRun {
                    input,
                    error: Some(cause.to_string()),
                    ..CaseRun::default()
                };
            }
        };
        let journal = CaseJournal {
            steps: Vec::new(),
            secrets: Secrets::default(),
            on_usage: on_usage.clone(),
        };
        let mut driver = Driver::new(run, Arc::clone(&self.services), journal);
        (driver.files, driver.starts_calls) = (samples.files, false);
        let halted = self.drive(&mut driver).await.err();
        let (run, journal) = driver.run_and_journal();
        journal.secrets.add_given_to(run);
        let report = run.report_without_variables();
        let error = halted.or_else(|| match (report.error, &report.question) {
            (Some(error), _) => Some(error.message),
            (None, Some(question)) => Some(format!(
                "the run asks “{}”, and has no answer; give one under Cases and checks, or as `answers: {{{}: [TEXT]}}`",
 question.text, question.id
            )),
            _ => (report.status != RunStatus::Completed)
                .then(|| "the run did not complete".to_owned()),
        });
        let steps: Table = report
            .steps
            .iter()
            .map(|id| Record::from_iter([("Value".into(), id.as_str().into())]).into())
            .collect();
        CaseRun {
            results: Record::from_iter([
                (
                    "Outputs".into(),
                    run.value_at(0, &Path::whole(namespace::OUTPUTS)),
                ),
                ("Reply".into(), report.messages.join("\n\n").into()),
                ("Local".into(), run.locals()),
                ("Steps".into(), steps.into()),
            ]),
            secrets: journal.secrets.redactor(),
            usage: run.usage(),
            input,
            error,
        }
    }

    /// No call starts until it has been looked at.
    async fn drive(&self, driver: &mut Driver<CaseJournal>) -> Result<(), String> {
        let broken = |error: crate::DriveError| error.to_string();
        loop {
            let activity = driver.advance().await.map_err(broken)?;
            match activity {
                Activity::AtRest => return Ok(()),
                // The script may yet settle what is open.
                Activity::Stepping => {}
                Activity::Calling | Activity::Sleeping { .. } => {
                    let run = driver.run();
                    if let Some((_, key)) = run.waits_until().and(run.next_deadline()) {
                        driver.settle(key, Outcome::Elapsed).map_err(broken)?;
                        continue;
                    }
                    for (step, pending) in run.pending() {
                        self.allow(&driver.journal().steps[step as usize], &pending.request)?;
                    }
                    driver.start_calls();
                }
            }
            driver.wait(activity).await.map_err(broken)?;
        }
    }

    fn allow(&self, step: &str, request: &Request) -> Result<(), String> {
        let only_reads = |name: &str| {
            let mut functions = self
                .services
                .functions
                .iter()
                .map(|function| function.describe());
            functions.any(|info| info.name == name && !info.acts_on_machine && !info.needs_approval)
        };
        let remedy = format!("list `{step}` under `live` to let it");
        match request {
            _ if self.definition.live.iter().any(|id| id == step) => Ok(()),
            Request::Tool(call) if call.slot.is_some() => match &call.target {
                ToolTarget::Knowledge { .. } => Ok(()),
                ToolTarget::Function(name) if only_reads(name) => Ok(()),
                target => Err(format!(
                    "the agent of the step `{step}` would call `{target}`; {remedy}"
                )),
            },
            Request::Tool(_) | Request::Http(_) => Err(format!(
                "the step `{step}` would make a call that `replies` has nothing for; give it a reply, or {remedy}"
            )),
            _ => Ok(()),
        }
    }
}

impl CaseRun {
    /// Masked and cut.
    pub fn shown(&self, text: &str) -> String {
        mask_text(&shorten(&self.secrets.text(text), LONGEST_TEXT))
    }

    pub fn masked(&self, name: &str) -> Json {
        let value = self.results.get(name).unwrap_or(&Value::Blank);
        self.secrets.value(value, false).to_json()
    }

    /// It has no verdicts yet.
    pub fn outcome(&self, number: u32, case: &Case, took: Duration) -> CaseOutcome {
        let outputs = self.masked("Outputs");
        let text = outputs.to_string();
        CaseOutcome {
            number,
            key: case.key(),
            input: self.shown(&self.input),
            error: self.error.as_deref().map(|error| self.shown(error)),
            reply: self.shown(self.masked("Reply").as_str().unwrap_or_default()),
            outputs: if text.len() > LONGEST_TEXT {
                self.shown(&text).into()
            } else {
                outputs
            },
            verdicts: Vec::new(),
            usage: self.usage,
            judging: Usage::default(),
            milliseconds: took.as_millis() as u64,
        }
    }
}
