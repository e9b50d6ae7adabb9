//! Evaluations: a workflow is run against real models on each of some cases, and its results are checked.

mod cases;
mod checks;
mod file;
mod from_run;
mod outcome;
mod play;
mod quoted;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use baton_api::{CORE_AGENT, EntryKind, Usage};
use baton_lang::{Agent, Program};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;

use crate::testing::{TestError, scripted_policy};
use crate::{Env, Library, OnUsage, Services, SourceFile, read_document};
pub use cases::{Case, CaseTable};
pub use file::table_options;
use file::{Check, Definition};
pub use from_run::case_of_run;
pub use outcome::{CaseOutcome, Tally, Verdict};

/// Why an evaluation cannot begin.
#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("line {0}: {1}")]
    AtLine(usize, String),
    #[error("the table `{0}` cannot be used: {1}")]
    Table(String, String),
    #[error("there are no cases")]
    NoCases,
    #[error("there are more cases than the limit of {}", cases::MOST)]
    TooManyCases,
    #[error("no case has any of the columns that start a run: `{}`", .0.join("`, `"))]
    NoInputs(Vec<String>),
    #[error(
        "the check `{check}` reads `Case.{column}`, but the cases in `{table}` have only `{}`",
        .known.join("`, `")
    )]
    NoColumn {
        check: String,
        column: String,
        table: String,
        known: Vec<String>,
    },
    #[error(
        "the check `{check}` looks for `Case.{column}`, which is empty in every case, and an empty text is found in anything"
    )]
    NothingSought { check: String, column: String },
    #[error("the judge `{0}` is not the id or the name of one agent that can run")]
    NoJudge(String),
    #[error("the workflow cannot run: {0}")]
    CannotRun(String),
    #[error(transparent)]
    Script(#[from] TestError),
}

/// All that an evaluation is made of, so that no edit disturbs it. A server stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Materials {
    /// Each file's id and text, the workflow first.
    files: Vec<(String, String)>,
    /// The same of each judge, by the name that the checks call it.
    judges: BTreeMap<String, (String, String)>,
    /// Of the evaluation's own file.
    text: String,
    cases: Vec<Case>,
    /// What was passed over in the tables, or left as text.
    pub notes: Vec<String>,
}

/// Where a workflow's evaluation is, or would be.
pub fn evaluation_path(workflow: &Path) -> PathBuf {
    let short = workflow.with_extension("eval.yml");
    match short.exists() {
        true => short,
        false => workflow.with_extension("eval.yaml"),
    }
}

impl Materials {
    pub fn columns(&self) -> Vec<String> {
        cases::columns(&self.cases)
    }

    /// The tables that `text` names are in `folder`, and its judges are in `library`.
    pub fn gather(
        files: Vec<(String, String)>,
        text: String,
        folder: &Path,
        library: &Library,
    ) -> Result<Self, EvaluationError> {
        let definition = Definition::parse(&text)?;
        let workflow = files
            .first()
            .map(|(id, text)| read_document(id, text, library.env()));
        let program = workflow.as_ref().and_then(|document| document.program());
        let program =
            program.ok_or_else(|| EvaluationError::CannotRun("it is no workflow".to_owned()))?;
        let (cases, notes) = cases::gather(&definition, folder, program)?;
        let mut judges = BTreeMap::new();
        for name in definition.judges().filter(|name| *name != CORE_AGENT) {
            let found = match library.check_context().files.find(name, EntryKind::Prompt)[..] {
                [file] => library.entry(&file.id).filter(|entry| entry.is_runnable()),
                _ => None,
            };
            let judge = &found
                .ok_or_else(|| EvaluationError::NoJudge(name.to_owned()))?
                .document;
            judges.insert(
                name.to_owned(),
                (judge.id.clone(), judge.source.to_string()),
            );
        }
        Ok(Self {
            files,
            judges,
            text,
            cases,
            notes,
        })
    }
}

pub struct Evaluation {
    materials: Materials,
    definition: Definition,
    library: Library,
    program: Arc<Program>,
    judges: BTreeMap<String, Arc<Agent>>,
    /// Holds the files that cases name.
    folder: PathBuf,
    services: Arc<Services>,
}

impl Evaluation {
    pub fn new(
        materials: Materials,
        folder: PathBuf,
        env: &Env,
        services: Arc<Services>,
    ) -> Result<Self, EvaluationError> {
        let (definition, files) = (
            Definition::parse(&materials.text)?,
            SourceFile::all(&materials.files),
        );
        let mut policy = scripted_policy(&files, services.policy.max_steps);
        policy.models = services.policy.models.clone();
        policy.env_allowed = services.policy.env_allowed.clone();
        let library = Library::new(files, policy, env.clone());
        let root = library.entries().first();
        if let Some(problem) =
            root.and_then(|root| root.diagnostics.iter().find(|own| own.is_blocking()))
        {
            return Err(EvaluationError::CannotRun(problem.message.clone()));
        }
        let plan = root.and_then(|root| library.plan(root));
        let (plan, _) =
            plan.ok_or_else(|| EvaluationError::CannotRun("it is no workflow".to_owned()))?;
        definition.check_steps(&plan)?;
        let judge = |(name, (id, text)): (&String, &(String, String))| {
            Some((name.clone(), read_document(id, text, env).agent()?.clone()))
        };
        Ok(Self {
            judges: materials.judges.iter().filter_map(judge).collect(),
            program: plan.root().clone(),
            materials,
            definition,
            library,
            folder,
            services,
        })
    }

    pub fn materials(&self) -> &Materials {
        &self.materials
    }

    /// The tally before the first case.
    pub fn tally(&self) -> Tally {
        Tally::new(self.materials.cases.len() as u32, self.definition.threshold)
    }

    pub fn needs_model(&self) -> bool {
        let root = self.library.entries().first();
        self.definition.judges().next().is_some()
            || root.is_some_and(|root| self.library.needs_model(root))
    }

    /// If so, a case that was cut short must not be run again unasked.
    pub fn has_live_calls(&self) -> bool {
        !self.definition.live.is_empty()
    }

    /// It changes with whatever decides if a result passes.
    pub fn checks_revision(&self) -> String {
        let mut checks: Vec<_> = (self.definition.checks.iter())
            .map(|(_, check)| match check {
                Check::Formula(formula, _) => vec![formula.source()],
                Check::Judged { judge, criterion } => {
                    let file = self.materials.judges.get(judge);
                    vec![criterion.as_str(), file.map_or("", |(_, text)| text)]
                }
            })
            .collect();
        checks.sort();
        short_hash(&checks)
    }

    /// Runs the cases whose numbers are not among `done`. Dropping it stops them.
    pub fn run(self: &Arc<Self>, done: &[u32], on_usage: OnUsage) -> Running {
        let numbers = (1..=self.materials.cases.len() as u32).rev();
        Running {
            evaluation: self.clone(),
            waiting: numbers.filter(|number| !done.contains(number)).collect(),
            under_way: JoinSet::new(),
            on_usage,
        }
    }

    async fn run_case(&self, number: u32, on_usage: &OnUsage) -> CaseOutcome {
        let (case, start) = (&self.materials.cases[number as usize - 1], Instant::now());
        let case_run = self.play(case, on_usage).await;
        let mut outcome = case_run.outcome(number, case, start.elapsed());
        if outcome.error.is_none() {
            for (name, check) in &self.definition.checks {
                let mut spent = Usage::default();
                let verdict = self.check(check, case, &case_run, &mut spent).await;
                on_usage(spent);
                outcome.judging += spent;
                outcome.verdicts.push((name.clone(), verdict));
            }
        }
        outcome
    }
}

pub struct Running {
    evaluation: Arc<Evaluation>,
    /// The next one last.
    waiting: Vec<u32>,
    under_way: JoinSet<CaseOutcome>,
    on_usage: OnUsage,
}

impl Running {
    /// The next case to end. No case starts but in here, and dropping this half-way loses nothing.
    pub async fn next(&mut self) -> Option<Result<CaseOutcome, tokio::task::JoinError>> {
        while self.under_way.len() < self.evaluation.definition.concurrency
            && let Some(number) = self.waiting.pop()
        {
            let (evaluation, on_usage) = (self.evaluation.clone(), self.on_usage.clone());
            (self.under_way).spawn(async move { evaluation.run_case(number, &on_usage).await });
        }
        self.under_way.join_next().await
    }
}

fn short_hash(value: &impl Serialize) -> String {
    format!(
        "{:.16x}",
        Sha256::digest(serde_json::to_vec(value).unwrap_or_default())
    )
}
