//! What clients are shown of a run. Stored events never leave the server: everything goes through
//! these projections, and every value in them through a [`Mask`].

mod log;
mod mask;
mod side_effects;
mod updates;

use baton_api::{Namespace, Report, RunView, Variables};
use baton_engine::{Event, Run, Secrets, Then};
use baton_fx::Value;

use crate::app::App;
use crate::error::ApiResult;
use crate::replay::Stored;
pub(crate) use log::{step_logs, text_log};
pub(crate) use mask::Mask;
pub(crate) use side_effects::refuse_to_repeat;
pub(crate) use updates::updates;

/// What hides the secrets of a run, which is given as it stands after all its events.
pub(crate) fn mask_of(stored: &Stored, run: &Run) -> Mask {
    Mask(Secrets::of(run, &stored.events).redactor())
}

/// Outputs are what the caller ran the workflow for, so no name hides one. Only a secret answer
/// is kept out of them, unless the file declares that output.
pub(crate) fn report(stored: &Stored) -> ApiResult<Report> {
    let run = stored.current()?;
    let mask = mask_of(stored, &run);
    let mut report = Report {
        id: Some(stored.info.id.clone()),
        offline: stored.info.offline,
        ..run.report()
    };
    let outputs = report.outputs.as_object_mut().into_iter().flatten();
    outputs
        .filter(|(name, _)| !run.plan().root().outputs.contains(name))
        .for_each(|(_, output)| run.secret_answers().json(output));
    mask.whole(&mut report.variables);
    report
        .question
        .iter_mut()
        .chain(&mut report.questions)
        .for_each(|question| Mask::default().question(question));
    report
        .error
        .iter_mut()
        .for_each(|error| error.message = mask.text(&error.message));
    Ok(report)
}

pub(crate) fn view(app: &App, stored: &Stored) -> RunView {
    let mut workflows = stored
        .fresh
        .latest_plan()
        .documents()
        .iter()
        .filter(|document| document.program().is_some());
    let graph = workflows
        .next()
        .map(|root| root.graph())
        .unwrap_or_default();
    let mut view = RunView::new(
        stored.info.clone(),
        graph,
        workflows
            .map(|invoked| (invoked.id.clone(), invoked.graph()))
            .collect(),
    );
    stored
        .events
        .iter()
        .flat_map(updates)
        .for_each(|update| view.apply(update));
    view.cursor = stored.events.len() as u64;
    view.drafts = app.feeds.of_run(&stored.info.id).drafts(view.cursor);
    view
}

/// Whether the event is part of the step that it names, and not of the run as a whole.
fn is_of_a_step(event: &Event) -> bool {
    !matches!(
        event.then,
        Then::Pause | Then::End(_) | Then::Abort(_) | Then::Rerun
    )
}

/// The variables as a step left them; for a container, as its first child found them.
pub(crate) fn variables(stored: &Stored, step: Option<u32>) -> ApiResult<Variables> {
    let (mut namespaces, current) = (None, stored.current()?);
    let mask = mask_of(stored, &current);
    if let Some(step) = step {
        let start = stored.start_of(step)?;
        let is_childless = |event: &&Event| {
            event
                .start
                .as_ref()
                .is_none_or(|start| start.parent != Some(step))
        };
        let own = stored.events[start..]
            .iter()
            .take_while(is_childless)
            .zip(start..)
            .filter(|(event, _)| event.step == step && is_of_a_step(event));
        let last = own.last().map_or(start, |(_, place)| place);
        let event = &stored.events[last];
        stored.after(last)?.apply_watched(event, |run| {
            namespaces = run.variables(event.thread).cloned()
        })?;
    } else {
        namespaces = current.variables(0).cloned();
    }
    let is_in_use = |(name, value): &(&baton_fx::Name, &Value)| {
        &***name != "Global" || !matches!(value, Value::Record(record) if record.is_empty())
    };
    let namespace = |(name, value): (&baton_fx::Name, &Value)| Namespace {
        name: name.to_string(),
        value: mask.value(std::slice::from_ref(name), value),
    };
    Ok(Variables {
        namespaces: namespaces
            .unwrap_or_default()
            .iter()
            .filter(is_in_use)
            .map(namespace)
            .collect(),
    })
}
