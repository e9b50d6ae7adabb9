//! Searching a knowledge base, and showing what was found as sources.

use baton_lang::{Action, KnowledgeSearch};

use crate::builder::{Attempt, EventBuilder};
use crate::{Change, Hit, Request, Search, Transition};

impl EventBuilder<'_> {
    pub(super) fn search(
        &mut self,
        action: &Action,
        step: &KnowledgeSearch,
    ) -> Attempt<Transition> {
        let search = Search {
            knowledge: step.knowledge.clone(),
            query: self.eval(&step.query)?.render(),
            limit: step.limit,
        };
        self.request(Request::Search(search), action.timeout_ms);
        Ok(Transition::Stay)
    }

    pub(super) fn show_sources(&mut self, mut hits: Vec<Hit>) {
        for text in hits
            .iter_mut()
            .flat_map(|hit| [&mut hit.source, &mut hit.text])
        {
            *text = self.discreet(text).into_owned();
        }
        if !hits.is_empty() && !self.thread.lineage.muted {
            self.event.changes.push(Change::Sources(hits));
        }
    }
}
