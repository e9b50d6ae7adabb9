//! What `/metrics` reports. Counts are this server's own, and `baton_runs` is the whole database's.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use baton_api::{Cost, Usage};
use baton_engine::{Event, Key, Outcome, Request as Call, Transition};
use baton_store::{RunRecord, Status, Store};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::error::{Error, Result};

/// The only text of a user's among their values is a file's id, of which there are only so many.
type Labels<const N: usize> = [(&'static str, Cow<'static, str>); N];
type Timings<L> = Family<L, Histogram, fn() -> Histogram>;

pub struct Metrics {
    store: Store,
    registry: Registry,
    runs_started: Family<Labels<1>, Counter>,
    runs_ended: Family<Labels<2>, Counter>,
    runs: Family<Labels<1>, Gauge>,
    steps: Family<Labels<1>, Counter>,
    tokens: Family<Labels<2>, Counter>,
    cost: Family<Labels<1>, Counter<f64, AtomicU64>>,
    calls: Timings<Labels<3>>,
    commits: Histogram,
    requests: Timings<[(&'static str, String); 2]>,
}

/// From a millisecond to four minutes.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.001, 4.0, 10))
}

/// A test run may be filed under any text.
fn label_of(run: &RunRecord) -> (&'static str, Cow<'static, str>) {
    match run.test {
        true => ("workflow", "(test)".into()),
        false => ("workflow", run.workflow.clone().into()),
    }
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
            runs_started: add(to, "runs_started", "Runs accepted", Family::default()),
            runs_ended: add(to, "runs_ended", "Runs that ended", Family::default()),
            runs: add(to, "runs", "Unfinished runs", Family::default()),
            steps: add(to, "steps", "Steps started", Family::default()),
            tokens: add(to, "model_tokens", "Tokens of models", Family::default()),
            cost: add(
                to,
                "model_cost",
                "Cost of the calls that had a price",
                Family::default(),
            ),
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

    pub(crate) fn note_start(&self, run: &RunRecord) {
        self.runs_started.get_or_create(&[label_of(run)]).inc();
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
                .get_or_create(&[("status", status.as_str().into())])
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
    workflow: (&'static str, Cow<'static, str>),
    steps: Counter,
    /// The kind of each open call, and when it began.
    calls: HashMap<Key, (&'static str, i64)>,
}

impl RunMeter {
    pub fn new(metrics: Arc<Metrics>, run: &RunRecord) -> Self {
        let (workflow, calls) = (label_of(run), HashMap::new());
        let steps = metrics
            .steps
            .get_or_create(std::array::from_ref(&workflow))
            .clone();
        Self {
            metrics,
            workflow,
            steps,
            calls,
        }
    }

    pub fn committed(&mut self, events: &[Event], took: Duration) {
        self.metrics.commits.observe(took.as_secs_f64());
        for event in events {
            if event.start.as_ref().is_some_and(|start| !start.free) {
                self.steps.inc();
            }
            event
                .usage()
                .into_iter()
                .for_each(|usage| self.spent(usage));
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
                let labels = [
                    ("status", ending.status().as_str().into()),
                    self.workflow.clone(),
                ];
                self.metrics.runs_ended.get_or_create(&labels).inc();
            }
        }
    }

    fn spent(&self, usage: Usage) {
        for (way, count) in [
            ("input", usage.input_tokens),
            ("output", usage.output_tokens),
        ] {
            let labels = [("direction", way.into()), self.workflow.clone()];
            self.metrics.tokens.get_or_create(&labels).inc_by(count);
        }
        if let Some(Cost(billionths)) = usage.cost {
            let counter = self
                .metrics
                .cost
                .get_or_create(std::array::from_ref(&self.workflow));
            counter.inc_by(billionths as f64 / 1e9);
        }
    }

    fn settled(&mut self, key: Key, outcome: &Outcome, at: i64) {
        if let Some((kind, since)) = self.calls.remove(&key) {
            let outcome = match outcome {
                Outcome::Failed(_) => "failed",
                Outcome::Elapsed => "timed_out",
                _ => "answered",
            };
            let timings = self.metrics.calls.get_or_create(&[
                ("kind", kind.into()),
                ("outcome", outcome.into()),
                self.workflow.clone(),
            ]);
            timings.observe((at - since).max(0) as f64 / 1000.0);
        }
    }
}
