//! A run's graph, steps and reply.

use baton_api::{RunInfo, RunView};
use baton_store::RunRecord;

use super::View;
use super::mask::visible_draft;
use super::updates::updates;
use crate::access::Authorized;
use crate::error::Result;
use crate::run_log::RunLog;

impl View {
    pub async fn run(&self, run: &Authorized<RunRecord>) -> Result<RunView> {
        let mut view = stored_view(&self.logs.load(run).await?);
        let live = self.notifications.of_run(&run.id);
        let state = live.state();
        // A draft makes sense only beside exactly the events before it.
        let drafts = state
            .drafts
            .values()
            .filter(|_| state.cursor == view.cursor);
        view.drafts = drafts.map(|(_, draft)| visible_draft(draft, 0)).collect();
        Ok(view)
    }
}

pub(super) fn stored_view(log: &RunLog) -> RunView {
    let documents = log.fresh.latest_plan().documents().iter();
    let mut workflows = documents.filter(|document| document.program().is_some());
    let graph = workflows
        .next()
        .map(|root| root.graph())
        .unwrap_or_default();
    let invoked = workflows.map(|invoked| (invoked.id.clone(), invoked.graph()));
    let mut view = RunView::new(run_info(&log.record), graph, invoked.collect());
    for update in log.events.iter().flat_map(updates) {
        view.apply(update);
    }
    view.cursor = log.events.len() as u64;
    view
}

pub(super) fn run_info(record: &RunRecord) -> RunInfo {
    RunInfo {
        id: record.id.to_string(),
        workflow: record.workflow.clone(),
        name: record.name.clone(),
        plain_chat: record.plain_chat,
        chat: record.chat.as_ref().map(ToString::to_string),
        message: record.message.clone(),
        offline: record.offline,
        origin: record.origin.as_ref().map(ToString::to_string),
        created_at: record.created_at,
    }
}
