//! A value on the server, kept fresh.

use std::time::Duration;

use leptos::prelude::*;
use serde::de::DeserializeOwned;

use crate::client::{self, Call, Failure, Request};

/// The least time between two requests for one value, however fast a run goes.
const REST: Duration = Duration::from_millis(120);

/// How long the answer to an earlier request may stand in for the next, so that panes do not flicker.
const GRACE: Duration = Duration::from_millis(250);

/// Whether a value answers the request that is asked now.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Current,
    /// It answers another, and the right one is expected at any moment.
    Replacing,
    /// There is none, or the right one is late or has failed.
    Outdated,
}

pub struct Remote<T> {
    /// The latest value that arrived. It stays while a newer one is on its way.
    pub value: RwSignal<Option<T>>,
    pub failure: RwSignal<Option<Failure>>,
    pub loader: Loader,
}

impl<T> Copy for Remote<T> {}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: DeserializeOwned + Send + Sync + 'static> Remote<T> {
    /// Loads again whenever a signal that `request` reads changes. Without a request, it waits.
    pub fn new(request: impl Fn() -> Option<Request<T>> + 'static) -> Self {
        let (value, failure) = (RwSignal::new(None), RwSignal::new(None));
        let accept = Callback::new(move |json: String| {
            client::parse(&json).map(|fresh| value.set(Some(fresh)))
        });
        Self {
            value,
            failure,
            loader: Loader::new(Box::new(move || Some(request()?.call)), accept, failure),
        }
    }

    pub fn reload(self) {
        self.loader.reload();
    }

    /// The value, if it answers the request that is asked now.
    pub fn current(self) -> Option<T>
    where
        T: Clone,
    {
        (self.loader.freshness.get() == Freshness::Current).then(|| self.value.get())?
    }

    pub fn is_outdated(self) -> bool {
        self.loader.freshness.get() == Freshness::Outdated
    }

    pub fn is_not_found(self) -> bool {
        self.failure
            .read()
            .as_ref()
            .is_some_and(Failure::is_not_found)
    }
}

/// The part of a [`Remote`] that is the same for every type, and so is compiled once.
#[derive(Clone, Copy)]
pub struct Loader {
    pub has_value: RwSignal<bool>,
    pub failure: RwSignal<Option<Failure>>,
    pub freshness: RwSignal<Freshness>,
    call: StoredValue<Option<Call>>,
    /// The call that the value answers.
    answered: StoredValue<Option<Call>>,
    is_stale: StoredValue<bool>,
    is_busy: StoredValue<bool>,
    /// The last body that was accepted. The same one again changes nothing on the screen.
    body: StoredValue<String>,
    reload: Trigger,
    accept: Callback<String, client::Result<()>>,
}

impl Loader {
    fn new(
        call: Box<dyn Fn() -> Option<Call>>,
        accept: Callback<String, client::Result<()>>,
        failure: RwSignal<Option<Failure>>,
    ) -> Self {
        let loader = Self {
            has_value: RwSignal::new(false),
            freshness: RwSignal::new(Freshness::Outdated),
            call: StoredValue::default(),
            answered: StoredValue::default(),
            is_stale: StoredValue::default(),
            is_busy: StoredValue::default(),
            body: StoredValue::default(),
            reload: Trigger::new(),
            accept,
            failure,
        };
        Effect::new(move || {
            loader.reload.track();
            loader.ask(call());
            loader.is_stale.set_value(true);
            loader.load();
        });
        loader
    }

    pub fn reload(self) {
        self.reload.notify();
    }

    fn ask(self, call: Option<Call>) {
        let is_another = call.is_some() && call != *self.call.read_value();
        if is_another && call == *self.answered.read_value() {
            self.mark(Freshness::Current);
        } else if is_another {
            self.failure.set(None);
            if self.freshness.get_untracked() == Freshness::Current {
                self.mark(Freshness::Replacing);
                let shown = self.answered.get_value();
                let expire = move || {
                    let is_late = self.freshness.try_get_untracked() == Some(Freshness::Replacing);
                    if is_late && shown == *self.answered.read_value() {
                        self.mark(Freshness::Outdated);
                    }
                };
                set_timeout(expire, GRACE);
            }
        }
        self.call.set_value(call);
    }

    fn mark(self, freshness: Freshness) {
        if self.freshness.get_untracked() != freshness {
            self.freshness.set(freshness);
        }
    }

    /// Makes one request at a time, so that an old answer cannot overtake a new one.
    fn load(self) {
        let Some(Some(call)) = self.call.try_get_value() else {
            return;
        };
        if self.is_busy.get_value() || !self.is_stale.get_value() {
            return;
        }
        self.is_busy.set_value(true);
        self.is_stale.set_value(false);
        leptos::task::spawn_local(async move {
            let answer = call.send().await;
            if self.call.try_get_value().flatten().as_ref() == Some(&call) {
                let failure = answer.and_then(|body| self.receive(body)).err();
                self.mark(match failure {
                    None => Freshness::Current,
                    Some(_) => Freshness::Outdated,
                });
                self.answered.set_value(failure.is_none().then_some(call));
                self.failure.set(failure);
            }
            let next = move || {
                self.is_busy.try_set_value(false);
                self.load();
            };
            set_timeout(next, REST);
        });
    }

    fn receive(self, body: String) -> client::Result<()> {
        if *self.body.read_value() != body {
            self.accept.run(body.clone())?;
            self.body.set_value(body);
            self.has_value.set(true);
        }
        Ok(())
    }
}
