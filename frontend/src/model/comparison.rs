//! Two evaluations, case against case, and whether their difference is more than chance.

use std::collections::HashMap;

use baton_api::{CaseResult, Evaluation, EvaluationStatus};

use super::format::count;

/// A difference counts if chance alone would give one as large less often than this.
const SIGNIFICANCE: f64 = 0.05;

/// In the order in which cases are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shift {
    Worse,
    Better,
    /// One of the two lacks the case, or a verdict on it.
    Unknown,
    Failing,
    Passing,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub shift: Shift,
    pub before: Option<CaseResult>,
    pub after: CaseResult,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finding {
    Better,
    Worse,
    Unclear,
}

/// A check that gave no verdict says nothing of the workflow.
fn verdict(case: &CaseResult) -> Option<bool> {
    let is_open = case.checks.values().any(Option::is_none)
        && case.checks.values().all(|own| *own != Some(false));
    (!is_open).then_some(case.passed)
}

/// Those that got worse first. With nothing to compare with, those that fail.
pub fn rows(before: Option<&Evaluation>, after: &Evaluation) -> Vec<Row> {
    let mut earlier = HashMap::<_, Vec<_>>::new();
    for case in before.iter().flat_map(|before| before.cases.iter().rev()) {
        earlier.entry(&case.key).or_default().push(case);
    }
    // Under other checks, a verdict may change though the result has not.
    let is_ranked =
        before.is_some_and(|own| own.summary.checks_revision == after.summary.checks_revision);
    let row = |case: &CaseResult| {
        let twin = earlier.get_mut(&case.key).and_then(Vec::pop);
        let was = if is_ranked {
            twin.and_then(verdict)
        } else {
            verdict(case)
        };
        Row {
            shift: match was.zip(verdict(case)) {
                Some((true, false)) => Shift::Worse,
                Some((false, true)) => Shift::Better,
                Some((false, false)) => Shift::Failing,
                Some((true, true)) => Shift::Passing,
                None => Shift::Unknown,
            },
            before: twin.cloned(),
            after: case.clone(),
        }
    };
    let mut rows: Vec<_> = after.cases.iter().map(row).collect();
    rows.sort_by_key(|row| row.shift);
    rows
}

/// The exact sign test, on both sides: how often fair coins split at least so unevenly.
fn chance(better: usize, worse: usize) -> f64 {
    let changed = better + worse;
    // In logarithms, as a half to the power of 2,000 is below what a float holds.
    let (mut term, mut tail) = (changed as f64 * 0.5f64.ln(), 0.0);
    for fewer in 0..=better.min(worse) {
        tail += term.exp();
        term += ((changed - fewer) as f64 / (fewer + 1) as f64).ln();
    }
    (2.0 * tail).min(1.0)
}

/// What the rows show, and a sentence that says so.
pub fn finding(before: &Evaluation, after: &Evaluation, rows: &[Row]) -> (Finding, String) {
    let [better, worse, unknown] = [Shift::Better, Shift::Worse, Shift::Unknown]
        .map(|shift| rows.iter().filter(|row| row.shift == shift).count());
    let mut tally = format!(
        "Of {}, {better} got better and {worse} got worse.",
        count((rows.len() - unknown) as u64, "case")
    );
    if unknown > 0 {
        tally += &format!(" {unknown} more could not be compared.");
    }
    let summaries = [&before.summary, &after.summary];
    let (finding, words) = match () {
        () if before.summary.checks_revision != after.summary.checks_revision => {
            let words = "The checks or the judges differ, so the two cannot be ranked.";
            return (Finding::Unclear, words.to_owned());
        }
        () if summaries
            .iter()
            .any(|own| own.status != EvaluationStatus::Finished) =>
        {
            (Finding::Unclear, "Not finished, so there is no verdict.")
        }
        () if unknown == rows.len() => {
            let words = "The two cannot be compared, as no case has a verdict in both.";
            return (Finding::Unclear, words.to_owned());
        }
        () if better + worse == 0 => (Finding::Unclear, "No difference."),
        () if chance(better, worse) >= SIGNIFICANCE => (
            Finding::Unclear,
            "No clear difference: so small a change could be chance.",
        ),
        () if better > worse => (
            Finding::Better,
            "An improvement, and too large to be likely by chance.",
        ),
        () => (
            Finding::Worse,
            "Worse, and by too much to be likely by chance.",
        ),
    };
    (finding, format!("{words} {tally}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// One case for each letter: passed, failed, or with no verdict.
    fn evaluation(verdicts: &str) -> Evaluation {
        let case = |(number, letter): (usize, char)| {
            let verdict = (letter != '?').then_some(letter == 'p');
            json!({"number": number, "key": number.to_string(), "input": "", "passed": letter == 'p', "checks": {"a": verdict},
                "reasons": {}, "judged_by": {}, "reply": "", "outputs": {}, "tokens": 0, "milliseconds": 0})
        };
        let score = json!({"passed": 0, "done": 0, "total": 0, "threshold": 1, "tokens": 0, "milliseconds": 0, "judge_tokens": 0});
        let summary = json!({"id": "", "started_at": 0, "status": "finished", "checks_revision": "", "score": score});
        let cases: Vec<_> = verdicts.chars().enumerate().map(case).collect();
        serde_json::from_value(json!({"summary": summary, "cases": cases})).unwrap()
    }

    fn found(before: &str, after: &str) -> Finding {
        let (before, after) = (evaluation(before), evaluation(after));
        finding(&before, &after, &rows(Some(&before), &after)).0
    }

    #[test]
    fn the_cases_that_got_worse_come_first() {
        let rows = rows(Some(&evaluation("pffp")), &evaluation("ppffp"));
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| row.after.number)),
            [3, 1, 4, 2, 0]
        );
    }

    #[test]
    fn a_small_difference_is_no_improvement() {
        assert_eq!(found("fffff", "ppppp"), Finding::Unclear);
        assert_eq!(found("ffffff", "pppppp"), Finding::Better);
        assert_eq!(found("pppppp", "ffffff"), Finding::Worse);
        assert_eq!(found("ffffffp", "ppppppf"), Finding::Unclear);
        assert_eq!(found("??????", "pppppp"), Finding::Unclear);
    }

    #[test]
    fn nothing_in_common_is_not_called_no_difference() {
        let (before, after) = (evaluation("??"), evaluation("ppf"));
        let (_, words) = finding(&before, &after, &rows(Some(&before), &after));
        assert!(words.starts_with("The two cannot be compared"), "{words}");
    }

    #[test]
    fn no_case_is_called_better_under_other_checks() {
        let (mut before, after) = (evaluation("fp"), evaluation("pf"));
        before.summary.checks_revision = "other".to_owned();
        let rows = rows(Some(&before), &after);
        let shifts: Vec<_> = rows.iter().map(|row| row.shift).collect();
        assert_eq!(shifts, [Shift::Failing, Shift::Passing]);
        assert!(
            finding(&before, &after, &rows)
                .1
                .ends_with("cannot be ranked.")
        );
    }

    #[test]
    fn the_chance_is_that_of_the_binomial_distribution() {
        assert!((chance(8, 2) - 112.0 / 1024.0).abs() < 1e-12);
        assert!(chance(1000, 1000) > 0.99 && chance(1060, 940) < 0.01);
    }
}
