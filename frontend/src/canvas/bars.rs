//! The timeline: each step as a bar on one axis of time, so that parallel ones lie side by side.

use leptos::prelude::*;

use super::state::{CanvasState, Tab};
use crate::browser::now;
use crate::model::format::{count, duration, number, usage};
use crate::model::states::NodeState;
use crate::model::steps::is_outside;
use crate::model::timeline::{Outline, Row};
use crate::ui::{Button, Tone, badge};

const PAGE: usize = 200;

pub(super) fn pane(canvas: CanvasState) -> AnyView {
    let (run, shown) = (canvas.run, RwSignal::new(PAGE));
    let total = Memo::new(move |_| {
        run.stored(|view| view.steps.iter().filter(|step| !is_outside(step)).count())
    });
    let rows = move || {
        canvas.is_visible.get().then_some(())?;
        run.stored(|view| {
            let outline = Outline::of(view);
            let rows = outline.rows(shown.get());
            let start = rows.first()?.step.started_at;
            let end = view.ended_at.unwrap_or_else(now).max(start + 1);
            let draw = |own: Row| row(canvas, outline.label(own.step), own, (start, end));
            Some(rows.into_iter().map(draw).collect_view())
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

fn row(
    canvas: CanvasState,
    label: &str,
    Row {
        step,
        depth,
        heading,
    }: Row,
    (start, end): (i64, i64),
) -> AnyView {
    let passes: String = step
        .passes
        .iter()
        .map(|pass| format!(" #{}", pass + 1))
        .collect();
    let attempts = (step.retries > 0).then(|| count(u64::from(step.retries) + 1, "attempt"));
    let length = step.ended_at.unwrap_or(end) - step.started_at;
    let share = |part: i64| {
        format!(
            "{:.2}%",
            (part as f64 / (end - start) as f64).clamp(0.0, 1.0) * 100.0
        )
    };
    let state = NodeState::from(step);
    let facts = match usage(step.tokens, step.cost) {
        _ if step.ended_at.is_none() => state.label().to_owned(),
        None => duration(length),
        Some(usage) => format!("{usage} · {}", duration(length)),
    };
    let (index, action, is_own) = (step.index, step.action.clone(), step.call.is_none());
    let show = move |_| {
        canvas.until.set(Some(index));
        canvas.select.run(is_own.then(|| action.clone()));
        canvas.tab.set(Tab::about_a_step(canvas.run));
    };
    view! {
        <li style=format!("--depth:{}", depth.min(8))>
            {heading.map(|name| view! { <p class="bar-heading">{name.to_owned()}</p> })}
            <button type="button" on:click=show>
                <span class="bar-label">
                    <span>{format!("{label}{passes}")}</span>
                    {attempts.map(|attempts| badge(Tone::Warning, &attempts))}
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
