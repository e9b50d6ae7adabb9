//! The timeline: each step as a bar on one axis of time, so that parallel ones lie side by side.

use baton_api::{RunView, Step};
use leptos::prelude::*;

use super::state::{CanvasState, Tab};
use crate::browser::now;
use crate::model::format::{count, duration, number};
use crate::model::states::NodeState;
use crate::ui::Button;

const PAGE: usize = 200;

pub(super) fn pane(canvas: CanvasState) -> AnyView {
    let (run, shown) = (canvas.run, RwSignal::new(PAGE));
    let total = Memo::new(move |_| run.stored(|view| view.steps.len()));
    let rows = move || {
        canvas.is_visible.get().then_some(())?;
        run.stored(|view| {
            let start = view.steps.first()?.started_at;
            let end = view.ended_at.unwrap_or_else(now).max(start + 1);
            Some(
                view.steps
                    .iter()
                    .take(shown.get())
                    .map(|step| row(canvas, view, step, (start, end)))
                    .collect_view(),
            )
        })
    };
    view! {
        <ol class="bars" aria-label="Timeline">
            {rows}
        </ol>
        <Show when=move || { total.get() > shown.get() }>
            <p class="muted">
                {move || {
                    format!(
                        "The first {} of {} steps.",
                        number(shown.get() as u64),
                        number(total.get() as u64),
                    )
                }}
            </p>
            <Button label="Show more" look="small" on_press=move || *shown.write() += PAGE />
        </Show>
    }
    .into_any()
}

fn row(canvas: CanvasState, view: &RunView, step: &Step, (start, end): (i64, i64)) -> AnyView {
    let graph = step
        .call
        .as_ref()
        .map_or(Some(&view.graph), |(_, workflow)| {
            view.subgraphs.get(workflow)
        });
    let node = graph.and_then(|graph| graph.walk().find(|node| node.id == step.action));
    let passes: String = step
        .passes
        .iter()
        .map(|pass| format!(" #{}", pass + 1))
        .collect();
    let depth = std::iter::successors(step.parent, |parent| {
        view.steps.get(*parent as usize)?.parent
    })
    .take(8)
    .count();
    let length = step.ended_at.unwrap_or(end) - step.started_at;
    let share = |part: i64| {
        format!(
            "{:.2}%",
            (part as f64 / (end - start) as f64).clamp(0.0, 1.0) * 100.0
        )
    };
    let state = NodeState::from(step.state);
    let facts = match step.tokens {
        _ if step.ended_at.is_none() => state.label().to_owned(),
        0 => duration(length),
        tokens => format!("{} · {}", count(tokens, "token"), duration(length)),
    };
    let (index, action, is_own) = (step.index, step.action.clone(), step.call.is_none());
    let show = move |_| {
        canvas.until.set(Some(index));
        canvas.camera.selected.set(is_own.then(|| action.clone()));
        canvas.tab.set(Tab::Step);
    };
    view! {
        <li>
            <button type="button" on:click=show>
                <span class="bar-label" style:padding-left=format!("{}px", depth * 10)>
                    {node.map_or(&step.action, |node| &node.label).clone()}
                    {passes}
                </span>
                <span class="bar-track">
                    <span
                        class=format!("bar {}", state.as_str())
                        style:left=share(step.started_at - start)
                        style:width=share(length)
                    ></span>
                </span>
                <span class="muted">{facts}</span>
            </button>
        </li>
    }
    .into_any()
}
