//! Evaluations: the cases and checks in `NAME.eval.yaml`, run against real models.

use std::collections::BTreeMap;

use crate::Cost;

wire! {
    /// `POST /api/evaluations` starts one, and gives its id.
    pub struct NewEvaluation {
        pub workflow: String,
        /// Without one, the saved files are evaluated.
        #[serde(default)]
        pub release: Option<u32>,
    }

    /// `GET /api/evaluations?workflow=` lists the latest of these first.
    pub struct EvaluationSummary {
        pub id: String,
        pub release: Option<u32>,
        pub started_by: Option<String>,
        pub started_at: i64,
        pub status: EvaluationStatus,
        /// Equal for evaluations that had the same checks and judges.
        pub checks_revision: String,
        pub score: Score,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum EvaluationStatus {
        Running,
        Finished,
        Stopped,
    }

    pub struct Score {
        pub passed: u32,
        pub done: u32,
        pub total: u32,
        /// The share of the cases that must pass.
        pub threshold: f64,
        /// These three are sums over the cases' runs, without the judges.
        pub tokens: u64,
        pub cost: Option<Cost>,
        pub milliseconds: u64,
        pub judge_tokens: u64,
        pub judge_cost: Option<Cost>,
    }

    /// `GET /api/evaluations/{id}`
    pub struct Evaluation {
        pub summary: EvaluationSummary,
        /// Those that are done, in order.
        pub cases: Vec<CaseResult>,
    }

    pub struct CaseResult {
        /// Counted from 1.
        pub number: u32,
        /// Equal for the same case in another evaluation.
        pub key: String,
        /// Its message, or else its inputs.
        pub input: String,
        pub passed: bool,
        /// Null for a check that gave no verdict, which is never a pass.
        pub checks: BTreeMap<String, Option<bool>>,
        /// By check: a judge's reason, what a formula compared, or why there is no verdict.
        pub reasons: BTreeMap<String, String>,
        /// By check: the model that gave the verdict. Such a verdict is model-labelled.
        pub judged_by: BTreeMap<String, String>,
        /// Why its run did not complete. No check is then made.
        pub error: Option<String>,
        pub reply: String,
        pub outputs: serde_json::Value,
        pub tokens: u64,
        pub cost: Option<Cost>,
        pub milliseconds: u64,
    }

    /// `GET /api/evaluation-files/{workflow id}`. `PUT` there takes a `SaveFile`.
    pub struct EvaluationFile {
        /// Empty, with no revision, while there is no such file.
        pub text: String,
        pub revision: Option<String>,
        pub cases: u32,
        /// Those of its cases.
        pub columns: Vec<String>,
        /// What was passed over in its tables, or left as text.
        pub notes: Vec<String>,
        /// Why it cannot be run.
        pub problem: Option<String>,
    }

    /// `POST /api/case-tables/from-runs`
    pub struct CasesFromRuns {
        pub workflow: String,
        pub runs: Vec<String>,
    }

    /// A table of cases that has been saved beside a workflow.
    pub struct CaseTable {
        /// As `cases` names it.
        pub file: String,
        pub columns: Vec<String>,
        pub cases: u32,
    }
}

impl Score {
    pub fn meets_threshold(&self) -> bool {
        f64::from(self.passed) / f64::from(self.total.max(1)) >= self.threshold - 1e-9
    }
}
