//! Workflow tests. They drive the engine alone, so they can reach no model, tool or network.

mod file;
mod record;
mod yaml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_api::{RunStatus, TestResult};
use baton_engine::{DebugOptions, Run, Setup};
use baton_fx::{Message, Value};
use baton_lang::{CallClass, Linked, McpServerFacts, Policy, namespace};
use serde_json::Value as Json;

use crate::{Entry, Launch, Library, SourceFile, is_test_file, read_text, yaml_files};
pub use file::{Expectation, WorkflowTest};

/// Why a test could not be read, written or run.
#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error(transparent)]
    Unreadable(#[from] crate::ReadError),
    #[error("line {line}: {cause}")]
    NotYaml { line: usize, cause: String },
    #[error(transparent)]
    WrongShape(#[from] serde_json::Error),
    #[error(transparent)]
    Unwritable(#[from] serde_yaml::Error),
    #[error("a test needs `expect`")]
    NoExpectation,
    #[error("`seed` must be hexadecimal")]
    Seed,
    #[error("there is no workflow `{0}` beside this test")]
    NoWorkflow(String),
    #[error("the workflow has no step `{0}`")]
    NoStep(String),
    #[error("the workflow cannot start: {0}")]
    CannotStart(String),
    #[error(transparent)]
    Mismatch(#[from] baton_engine::Mismatch),
}

/// Steps by their workflow's id and their own.
pub type Reached = BTreeSet<(String, String)>;

/// The test files under a folder, each with the id of the workflow beside it. `a.test.yaml` and
/// `a.slow-path.test.yaml` are both tests of `a`.
pub fn tests_in(folder: &Path, files: &[SourceFile]) -> Vec<(PathBuf, String)> {
    let with_workflow = |path: PathBuf| {
        let id = SourceFile::id_of(folder, &path.with_extension(""));
        let is_known = files.iter().any(|file| file.id == id);
        let shorter = id
            .rsplit_once('.')
            .filter(|_| !is_known)
            .map(|(workflow, _)| workflow.to_owned());
        (path, shorter.unwrap_or(id))
    };
    yaml_files(folder)
        .into_iter()
        .filter(|path| is_test_file(path))
        .map(with_workflow)
        .collect()
}

/// Runs test files against a set of files, and keeps note of the steps that they reach.
pub struct Tester {
    files: Vec<SourceFile>,
    policy: Policy,
    reached: Reached,
}

impl Tester {
    /// Every call is scripted, so whatever the files name counts as switched on and provided.
    pub fn new(files: Vec<SourceFile>, max_steps: u64) -> Self {
        let mut policy = Policy {
            max_steps,
            enabled: CallClass::ALL.into(),
            ..Policy::default()
        };
        for entry in Library::new(files.clone(), Policy::default(), Default::default()).entries() {
            let facts = &entry.document.facts;
            let from_env = facts
                .reads
                .iter()
                .filter(|read| namespace::of(&read.names) == Some((namespace::ENV, 1)));
            policy
                .env_allowed
                .extend(from_env.filter_map(|read| Some(read.names.get(1)?.to_string())));
            for link in &facts.links {
                match &link.to {
                    Linked::Function(name) => policy.functions.push(name.clone()),
                    Linked::McpServer { label, url, .. } => {
                        policy.mcp_servers.push(McpServerFacts {
                            label: label.clone(),
                            url: Some(url.clone()),
                            tools: Vec::new(),
                        })
                    }
                    _ => {}
                }
                if let Linked::McpServer {
                    tool: Some(tool), ..
                } = &link.to
                {
                    policy
                        .mcp_servers
                        .iter_mut()
                        .for_each(|server| server.tools.push(tool.clone()));
                }
            }
        }
        Self {
            files,
            policy,
            reached: Reached::new(),
        }
    }

    pub fn run_file(&mut self, path: &Path, workflow: &str) -> TestResult {
        let test = read_text(path)
            .map_err(TestError::from)
            .and_then(|text| WorkflowTest::parse(&text));
        let differences = test
            .and_then(|test| self.run(&test, workflow))
            .unwrap_or_else(|problem| vec![problem.to_string()]);
        TestResult {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            differences,
        }
    }

    /// How the run differs from what the test expects, or why it could not be run.
    pub fn run(&mut self, test: &WorkflowTest, workflow: &str) -> Result<Vec<String>, TestError> {
        let library = Library::new(self.files.clone(), self.policy.clone(), test.env.clone());
        let fresh = launch(
            &library,
            library
                .entry(workflow)
                .ok_or_else(|| TestError::NoWorkflow(workflow.to_owned()))?,
            test,
        )?;
        let (mut run, mut events, now) = (
            fresh,
            Vec::new(),
            test.now.map_or_else(crate::now, |now| now.as_millisecond()),
        );
        while let Some(event) = run.next(now) {
            run.apply(&event)?;
            let owner = |start: &baton_engine::Start| {
                start
                    .call
                    .as_ref()
                    .map_or(workflow, |(_, id)| id)
                    .to_owned()
            };
            self.reached.extend(
                event
                    .start
                    .iter()
                    .map(|start| (owner(start), start.action.to_string())),
            );
            events.push(event);
        }
        if let Some((step, _)) = run
            .pending()
            .into_iter()
            .find(|(_, pending)| pending.request.is_work())
        {
            let start = events
                .iter()
                .filter(|event| event.step == step)
                .find_map(|event| event.start.as_ref());
            return Ok(vec![format!(
                "the step `{}` made a call that `replies` has nothing for",
                start.map_or("", |start| &start.action)
            )]);
        }
        Ok(compare(&run, &test.expect))
    }

    /// The ids of a workflow's steps that no test so far has reached.
    pub fn unreached(&self, workflow: &str) -> Vec<String> {
        let text = self
            .files
            .iter()
            .find(|file| file.id == workflow)
            .and_then(|file| file.text.as_ref().ok());
        let graph = text
            .map(|text| crate::read_document(workflow, text, &Default::default()).graph())
            .unwrap_or_default();
        graph
            .walk()
            .filter(|node| !node.disabled)
            .map(|node| node.id.clone())
            .filter(|id| !self.reached.contains(&(workflow.to_owned(), id.clone())))
            .collect()
    }
}

fn launch(library: &Library, entry: &Entry, test: &WorkflowTest) -> Result<Run, TestError> {
    let launch = Launch {
        message: test.message.clone(),
        inputs: test.inputs.clone(),
        time_zone: test.time_zone.clone(),
        history: Message::list_from(&Value::from_json(&test.history.clone().into())),
        global: test
            .global
            .iter()
            .map(|(name, json)| (name.as_str().into(), Value::from_json(json)))
            .collect(),
        ..Launch::default()
    };
    let first = |problems: Vec<baton_api::Diagnostic>| {
        problems
            .into_iter()
            .find(|found| found.is_blocking())
            .map(|found| found.message)
            .unwrap_or_default()
    };
    let (run, _) = library
        .launch(entry, launch)
        .map_err(|problems| TestError::CannotStart(first(problems)))?;
    let plan = run.plan();
    let script = test.script(|workflow| {
        workflow
            .map_or(Some(plan.root()), |id| plan.workflow(id)?.program())
            .map(|program| &**program)
    })?;
    let seed = test
        .seed
        .as_ref()
        .map_or(Ok(0), |seed| {
            u64::from_str_radix(seed.trim_start_matches('#'), 16)
        })
        .map_err(|_| TestError::Seed)?;
    let setup = Setup {
        seed,
        debug: Some(DebugOptions {
            script,
            ..DebugOptions::default()
        }),
        ..Setup::clone(run.setup())
    };
    Ok(Run::new(plan.clone(), Arc::new(setup)))
}

fn compare(run: &Run, expect: &Expectation) -> Vec<String> {
    let (report, mut differences) = (run.report(), Vec::new());
    let status = expect.status.unwrap_or(if expect.fails_at.is_some() {
        RunStatus::Failed
    } else {
        RunStatus::Completed
    });
    let failed_at = report
        .error
        .as_ref()
        .and_then(|error| error.action.as_deref());
    if report.status != status
        || expect
            .fails_at
            .as_deref()
            .is_some_and(|step| Some(step) != failed_at)
    {
        let wanted = expect
            .fails_at
            .as_ref()
            .map_or(String::new(), |step| format!(" at `{step}`"));
        let why = match (&report.error, &report.question) {
            (Some(error), _) => format!(" at `{}`: {}", failed_at.unwrap_or(""), error.message),
            (_, Some(question)) => format!(
                " at `{}`, which `answers` has no acceptable answer for",
                question.id
            ),
            _ => String::new(),
        };
        differences.push(format!(
            "status: expected {}{wanted}, got {}{why}",
            status.as_str(),
            report.status.as_str()
        ));
    }
    let texts = |list: &Vec<Json>| {
        list.iter()
            .map(|item| file::text_of(item).trim().to_owned())
            .collect()
    };
    let expected = [
        expect.messages.as_ref().map(texts),
        expect.outputs.clone(),
        expect.steps.as_ref().map(texts),
    ];
    for ((name, actual), expected) in [
        ("messages", report.messages.into()),
        ("outputs", report.outputs),
        ("steps", report.steps.into()),
    ]
    .into_iter()
    .zip(expected)
    {
        differences
            .extend(expected.and_then(|expected| first_difference(name, &expected, &actual)));
    }
    if differences.is_empty() {
        differences.extend(
            run.unused_script()
                .iter()
                .map(|step| format!("the step `{step}` did not use all that was scripted for it")),
        );
    }
    differences
}

fn first_difference(place: &str, expected: &Json, actual: &Json) -> Option<String> {
    let shown = |value: &Json| {
        if value.is_null() {
            "nothing".to_owned()
        } else {
            value.to_string()
        }
    };
    match (expected, actual) {
        (Json::Array(a), Json::Array(b)) => (0..a.len().max(b.len()))
            .find_map(|at| first_difference(&format!("{place}[{at}]"), &expected[at], &actual[at])),
        (Json::Object(a), Json::Object(b)) => a.keys().chain(b.keys()).find_map(|key| {
            first_difference(&format!("{place}.{key}"), &expected[key], &actual[key])
        }),
        (Json::Number(_), Json::Number(_))
            if Value::from_json(expected) == Value::from_json(actual) =>
        {
            None
        }
        _ => (expected != actual).then(|| {
            format!(
                "{place}: expected {}, got {}",
                shown(expected),
                shown(actual)
            )
        }),
    }
}
