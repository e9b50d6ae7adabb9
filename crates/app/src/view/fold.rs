//! Reading a log a page at a time, away from the threads that serve requests.

use baton_engine::Event;
use baton_store::{RunRecord, Store};

use crate::access::Authorized;
use crate::error::Result;
use crate::sync::off_thread;

/// What is worked out from a run's events, given each once and in order.
pub(super) trait Fold: Send + 'static {
    fn add(&mut self, event: &Event) -> Result<()>;

    /// Whether later events can add nothing.
    fn is_complete(&self) -> bool {
        false
    }
}

impl<A: Fold, B: Fold> Fold for (A, B) {
    fn add(&mut self, event: &Event) -> Result<()> {
        self.0.add(event)?;
        self.1.add(event)
    }
}

/// One pass over a log. It holds no thread between pages, so it stops when its client leaves.
pub(super) struct Pass {
    store: Store,
    run: Authorized<RunRecord>,
    read: u64,
    /// Without one, it is where the log ends when the pass begins.
    end: Option<u64>,
}

impl Pass {
    pub fn new(store: &Store, run: &Authorized<RunRecord>) -> Self {
        Self {
            store: store.clone(),
            run: run.clone(),
            read: 0,
            end: None,
        }
    }

    /// A mask knows only the secrets of the events that it was made from, so a second pass must
    /// not go further than the first.
    pub fn up_to(self, end: u64) -> Self {
        Self {
            end: Some(end),
            ..self
        }
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|end| self.read >= end)
    }

    /// Gives work that adds the next page to a fold.
    pub async fn next_page<F: Fold>(
        &mut self,
    ) -> Result<impl FnOnce(&mut F) -> Result<()> + Send + use<F>> {
        let page = self.store.event_page(&self.run.id, self.read).await?;
        let end = self.end.unwrap_or(page.total).min(page.total);
        let wanted = end.saturating_sub(self.read) as usize;
        (self.read, self.end) = (page.end, Some(end));
        Ok(move |fold: &mut F| {
            page.parse()?
                .iter()
                .take(wanted)
                .try_for_each(|event| fold.add(event))
        })
    }

    pub async fn fold<F: Fold, T: Send + 'static>(
        mut self,
        mut fold: F,
        finish: impl FnOnce(F) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        while !fold.is_complete() {
            let add_page = self.next_page().await?;
            if self.is_over() {
                return off_thread(move || add_page(&mut fold).and_then(|()| finish(fold))).await?;
            }
            fold = off_thread(move || add_page(&mut fold).map(|()| fold)).await??;
        }
        off_thread(move || finish(fold)).await?
    }
}
