//! What is left of a run for somebody who may not inspect it: what it said and asked, and how far
//! each step has got.

use baton_api::{PartContent, Report, RunError, RunUpdate, RunView};
use baton_store::RunRecord;

/// A workflow's error may quote a variable, or what a tool has said. Plain chat has neither.
pub(super) fn limit_error(run: &RunRecord, message: &mut String) {
    if !run.plain_chat {
        *message = match run.chat {
            Some(_) => {
                "The workflow could not go on. Its authors can see why, if you share this run."
            }
            None => "The workflow could not go on. Its authors can see why.",
        }
        .to_owned();
    }
}

fn limit_failure(run: &RunRecord, error: &mut Option<RunError>) {
    if let Some(error) = error {
        limit_error(run, &mut error.message);
    }
}

fn is_for_inspection(content: &PartContent) -> bool {
    matches!(content, PartContent::UnfitReply { .. })
}

pub(super) fn limit_view(run: &RunRecord, view: &mut RunView) {
    view.parts.retain(|part| !is_for_inspection(&part.content));
    view.drafts.retain(|draft| draft.shown);
    view.steps.iter_mut().for_each(|step| step.error = None);
    limit_failure(run, &mut view.error);
}

pub(super) fn limit_updates(run: &RunRecord, updates: &mut Vec<RunUpdate>) {
    updates.retain(
        |update| !matches!(update, RunUpdate::Said { part } if is_for_inspection(&part.content)),
    );
    for update in updates {
        match update {
            RunUpdate::StepEnded { error, .. } => *error = None,
            RunUpdate::Ended { error, .. } => limit_failure(run, error),
            _ => {}
        }
    }
}

pub(super) fn limit_report(run: &RunRecord, report: &mut Report) {
    report.variables = serde_json::json!({"Local": {}});
    report.diagnostics.clear();
    limit_failure(run, &mut report.error);
}
