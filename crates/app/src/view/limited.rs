//! What is left of a run for somebody who may not inspect it: what it said and asked, and how far
//! each step has got.

use baton_api::{PartContent, Report, RunUpdate, RunView};

fn is_for_inspection(content: &PartContent) -> bool {
    matches!(content, PartContent::UnfitReply { .. })
}

pub(super) fn limit_view(view: &mut RunView) {
    view.parts.retain(|part| !is_for_inspection(&part.content));
    view.drafts.retain(|draft| draft.shown);
    view.steps.iter_mut().for_each(|step| step.error = None);
}

pub(super) fn limit_updates(updates: &mut Vec<RunUpdate>) {
    updates.retain_mut(|update| match update {
        RunUpdate::Said { part } => !is_for_inspection(&part.content),
        RunUpdate::StepEnded { error, .. } => {
            *error = None;
            true
        }
        _ => true,
    });
}

pub(super) fn limit_report(report: &mut Report) {
    report.variables = serde_json::json!({"Local": {}});
    report.diagnostics.clear();
}
