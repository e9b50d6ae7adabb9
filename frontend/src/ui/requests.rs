//! How a request shows while it is on its way, and when it fails.

use std::pin::Pin;

use leptos::prelude::*;

use super::button::Button;
use super::feedback::{EmptyState, skeleton};
use super::icon::icons;
use super::toast::toast;
use crate::client::{self, Failure};
use crate::state::{Loader, Remote};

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

/// What to show until there is a value: a skeleton, or the failure with a way to retry.
pub fn placeholder<T>(remote: Remote<T>) -> AnyView {
    stand_in(remote.loader)
}

fn stand_in(loader: Loader) -> AnyView {
    let shown = Memo::new(move |_| (!loader.has_value.get()).then(|| loader.failure.get()));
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
