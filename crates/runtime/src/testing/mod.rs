//! Workflow tests. They drive the engine alone, so they can reach no model, tool or network.

mod difference;
mod file;
mod record;
mod samples;
mod trigger;
mod yaml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_api::TestResult;
use baton_engine::{DebugOptions, Event, Found, Outcome, Request, Run, Search, Setup};
use baton_fx::{File, Message, Value};
use baton_lang::{CallClass, Linked, McpServerFacts, Policy, namespace};

use crate::{Entry, Launch, Library, SourceFile, is_test_file, read_text, yaml_files};
pub use difference::Difference;
use difference::compare;
pub(crate) use file::as_meant;
pub use file::{Expectation, WorkflowTest};
pub(crate) use samples::{Samples, beside};
pub use trigger::GivenTrigger;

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
    #[error("it was given a file, which is not kept with a case")]
    HadFile,
    #[error("`seed` must be hexadecimal")]
    Seed,
    #[error("there is no workflow `{0}` beside this test")]
    NoWorkflow(String),
    #[error("the workflow has no step `{0}`")]
    NoStep(String),
    #[error("the file `{0}` cannot be used: {1}")]
    Sample(String, std::io::Error),
    #[error("the workflow cannot start: {0}")]
    CannotStart(String),
    #[error("the step `{0}` made a call that `replies` has nothing for")]
    Unscripted(String),
    #[error("a test of this run would fail, as {reason}. It would say: {difference}")]
    WouldFail {
        reason: &'static str,
        difference: String,
    },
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

/// Any call may be scripted, so whatever the files name counts as switched on and provided.
pub(crate) fn scripted_policy(files: &[SourceFile], max_steps: Option<u64>) -> Policy {
    let mut policy = Policy {
        max_steps,
        enabled: CallClass::ALL.into(),
        ..Policy::default()
    };
    for entry in Library::new(files.to_vec(), Policy::default(), Default::default()).entries() {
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
                Linked::Connection(name) => {
                    policy.connections.insert(name.clone(), None);
                }
                Linked::McpServer { label, url, .. } => policy.mcp_servers.push(McpServerFacts {
                    label: label.clone(),
                    url: Some(url.clone()),
                    tools: Vec::new(),
                }),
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
    policy
}

type Searching = dyn Fn(&Search) -> Result<Found, String> + Send + Sync;

/// Runs test files against a set of files, and keeps note of the steps that they reach.
pub struct Tester {
    files: Vec<SourceFile>,
    policy: Policy,
    reached: Reached,
    search: Option<Box<Searching>>,
}

impl Tester {
    pub fn new(files: Vec<SourceFile>, max_steps: Option<u64>) -> Self {
        let policy = scripted_policy(&files, max_steps);
        Self {
            files,
            policy,
            reached: Reached::new(),
            search: None,
        }
    }

    /// This answers the searches of knowledge bases that a test has no reply for.
    pub fn searching(
        mut self,
        search: impl Fn(&Search) -> Result<Found, String> + Send + Sync + 'static,
    ) -> Self {
        self.search = Some(Box::new(search));
        self
    }

    fn settle_search(&self, run: &Run, now: i64) -> Option<Event> {
        let search = self.search.as_ref()?;
        run.pending().into_iter().find_map(|(_, pending)| {
            let Request::Search(asked) = &pending.request else {
                return None;
            };
            let outcome = search(asked).map_or_else(Outcome::Unsent, Outcome::Found);
            run.settle(pending.key, outcome, now).ok()
        })
    }

    pub fn run_file(&mut self, path: &Path, workflow: &str) -> TestResult {
        let test = read_text(path)
            .map_err(TestError::from)
            .and_then(|text| WorkflowTest::parse(&text));
        let differences = test
            .and_then(|test| self.run_in(path.parent(), &test, workflow))
            .unwrap_or_else(|problem| vec![problem.to_string().into()]);
        TestResult {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            differences: differences.iter().map(Difference::to_string).collect(),
            marked: differences.into_iter().map(|found| found.0).collect(),
        }
    }

    /// How the run differs from what the test expects, or why it could not be run.
    pub fn run(
        &mut self,
        test: &WorkflowTest,
        workflow: &str,
    ) -> Result<Vec<Difference>, TestError> {
        self.run_in(None, test, workflow)
    }

    /// The files that the test names are in `folder`.
    fn run_in(
        &mut self,
        folder: Option<&Path>,
        test: &WorkflowTest,
        workflow: &str,
    ) -> Result<Vec<Difference>, TestError> {
        let samples = Samples::new(folder);
        let run = self.play(test, workflow, &samples)?;
        Ok(compare(&run, &test.expect, &samples))
    }

    /// Takes the workflow as far as the test's script lets it go.
    fn play(
        &mut self,
        test: &WorkflowTest,
        workflow: &str,
        samples: &Samples,
    ) -> Result<Run, TestError> {
        let library = Library::new(self.files.clone(), self.policy.clone(), test.env.clone());
        let entry = library.entry(workflow);
        let entry = entry.ok_or_else(|| TestError::NoWorkflow(workflow.to_owned()))?;
        let (test, files) =
            samples.load(test, entry.document.program().map(|program| &**program))?;
        let (mut run, mut ids) = (launch(&library, entry, &test, files)?, Vec::new());
        let mut now = test.now.map_or_else(crate::now, |now| now.as_millisecond());
        while let Some(event) = run
            .next(now)
            .or_else(|| samples.settle_next(&run, now))
            .or_else(|| self.settle_search(&run, now))
            .or_else(|| pass_time(&run, now))
        {
            run.apply(&event)?;
            now = event.at;
            if let Some(start) = event.start {
                let owner = start.call.as_ref().map_or(workflow, |(_, id)| id);
                (self.reached).insert((owner.to_owned(), start.action.to_string()));
                ids.push(start.action);
            }
        }
        let mut open = run.pending().into_iter();
        match open.find(|(_, pending)| pending.request.is_work() && pending.waits_until().is_none())
        {
            Some((step, _)) => Err(TestError::Unscripted(ids[step as usize].to_string())),
            None => Ok(run),
        }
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

/// Moves the clock of a run that is in a `Wait` on to its next deadline, which may be a time limit's.
fn pass_time(run: &Run, now: i64) -> Option<Event> {
    let (deadline, key) = run.waits_until().and(run.next_deadline())?;
    run.settle(key, Outcome::Elapsed, deadline.max(now)).ok()
}

pub(crate) fn launch(
    library: &Library,
    entry: &Entry,
    test: &WorkflowTest,
    files: Vec<File>,
) -> Result<Run, TestError> {
    let launch = Launch {
        files,
        message: test.message.clone(),
        inputs: test.inputs.clone(),
        time_zone: test.time_zone.clone(),
        user: test.user.clone(),
        trigger: (&test.trigger).into(),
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
    let script = test.script(plan)?;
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
