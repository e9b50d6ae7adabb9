//! A run's graph, steps and reply.

use baton_api::{RunInfo, RunSource, RunView};
use baton_engine::{Event, Plan};
use baton_lang::Document;
use baton_store::{RunRecord, Sharing};

use super::View;
use super::fold::{Fold, Pass};
use super::limited::limit_view;
use super::mask::visible_draft;
use super::updates::updates;
use crate::access::Authorized;
use crate::error::Result;

impl View {
    pub async fn run(&self, run: &Authorized<RunRecord>) -> Result<RunView> {
        let sharing = match run.actor.has_company() {
            true => Some(self.store.sharing(&run.id).await?),
            false => None,
        };
        let empty = empty_view(run_info(run, sharing), &*self.logs.plan(run).await?);
        let mut view = Pass::new(&self.store, run).fold(empty, Ok).await?;
        let live = self.notifications.of_run(&run.id);
        let state = live.state();
        // A draft makes sense only beside exactly the events before it.
        let drafts = state
            .drafts
            .values()
            .filter(|_| state.cursor == view.cursor);
        view.drafts = drafts.map(|(_, draft)| visible_draft(draft, 0)).collect();
        if !view.info.rights.inspect {
            limit_view(run, &mut view);
        }
        Ok(view)
    }

    /// The run before its first event, for one who will follow it from there.
    pub(crate) async fn unstarted(&self, run: &Authorized<RunRecord>) -> Result<RunView> {
        Ok(empty_view(
            run_info(run, None),
            &*self.logs.plan(run).await?,
        ))
    }

    pub async fn source(&self, run: &Authorized<RunRecord>) -> Result<RunSource> {
        let plan = self.logs.plan(run.to_inspect()?).await?;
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

pub(super) fn empty_view(info: RunInfo, plan: &Plan) -> RunView {
    let draw = if info.rights.inspect {
        Document::graph
    } else {
        Document::outline
    };
    let documents = plan.documents().iter();
    let mut workflows = documents.filter(|document| document.program().is_some());
    let graph = workflows.next().map(|root| draw(root)).unwrap_or_default();
    let invoked = workflows.map(|invoked| (invoked.id.clone(), draw(invoked)));
    RunView::new(info, graph, invoked.collect())
}

pub(super) fn run_info(record: &Authorized<RunRecord>, sharing: Option<Sharing>) -> RunInfo {
    RunInfo {
        id: record.id.to_string(),
        workflow: record.workflow.clone(),
        name: record.name.clone(),
        plain_chat: record.plain_chat,
        chat: record
            .chat
            .as_ref()
            .filter(|_| record.is_own())
            .map(ToString::to_string),
        message: record.message.clone(),
        files: record.files.iter().map(baton_engine::wire_file).collect(),
        offline: record.offline,
        origin: record.origin.as_ref().map(ToString::to_string),
        created_at: record.created_at,
        test: record.test,
        release: record.release,
        started_by: record.started_by.clone(),
        rights: record.rights(),
        sharing: sharing
            .filter(|_| record.actor.has_company())
            .map(|sharing| match sharing {
                Sharing::Open => baton_api::Sharing::Open,
                Sharing::Private => baton_api::Sharing::Private,
                Sharing::Shared => baton_api::Sharing::Shared,
            }),
    }
}
