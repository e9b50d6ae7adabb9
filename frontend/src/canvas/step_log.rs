//! The log of the selected step, or of the active one, an iteration at a time.

use baton_api::{Step, StepLog, StepState};
use leptos::prelude::*;

use super::state::CanvasState;
use super::{entries, invoked};
use crate::client;
use crate::model::format::{count, duration, number, usage};
use crate::model::route::{editor_address, query};
use crate::model::states::{NodeState, executions};
use crate::model::steps::{executions_up_to, workflow_of};
use crate::model::timeline::Outline;
use crate::run::rerun_button;
use crate::state::{Remote, Run};
use crate::ui::{
    EmptyState, IconButton, Tone, action_icon, icons, notice, placeholder_while_outdated,
    state_icon, state_words,
};

pub(super) fn pane(canvas: CanvasState) -> AnyView {
    let CanvasState {
        run,
        selected,
        until,
        states,
        ..
    } = canvas;
    let action = Memo::new(move |_| selected.get().or_else(|| states.read().active.clone()));
    // A step of an invoked workflow has no node here, and is reached by going back to it.
    let invoked_step = Memo::new(move |_| {
        let step = until.get().filter(|_| selected.read().is_none())?;
        let step = run.stored(|view| view.steps.get(step as usize).cloned())?;
        step.call.is_some().then_some(step)
    });
    let indexes = Memo::new(move |_| match (invoked_step.get(), action.get()) {
        (Some(step), _) => run.stored(|view| executions_up_to(view, &step)),
        (_, Some(action)) => run.stored(|view| executions(view, &action, until.get())),
        _ => Vec::new(),
    });
    // The step that the user paged to. Unless it is one of this action's, the latest is shown.
    let picked = RwSignal::new(None);
    Effect::new(move || until.with(|_| picked.set(None)));
    let place = Memo::new(move |_| {
        let indexes = indexes.read();
        let picked = picked
            .get()
            .and_then(|index| indexes.binary_search(&index).ok());
        picked.or(indexes.len().checked_sub(1))
    });
    let index = Memo::new(move |_| indexes.read().get(place.get()?).copied());
    let step =
        Memo::new(move |_| run.stored(|view| view.steps.get(index.get()? as usize).cloned()));

    let heading = Memo::new(move |_| {
        if let Some(step) = invoked_step.get() {
            return run.stored(|view| {
                let node = Outline::of(view).node(&step)?;
                Some((node.category, node.kind.clone(), node.label.clone()))
            });
        }
        let states = states.read();
        states
            .node(&action.get()?)
            .map(|node| (node.category, node.kind.clone(), node.label.clone()))
    });
    let head = move || {
        let (category, kind, label) = heading.get()?;
        Some(view! {
            {action_icon(category, &kind)}
            <strong>{label}</strong>
            <span class="muted">{kind}</span>
        })
    };
    let can_rerun = Memo::new(move |_| run.status.get().is_finished());
    let total = Memo::new(move |_| indexes.read().len());
    let pick = Callback::new(move |place: usize| {
        let indexes = indexes.read_untracked();
        picked.set(
            indexes
                .get(place)
                .copied()
                .filter(|_| place + 1 < indexes.len()),
        );
        // Paging holds on to the action, which following the run would take away.
        if invoked_step.read_untracked().is_none() {
            canvas.select.run(action.get_untracked());
        }
    });
    let absence = Memo::new(move |_| match action.get() {
        _ if index.get().is_some() => None,
        None => Some((
            "Nothing has run yet",
            "Each step's log appears here as the run reaches it.",
        )),
        Some(id) if states.read().state(&id) == NodeState::Skipped => {
            Some(("Skipped", "The run took another way."))
        }
        Some(_) => Some(("Not reached", "The run has not come to this step.")),
    });

    view! {
        <div class="log-head">
            {head} <Show when=move || { total.get() > 1 }>{pager(place, total, pick)}</Show>
        </div>
        {move || step.get().map(|step| facts(run, step))}
        <div class="step-actions">
            {move || step.get().and_then(|step| editor_link(canvas, &step))}
            {invoked::opener(canvas, index)}
            {move || {
                index
                    .get()
                    .filter(|_| can_rerun.get())
                    .map(|index| rerun_button(run, index))
            }}
        </div>
        {move || {
            absence
                .get()
                .map(|(title, text)| view! { <EmptyState icon=icons::LuCircleDashed title text /> })
        }}
        <div hidden=move || index.get().is_none()>{log(canvas, step)}</div>
    }
    .into_any()
}

/// From a failed step to the field that failed.
fn editor_link(canvas: CanvasState, step: &Step) -> Option<AnyView> {
    let info = canvas.run.info.read_value();
    let error = step
        .error
        .as_deref()
        .filter(|_| step.state == StepState::Failed && !info.workflow.is_empty())?;
    let file = workflow_of(step).unwrap_or(&info.workflow);
    // The editor can show, and so retry, only a run of the file that it has open.
    let is_own = step.call.is_none() && canvas.run.invoked_by.is_none();
    let run = is_own.then_some(info.id.as_str());
    // Without the run, it has only the title to know a step by that has no id of its own.
    let title = canvas.run.stored(|view| {
        let graph = view.subgraphs.get(file).filter(|_| step.call.is_some());
        let mut nodes = graph.unwrap_or(&view.graph).walk();
        Some(nodes.find(|node| node.id == step.action)?.label.clone())
    });
    let failure = [
        ("step", Some(step.action.as_str())),
        ("title", title.as_deref().filter(|_| !is_own)),
        ("error", Some(error)),
        ("run", run),
    ];
    let address = editor_address(file) + &query(&failure);
    Some(
        view! {
            <a class="button small editor-link" class:own-file=is_own href=address>
                "Fix in the editor"
            </a>
        }
        .into_any(),
    )
}

fn pager(place: Memo<Option<usize>>, total: Memo<usize>, pick: Callback<usize>) -> AnyView {
    let place = move || place.get().unwrap_or_default();
    let go_to_typed = move |event| {
        if let Ok(typed) = event_target_value(&event).parse::<usize>() {
            pick.run(typed.saturating_sub(1));
        }
    };
    view! {
        <div class="pager">
            <IconButton
                label="Previous iteration"
                icon=icons::LuChevronLeft
                look="small repeatable"
                disabled=Signal::derive(move || place() == 0)
                on_press=move || pick.run(place().saturating_sub(1))
            />
            <input
                class="field"
                inputmode="numeric"
                aria-label="Iteration"
                prop:value=move || place() + 1
                on:change=go_to_typed
            />
            <span>"of " {move || number(total.get() as u64)}</span>
            <IconButton
                label="Next iteration"
                icon=icons::LuChevronRight
                look="small repeatable"
                disabled=Signal::derive(move || place() + 1 >= total.get())
                on_press=move || pick.run(place() + 1)
            />
        </div>
    }
    .into_any()
}

fn facts(run: Run, step: Step) -> AnyView {
    let state = NodeState::from(&step);
    let mut facts = vec![state_words(state)];
    facts.extend(
        step.ended_at
            .map(|end| duration(end.saturating_sub(step.started_at))),
    );
    facts.extend(usage(step.tokens, step.cost));
    facts.extend((step.retries > 0).then(|| count(u64::from(step.retries) + 1, "attempt")));
    // The pager tells the passes of a plain loop apart.
    if !step.branch.is_empty() {
        facts.extend(Outline::of(&run.view.read_untracked()).place(step.index));
    }
    view! {
        <p class="log-facts">{state_icon(state)} <span>{facts.join(" · ")}</span></p>
        {step.error.map(|error| notice(Tone::Danger, error))}
    }
    .into_any()
}

fn log(
    CanvasState {
        run, is_visible, ..
    }: CanvasState,
    step: Memo<Option<Step>>,
) -> AnyView {
    let log = Remote::<StepLog>::new(move || {
        let step = step.get().filter(|_| is_visible.get())?;
        if step.state == StepState::Running {
            run.cursor.read();
        }
        Some(client::runs::step_log(&run.id(), step.index))
    });
    let draft = Memo::new(move |_| {
        let index = step.read().as_ref()?.index;
        run.view
            .read()
            .drafts
            .iter()
            .find(|draft| draft.step == index)
            .map(|draft| draft.text.clone())
    });
    let error = Memo::new(move |_| step.read().as_ref()?.error.clone());
    view! {
        {placeholder_while_outdated(log)}
        <div class="log">
            {move || log.current().map(|log| entries::list(log.entries, error.get()))}
            {move || draft.get().map(entries::draft)}
            {move || log.current().and_then(|log| entries::changes(log.changes))}
        </div>
    }
    .into_any()
}
