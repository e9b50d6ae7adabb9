//! A value on the server, kept fresh.

use std::time::Duration;

use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::http::{self, Failure, Method};
use crate::ui::{Button, EmptyState, icons, skeleton};

/// The least time between two requests for one value, however fast a run goes.
const REST: Duration = Duration::from_millis(120);

pub struct Remote<T> {
    /// The latest value that arrived. It stays while a newer one is on its way.
    pub value: RwSignal<Option<T>>,
    pub failure: RwSignal<Option<Failure>>,
    loader: Loader,
}

impl<T> Copy for Remote<T> {}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: DeserializeOwned + Send + Sync + 'static> Remote<T> {
    /// Loads again whenever a signal that `address` reads changes. Without an address, it waits.
    pub fn new(address: impl Fn() -> Option<String> + 'static) -> Self {
        let (value, failure) = (RwSignal::new(None), RwSignal::new(None));
        let accept = Callback::new(move |json: String| {
            http::parse(&json).map(|fresh| value.set(Some(fresh)))
        });
        Self {
            value,
            failure,
            loader: Loader::new(Box::new(address), accept, failure),
        }
    }

    pub fn reload(self) {
        self.loader.reload.notify();
    }

    /// What to show until there is a value: a skeleton, or the failure with a way to retry.
    pub fn placeholder(self) -> AnyView {
        self.loader
            .placeholder(Signal::derive(move || self.value.read().is_none()))
    }
}

/// The part of a [`Remote`] that is the same for every type, and so is compiled once.
#[derive(Clone, Copy)]
struct Loader {
    address: StoredValue<Option<String>>,
    is_stale: StoredValue<bool>,
    is_busy: StoredValue<bool>,
    /// The last body that was accepted. The same one again changes nothing on the screen.
    body: StoredValue<String>,
    reload: Trigger,
    accept: Callback<String, http::Result<()>>,
    failure: RwSignal<Option<Failure>>,
}

impl Loader {
    fn new(
        address: Box<dyn Fn() -> Option<String>>,
        accept: Callback<String, http::Result<()>>,
        failure: RwSignal<Option<Failure>>,
    ) -> Self {
        let loader = Self {
            address: StoredValue::default(),
            is_stale: StoredValue::default(),
            is_busy: StoredValue::default(),
            body: StoredValue::default(),
            reload: Trigger::new(),
            accept,
            failure,
        };
        Effect::new(move || {
            loader.reload.track();
            loader.address.set_value(address());
            loader.is_stale.set_value(true);
            loader.load();
        });
        loader
    }

    /// Makes one request at a time, so that an old answer cannot overtake a new one.
    fn load(self) {
        let Some(Some(address)) = self.address.try_get_value() else {
            return;
        };
        if self.is_busy.get_value() || !self.is_stale.get_value() {
            return;
        }
        self.is_busy.set_value(true);
        self.is_stale.set_value(false);
        leptos::task::spawn_local(async move {
            let answer = http::call(Method::GET, &address).await;
            if self.address.try_get_value() == Some(Some(address)) {
                self.failure
                    .set(answer.and_then(|body| self.receive(body)).err());
            }
            let next = move || {
                self.is_busy.try_set_value(false);
                self.load();
            };
            set_timeout(next, REST);
        });
    }

    fn receive(self, body: String) -> http::Result<()> {
        if *self.body.read_value() != body {
            self.accept.run(body.clone())?;
            self.body.set_value(body);
        }
        Ok(())
    }

    fn placeholder(self, is_missing: Signal<bool>) -> AnyView {
        let shown = Memo::new(move |_| is_missing.get().then(|| self.failure.get()));
        let view = move |failure: Option<Failure>| match failure {
            None => skeleton(),
            Some(failure) => view! {
                <EmptyState
                    icon=icons::LuTriangleAlert
                    title="This did not load"
                    text=failure.message
                >
                    <Button label="Try again" on_press=move || self.reload.notify() />
                </EmptyState>
            }
            .into_any(),
        };
        (move || shown.get().map(view)).into_any()
    }
}
