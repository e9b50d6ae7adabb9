//! What `/metrics` reports. Counts are this server's own, and `baton_runs` is the whole database's.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use baton_engine::{Event, Key, Outcome, Request as Call, Transition};
use baton_store::{Status, Store};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::error::{Error, Result};

/// Their values are never text of a user's, which could be of any length and variety.
type Labels<const N: usize> = [(&'static str, &'static str); N];
type Timings<L> = Family<L, Histogram, fn() -> Histogram>;

pub struct Metrics {
    store: Store,
    registry: Registry,
    pub(crate) runs_started: Counter,
    runs_ended: Family<Labels<1>, Counter>,
    runs: Family<Labels<1>, Gauge>,
    steps: Counter,
    tokens: Family<Labels<1>, Counter>,
    calls: Timings<Labels<2>>,
    commits: Histogram,
    requests: Timings<[(&'static str, String); 2]>,
}

/// From a millisecond to four minutes.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.001, 4.0, 10))
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(crate) fn new(store: Store) -> Self {
        let mut registry = Registry::with_prefix("baton");
        let to = &mut registry;
        Self {
            runs_started: add(to, "runs_started", "Runs accepted", Counter::default()),
            runs_ended: add(to, "runs_ended", "Runs that ended", Family::default()),
            runs: add(to, "runs", "Unfinished runs", Family::default()),
            steps: add(to, "steps", "Steps started", Counter::default()),
            tokens: add(to, "model_tokens", "Tokens of models", Family::default()),
            calls: add(
                to,
                "call_seconds",
                "Model, tool and HTTP calls",
                Timings::new_with_constructor(seconds),
            ),
            commits: add(to, "commit_seconds", "Commits of events", seconds()),
            requests: add(
                to,
                "request_seconds",
                "API requests, until the headers",
                Timings::new_with_constructor(seconds),
            ),
            registry,
            store,
        }
    }

    /// `route` is a pattern, with no id in it.
    pub fn note_request(&self, route: &str, status: &str, took: Duration) {
        let labels = [("route", route.to_owned()), ("status", status.to_owned())];
        self.requests
            .get_or_create(&labels)
            .observe(took.as_secs_f64());
    }

    /// In the OpenMetrics text format.
    pub async fn report(&self) -> Result<String> {
        for status in [Status::Queued, Status::Running, Status::Waiting] {
            let count = self.store.count(status).await?;
            self.runs
                .get_or_create(&[("status", status.as_str())])
                .set(count as i64);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .map_err(Error::internal)?;
        Ok(text)
    }
}

/// Counts what one run does, from its committed events.
pub(crate) struct RunMeter {
    metrics: Arc<Metrics>,
    /// The kind of each open call, and when it began.
    calls: HashMap<Key, (&'static str, i64)>,
}

impl RunMeter {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        let calls = HashMap::new();
        Self { metrics, calls }
    }

    pub fn committed(&mut self, events: &[Event], took: Duration) {
        self.metrics.commits.observe(took.as_secs_f64());
        for event in events {
            if event.start.as_ref().is_some_and(|start| !start.free) {
                self.metrics.steps.inc();
            }
            if let Some((key, outcome)) = event.settled.as_deref() {
                self.settled(*key, outcome, event.at);
            }
            for pending in &event.opened {
                let kind = match pending.request {
                    Call::Model(_) => "model",
                    Call::Tool(_) => "tool",
                    Call::Http(_) => "http",
                    _ => continue,
                };
                self.calls.insert(pending.key, (kind, event.at));
            }
            if let Transition::End(ending) = &event.then {
                let labels = [("status", ending.status().as_str())];
                self.metrics.runs_ended.get_or_create(&labels).inc();
            }
        }
    }

    fn settled(&mut self, key: Key, outcome: &Outcome, at: i64) {
        if let Outcome::Reply(reply) = outcome {
            for (way, count) in [
                ("input", reply.input_tokens),
                ("output", reply.output_tokens),
            ] {
                let counter = self.metrics.tokens.get_or_create(&[("direction", way)]);
                counter.inc_by(count.min(u32::MAX.into()));
            }
        }
        if let Some((kind, since)) = self.calls.remove(&key) {
            let outcome = match outcome {
                Outcome::Failed(_) => "failed",
                Outcome::Elapsed => "timed_out",
                _ => "answered",
            };
            let timings = self
                .metrics
                .calls
                .get_or_create(&[("kind", kind), ("outcome", outcome)]);
            timings.observe((at - since).max(0) as f64 / 1000.0);
        }
    }
}
