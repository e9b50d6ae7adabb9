//! A run's variables at any step, and formulas tried on them.

use baton_api::{Namespace, Preview, PreviewFormula, Variables};
use baton_engine::Event;
use baton_fx::{Dialect, Formula, Name, Record, Value};
use baton_store::RunRecord;

use super::View;
use super::mask::mask_of;
use super::updates::is_of_a_step;
use crate::access::Authorized;
use crate::error::{Error, Result};
use crate::run_log::RunLog;

impl View {
    /// As a step left them, or as they are now.
    pub async fn variables(
        &self,
        run: &Authorized<RunRecord>,
        step: Option<u32>,
    ) -> Result<Variables> {
        let log = self.logs.load(run).await?;
        let current = log.current()?;
        let mask = mask_of(&log, &current);
        let namespaces = match step {
            Some(step) => left_by(&log, step)?,
            None => current.variables(0).cloned(),
        };
        let is_in_use = |(name, value): &(&Name, &Value)| {
            &***name != "Global" || !matches!(value, Value::Record(record) if record.is_empty())
        };
        let namespace = |(name, value): (&Name, &Value)| Namespace {
            name: name.to_string(),
            value: mask.value(std::slice::from_ref(name), value),
        };
        let namespaces = namespaces.unwrap_or_default();
        Ok(Variables {
            namespaces: namespaces.iter().filter(is_in_use).map(namespace).collect(),
        })
    }

    /// Works out a formula with the variables that a step started with.
    pub async fn preview(
        &self,
        run: &Authorized<RunRecord>,
        request: &PreviewFormula,
    ) -> Result<Preview> {
        let log = self.logs.load(run).await?;
        let place = log.start_of(request.step)?;
        let source = request.formula.trim().trim_start_matches('=');
        let formula = Formula::compile(source, Dialect::Workflow).map_err(|problems| {
            Error::invalid(problems.first().map_or("", |problem| &problem.message))
        })?;
        let (event, mask) = (&log.events[place], mask_of(&log, &log.current()?));
        let value = log
            .after(place)?
            .preview(event.thread, &formula, &mask.0, event.at)
            .map_err(|cause| Error::Invalid(mask.text(&cause.to_string())))?;
        let value = mask.value(&[], &value);
        Ok(Preview { value })
    }
}

/// For a container, they are as its first child found them.
fn left_by(log: &RunLog, step: u32) -> Result<Option<Record>> {
    let start = log.start_of(step)?;
    let is_childless =
        |event: &&Event| (event.start.as_ref()).is_none_or(|start| start.parent != Some(step));
    let own = log.events[start..]
        .iter()
        .take_while(is_childless)
        .zip(start..)
        .filter(|(event, _)| event.step == step && is_of_a_step(event));
    let last = own.last().map_or(start, |(_, place)| place);
    let (event, mut namespaces) = (&log.events[last], None);
    log.after(last)?.apply_watched(event, |run| {
        namespaces = run.variables(event.thread).cloned();
    })?;
    Ok(namespaces)
}
