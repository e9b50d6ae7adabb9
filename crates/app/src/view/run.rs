//! A run's graph, steps and reply.

use baton_api::{RunInfo, RunSource, RunView};
use baton_engine::{Event, Plan};
use baton_store::RunRecord;

use super::View;
use super::fold::{Fold, Pass};
use super::mask::visible_draft;
use super::updates::updates;
use crate::access::Authorized;
use crate::error::Result;

impl View {
    pub async fn run(&self, run: &Authorized<RunRecord>) -> Result<RunView> {
        let empty = empty_view(run, &*self.logs.plan(run).await?);
        let mut view = Pass::new(&self.store, run).fold(empty, Ok).await?;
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

    pub async fn source(&self, run: &Authorized<RunRecord>) -> Result<RunSource> {
        let plan = self.logs.plan(run).await?;
        let text = plan.documents().first().map(|root| root.source.to_string());
        Ok(RunSource {
            text: text.unwrap_or_default(),
        })
    }
}

impl Fold for RunView {
    fn add(&mut self, event: &Event) -> Result<()> {
        self.cursor += 1;
        updates(event)
            .into_iter()
            .for_each(|update| self.apply(update));
        Ok(())
    }
}

pub(super) fn empty_view(record: &RunRecord, plan: &Plan) -> RunView {
    let documents = plan.documents().iter();
    let mut workflows = documents.filter(|document| document.program().is_some());
    let graph = workflows
        .next()
        .map(|root| root.graph())
        .unwrap_or_default();
    let invoked = workflows.map(|invoked| (invoked.id.clone(), invoked.graph()));
    RunView::new(run_info(record), graph, invoked.collect())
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
        test: record.test,
    }
}
