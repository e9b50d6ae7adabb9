//! A run's variables at any step, and formulas tried on them.

use baton_api::{Namespace, Preview, PreviewFormula, Variables};
use baton_engine::{Event, Run, Start};
use baton_fx::{Dialect, Formula, Name, Record, Value};
use baton_lang::namespace;
use baton_store::RunRecord;

use super::View;
use super::fold::{Fold, Pass};
use super::replay::Replay;
use super::updates::is_of_a_step;
use crate::access::Authorized;
use crate::error::{Error, Result};

/// Whose variables, and when. Each number is a step's.
pub enum VariablesAt {
    Now,
    After(u32),
    Before(u32),
    /// The latest of the workflow that the step invoked.
    Inside(u32),
}

impl View {
    pub async fn variables(
        &self,
        run: &Authorized<RunRecord>,
        at: VariablesAt,
    ) -> Result<Variables> {
        self.all_variables(run.to_inspect()?, at).await
    }

    /// `Workflow.Outputs` as it is now, masked and cut for showing.
    pub async fn outputs(&self, run: &Authorized<RunRecord>) -> Result<serde_json::Value> {
        let mut spaces = self
            .all_variables(run, VariablesAt::Now)
            .await?
            .namespaces
            .into_iter();
        let outputs = spaces.find(|space| space.name == namespace::OUTPUTS);
        Ok(outputs.map_or_else(|| serde_json::json!({}), |space| space.value))
    }

    async fn all_variables(
        &self,
        run: &Authorized<RunRecord>,
        at: VariablesAt,
    ) -> Result<Variables> {
        let replay = Replay::new(self.logs.fresh(run).await?);
        let pass = Pass::new(&self.store, run);
        match at {
            VariablesAt::Now => {
                let finish = |replay: Replay| {
                    let namespaces = replay.run.variables(0).cloned();
                    shown(replay, namespaces)
                };
                pass.fold(replay, finish).await
            }
            VariablesAt::After(step) => {
                let fold = LeftBy {
                    replay,
                    step,
                    has_child: false,
                    namespaces: None,
                };
                pass.fold(fold, |fold| shown(fold.replay, fold.namespaces))
                    .await
            }
            VariablesAt::Before(step) => {
                let finish = |fold: StartOf| {
                    let found = fold.found.as_ref();
                    let namespaces = found.and_then(|(run, event)| run.variables(event.thread));
                    shown(fold.replay, namespaces.cloned())
                };
                pass.fold(StartOf::new(replay, step), finish).await
            }
            VariablesAt::Inside(step) => {
                let fold = InvokedBy {
                    replay,
                    step,
                    thread: None,
                    namespaces: None,
                };
                pass.fold(fold, |fold| shown(fold.replay, fold.namespaces))
                    .await
            }
        }
    }

    /// Works out a formula with the variables that a step started with.
    pub async fn preview(
        &self,
        run: &Authorized<RunRecord>,
        request: &PreviewFormula,
    ) -> Result<Preview> {
        run.to_inspect()?;
        let source = request.formula.trim().trim_start_matches('=');
        let formula = Formula::compile(source, Dialect::Workflow).map_err(|problems| {
            Error::invalid(problems.first().map_or("", |problem| &problem.message))
        })?;
        let fold = StartOf::new(Replay::new(self.logs.fresh(run).await?), request.step);
        let finish = move |mut fold: StartOf| {
            let (run, event) = fold.found.ok_or_else(|| Error::not_found("step"))?;
            let mask = fold.replay.mask();
            let value = run
                .preview(event.thread, &formula, &mask.0, event.at)
                .map_err(|cause| Error::Invalid(mask.text(&cause.to_string())))?;
            let value = mask.value(&[], &value);
            Ok(Preview { value })
        };
        Pass::new(&self.store, run).fold(fold, finish).await
    }
}

fn shown(mut replay: Replay, namespaces: Option<Record>) -> Result<Variables> {
    let (mask, namespaces) = (
        replay.mask(),
        namespaces.ok_or_else(|| Error::not_found("step"))?,
    );
    let is_in_use = |(name, value): &(&Name, &Value)| {
        &***name != "Global" || !matches!(value, Value::Record(record) if record.is_empty())
    };
    let namespace = |(name, value): (&Name, &Value)| Namespace {
        name: name.to_string(),
        value: mask.value(std::slice::from_ref(name), value),
    };
    Ok(Variables {
        namespaces: namespaces.iter().filter(is_in_use).map(namespace).collect(),
    })
}

/// The variables that a step left. For a container, they are as its first child found them.
struct LeftBy {
    replay: Replay,
    step: u32,
    has_child: bool,
    /// Absent until the step has started.
    namespaces: Option<Record>,
}

impl Fold for LeftBy {
    fn add(&mut self, event: &Event) -> Result<()> {
        let start = event.start.as_ref();
        self.has_child |= start.is_some_and(|start| start.parent == Some(self.step));
        let has_started = start.is_some() || self.namespaces.is_some() && is_of_a_step(event);
        if event.step != self.step || self.has_child || !has_started {
            return self.replay.add(event);
        }
        self.replay.add_watched(event, |run| {
            self.namespaces = Some(run.variables(event.thread).cloned().unwrap_or_default())
        })
    }
}

/// The latest variables of the workflow that a step invoked, which outlast its thread.
struct InvokedBy {
    replay: Replay,
    step: u32,
    thread: Option<u32>,
    namespaces: Option<Record>,
}

impl Fold for InvokedBy {
    fn add(&mut self, event: &Event) -> Result<()> {
        let is_at_its_top = |start: &Start| {
            let caller = start.call.as_ref().map(|(caller, _)| *caller);
            caller == Some(self.step) && start.parent == caller
        };
        if event.start.as_ref().is_some_and(is_at_its_top) {
            self.thread = Some(event.thread);
        }
        if self.thread != Some(event.thread) {
            return self.replay.add(event);
        }
        // A table that is held here too could not grow in place.
        self.namespaces = None;
        self.replay.add_watched(event, |run| {
            self.namespaces = run.variables(event.thread).cloned()
        })
    }
}

/// The event that started a step, and the run just before it.
struct StartOf {
    replay: Replay,
    step: u32,
    found: Option<(Run, Event)>,
}

impl StartOf {
    fn new(replay: Replay, step: u32) -> Self {
        Self {
            replay,
            step,
            found: None,
        }
    }
}

impl Fold for StartOf {
    fn add(&mut self, event: &Event) -> Result<()> {
        if event.start.is_some() && event.step == self.step && self.found.is_none() {
            self.found = Some((self.replay.run.clone(), event.clone()));
        }
        self.replay.add(event)
    }
}
