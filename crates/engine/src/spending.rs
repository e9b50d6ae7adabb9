//! What a run has spent on models, and its workflows' limits on that.

use baton_api::Usage;

use crate::builder::{Attempt, EventBuilder, Fault};
use crate::run::ROOT;
use crate::{Event, Outcome, Reply, Request, Run};

impl Reply {
    /// Bounded, so that sums of what providers claim cannot overflow.
    pub fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input_tokens.min(u32::MAX.into()),
            output_tokens: self.output_tokens.min(u32::MAX.into()),
            cost: self.cost,
        }
    }
}

impl Event {
    /// Of the model's call that it settles, if it settles one that was answered.
    pub fn usage(&self) -> Option<Usage> {
        match self.settled.as_deref()? {
            (_, Outcome::Reply(reply)) => Some(reply.usage()),
            _ => self.wasted.as_deref().copied(),
        }
    }
}

impl Run {
    pub fn usage(&self) -> Usage {
        (self.threads.get(&ROOT).map(|root| root.usage)).unwrap_or_default()
    }

    /// A call counts for its own thread, and for each that this has come from.
    pub(crate) fn count_usage(&mut self, event: &Event) -> Option<()> {
        let (usage, mut id) = (event.usage()?, event.thread);
        loop {
            let thread = self.threads.get_mut(&id)?;
            thread.usage += usage;
            id = thread.lineage.parent?.0;
        }
    }
}

impl EventBuilder<'_> {
    /// Refuses the event's call of a model if its workflow, or one that has invoked that, may spend no more.
    pub(crate) fn check_cost(&self) -> Attempt<()> {
        let mut opened = self.event.opened.iter();
        if !opened.any(|pending| matches!(pending.request, Request::Model(_))) {
            return Ok(());
        }
        let threads = std::iter::successors(Some(self.thread), |thread| {
            self.run.threads.get(&thread.lineage.parent?.0)
        });
        for thread in threads.filter(|thread| !thread.lineage.merges) {
            let Some(limit) = thread.program.max_cost else {
                continue;
            };
            let mut usage = thread.usage;
            usage += self.event.usage().unwrap_or_default();
            let message = match usage.cost {
                Some(spent) if spent < limit => continue,
                Some(spent) => format!(
                    "the workflow has spent {spent} of its `maxCost` (“Highest cost”) of {limit}, so it calls no more models"
                ),
                None => format!(
                    "the workflow cannot keep to its `maxCost` of {limit}, as a model has no price or did not count its tokens; give the model its prices under Settings"
                ),
            };
            return Err(Fault {
                message,
                fatal: true,
            });
        }
        Ok(())
    }
}
