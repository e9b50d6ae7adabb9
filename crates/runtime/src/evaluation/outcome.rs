//! What came of cases. A server stores these, so their serde names never change.

use baton_api::{CaseResult, Score, Usage};
use serde::{Deserialize, Serialize};

/// All of its text is masked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseOutcome {
    pub number: u32,
    pub(super) key: String,
    pub(super) input: String,
    pub(super) error: Option<String>,
    pub(super) reply: String,
    pub(super) outputs: serde_json::Value,
    pub(super) verdicts: Vec<(String, Verdict)>,
    pub(super) usage: Usage,
    pub(super) judging: Usage,
    pub(super) milliseconds: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    /// Absent if the check itself failed.
    pub(super) passed: Option<bool>,
    pub(super) reason: String,
    /// The one that judged.
    pub(super) model: Option<String>,
}

impl Verdict {
    pub(super) fn none(reason: String) -> Self {
        Self {
            passed: None,
            reason,
            model: None,
        }
    }
}

impl CaseOutcome {
    fn has_passed(&self) -> bool {
        self.error.is_none()
            && self
                .verdicts
                .iter()
                .all(|(_, verdict)| verdict.passed == Some(true))
    }
}

impl From<CaseOutcome> for CaseResult {
    fn from(case: CaseOutcome) -> Self {
        let verdicts = || case.verdicts.iter().cloned();
        Self {
            passed: case.has_passed(),
            checks: verdicts()
                .map(|(name, verdict)| (name, verdict.passed))
                .collect(),
            reasons: verdicts()
                .map(|(name, verdict)| (name, verdict.reason))
                .collect(),
            judged_by: verdicts()
                .filter_map(|(name, verdict)| Some((name, verdict.model?)))
                .collect(),
            number: case.number,
            key: case.key,
            input: case.input,
            error: case.error,
            reply: case.reply,
            outputs: case.outputs,
            tokens: case.usage.tokens(),
            cost: case.usage.cost,
            milliseconds: case.milliseconds,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub total: u32,
    pub done: u32,
    passed: u32,
    threshold: f64,
    usage: Usage,
    judging: Usage,
    milliseconds: u64,
}

impl Tally {
    pub(super) fn new(total: u32, threshold: f64) -> Self {
        Self {
            total,
            threshold,
            ..Self::default()
        }
    }

    pub fn add(&mut self, case: &CaseOutcome) {
        self.done += 1;
        self.passed += u32::from(case.has_passed());
        self.usage += case.usage;
        self.judging += case.judging;
        self.milliseconds += case.milliseconds;
    }

    pub fn score(&self) -> Score {
        Score {
            passed: self.passed,
            done: self.done,
            total: self.total,
            threshold: self.threshold,
            tokens: self.usage.tokens(),
            cost: self.usage.cost,
            milliseconds: self.milliseconds,
            judge_tokens: self.judging.tokens(),
            judge_cost: self.judging.cost,
        }
    }
}
