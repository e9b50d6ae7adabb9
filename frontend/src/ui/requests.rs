//! How a request shows while it is on its way, and when it fails.

use std::pin::Pin;

use leptos::prelude::*;

use super::button::Button;
use super::feedback::{EmptyState, Tone, notice, skeleton};
use super::icon::icons;
use super::toast::toast;
use crate::client::{self, Failure};
use crate::state::{Freshness, Loader, Remote};

/// Runs a request in the background, and raises a toast if it fails.
///
/// The screen that asked may be gone by the time of the answer, so after an `await`, `work` may
/// write to that screen's signals but not read them.
pub fn attempt(work: impl IntoFuture<Output = client::Result<()>> + 'static) {
    fn start(work: Pin<Box<dyn Future<Output = client::Result<()>>>>) {
        leptos::task::spawn_local(async move {
            if let Err(failure) = work.await {
                toast(failure.message);
            }
        });
    }
    start(Box::pin(work.into_future()));
}

/// What a form sends: one request at a time, and why the last one was refused.
#[derive(Clone, Copy, Default)]
pub struct Submission {
    pub is_busy: RwSignal<bool>,
    pub refusal: RwSignal<Option<String>>,
}

impl Submission {
    /// Does nothing while the last is under way. `work` is bound as that of [`attempt`] is.
    pub fn send(self, work: impl IntoFuture<Output = client::Result<()>> + 'static) {
        self.start(Box::pin(work.into_future()));
    }

    fn start(self, work: Pin<Box<dyn Future<Output = client::Result<()>>>>) {
        if self.is_busy.try_get_untracked() != Some(false) {
            return;
        }
        self.is_busy.set(true);
        self.refusal.set(None);
        leptos::task::spawn_local(async move {
            let refusal = work.await.err().map(|failure| failure.message);
            self.is_busy.try_set(false);
            // The form may have been closed meanwhile.
            if let Some(Some(untold)) = self.refusal.try_set(refusal) {
                toast(untold);
            }
        });
    }

    pub fn notice(self) -> AnyView {
        let refusal = move || Some(notice(Tone::Danger, self.refusal.get()?));
        refusal.into_any()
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
