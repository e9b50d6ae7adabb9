//! A run's variables at any step, and formulas tried on them.

use baton_api::{Namespace, Preview, PreviewFormula, Variables};
use baton_engine::{Event, Run};
use baton_fx::{Dialect, Formula, Name, Record, Value};
use baton_store::RunRecord;

use super::View;
use super::fold::{Fold, Pass};
use super::mask::Mask;
use super::replay::Replay;
use super::updates::is_of_a_step;
use crate::access::Authorized;
use crate::error::{Error, Result};

impl View {
    /// As a step left them, or as they are now.
    pub async fn variables(
        &self,
        run: &Authorized<RunRecord>,
        step: Option<u32>,
    ) -> Result<Variables> {
        let replay = Replay::new(self.logs.fresh(run).await?);
        let pass = Pass::new(&self.store, run);
        let Some(step) = step else {
            let finish =
                |mut replay: Replay| Ok(shown(&replay.mask(), replay.run.variables(0).cloned()));
            return pass.fold(replay, finish).await;
        };
        let fold = LeftBy {
            replay,
            step,
            has_child: false,
            namespaces: None,
        };
        let finish = |mut fold: LeftBy| {
            let namespaces = fold.namespaces.ok_or_else(|| Error::not_found("step"))?;
            Ok(shown(&fold.replay.mask(), namespaces))
        };
        pass.fold(fold, finish).await
    }

    /// Works out a formula with the variables that a step started with.
    pub async fn preview(
        &self,
        run: &Authorized<RunRecord>,
        request: &PreviewFormula,
    ) -> Result<Preview> {
        let source = request.formula.trim().trim_start_matches('=');
        let formula = Formula::compile(source, Dialect::Workflow).map_err(|problems| {
            Error::invalid(problems.first().map_or("", |problem| &problem.message))
        })?;
        let fold = StartOf {
            replay: Replay::new(self.logs.fresh(run).await?),
            step: request.step,
            found: None,
        };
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

fn shown(mask: &Mask, namespaces: Option<Record>) -> Variables {
    let is_in_use = |(name, value): &(&Name, &Value)| {
        &***name != "Global" || !matches!(value, Value::Record(record) if record.is_empty())
    };
    let namespace = |(name, value): (&Name, &Value)| Namespace {
        name: name.to_string(),
        value: mask.value(std::slice::from_ref(name), value),
    };
    let namespaces = namespaces.unwrap_or_default();
    Variables {
        namespaces: namespaces.iter().filter(is_in_use).map(namespace).collect(),
    }
}

/// The variables that a step left. For a container, they are as its first child found them.
struct LeftBy {
    replay: Replay,
    step: u32,
    has_child: bool,
    /// Absent until the step has started.
    namespaces: Option<Option<Record>>,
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
            self.namespaces = Some(run.variables(event.thread).cloned())
        })
    }
}

/// The event that started a step, and the run just before it.
struct StartOf {
    replay: Replay,
    step: u32,
    found: Option<(Run, Event)>,
}

impl Fold for StartOf {
    fn add(&mut self, event: &Event) -> Result<()> {
        if event.start.is_some() && event.step == self.step && self.found.is_none() {
            self.found = Some((self.replay.run.clone(), event.clone()));
        }
        self.replay.add(event)
    }
}
