//! How a request shows while it is on its way, and when it fails.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;

use leptos::prelude::*;

use super::button::Button;
use super::feedback::{EmptyState, refusal_notice, skeleton};
use super::icon::icons;
use super::toast::toast;
use crate::client::{self, Failure};
use crate::state::{Freshness, Loader, Remote};

/// Runs a request in the background, and raises a toast if it fails.
///
/// The screen that asked may be gone by the time of the answer, so after an `await`, `work` may
/// write to that screen's signals but not read them.
pub fn attempt(work: impl IntoFuture<Output = client::Result<()>> + 'static) {
    fn start(work: Work) {
        leptos::task::spawn_local(async move {
            if let Err(failure) = work.await {
                toast(failure.message);
            }
        });
    }
    start(Box::pin(work.into_future()));
}

type Work = Pin<Box<dyn Future<Output = client::Result<()>>>>;

/// What a form or a list sends: one request at a time, and why the last one was refused.
#[derive(Clone, Copy)]
pub struct Submission {
    pub is_busy: RwSignal<bool>,
    pub refusal: RwSignal<Option<String>>,
    /// It is shared with the task that sends, which outlives the form.
    waiting: StoredValue<Rc<RefCell<VecDeque<Work>>>, LocalStorage>,
}

impl Default for Submission {
    fn default() -> Self {
        Self {
            is_busy: RwSignal::new(false),
            refusal: RwSignal::new(None),
            waiting: StoredValue::new_local(Rc::default()),
        }
    }
}

impl Submission {
    /// Does nothing while the last is under way. `work` is bound as that of [`attempt`] is.
    pub fn send(self, work: impl IntoFuture<Output = client::Result<()>> + 'static) {
        if self.is_busy.try_get_untracked() == Some(false) {
            self.send_in_turn(work);
        }
    }

    /// For another wish than the last, such as one about another row. It waits for that one.
    pub fn send_in_turn(self, work: impl IntoFuture<Output = client::Result<()>> + 'static) {
        self.push(Box::pin(work.into_future()));
    }

    fn push(self, work: Work) {
        let waiting = self.waiting.try_get_value().unwrap_or_default();
        waiting.borrow_mut().push_back(work);
        if self.is_busy.try_get_untracked() == Some(true) {
            return;
        }
        self.is_busy.try_set(true);
        self.refusal.try_set(None);
        leptos::task::spawn_local(async move {
            let next = || waiting.borrow_mut().pop_front();
            while let Some(work) = next() {
                // The form may have been closed meanwhile.
                if let Err(failure) = work.await
                    && let Some(Some(untold)) = self.refusal.try_set(Some(failure.message))
                {
                    toast(untold);
                }
            }
            self.is_busy.try_set(false);
        });
    }

    pub fn notice(self) -> AnyView {
        (move || self.refusal.get().map(refusal_notice)).into_any()
    }
}

/// What to show until there is a value: a skeleton, or the failure with a way to retry.
pub fn placeholder<T>(remote: Remote<T>) -> AnyView {
    stand_in(remote.loader, |loader| !loader.has_value.get())
}

/// As [`placeholder`], for a pane that moves from one thing to another and hides an outdated value.
pub fn placeholder_while_outdated<T>(remote: Remote<T>) -> AnyView {
    stand_in(remote.loader, |loader| {
        loader.freshness.get() == Freshness::Outdated
    })
}

fn stand_in(loader: Loader, is_needed: fn(Loader) -> bool) -> AnyView {
    let shown = Memo::new(move |_| is_needed(loader).then(|| loader.failure.get()));
    let view = move |failure: Option<Failure>| match failure {
        None => skeleton(),
        Some(failure) => view! {
            <EmptyState icon=icons::LuTriangleAlert title="This did not load" text=failure.message>
                <Button label="Try again" on_press=move || loader.reload() />
            </EmptyState>
        }
        .into_any(),
    };
    (move || shown.get().map(view)).into_any()
}
