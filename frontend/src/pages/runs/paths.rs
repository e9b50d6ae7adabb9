//! A workflow's diagram, with how many of the listed runs went each way.

use baton_api::{Graph, LaneRole, PathCounts};
use leptos::prelude::*;

use crate::client;
use crate::diagram::{Camera, Diagram};
use crate::model::format::{count, number};
use crate::model::layout::LaneBox;
use crate::model::route::{Route, RunFilter};
use crate::state::{AppState, Remote};
use crate::ui::{Button, Dialog, placeholder};

pub fn dialog(app: AppState, filter: RunFilter, graph: Graph, close: Callback<()>) -> AnyView {
    let camera = Camera::new(Signal::stored(graph));
    let filter = StoredValue::new(filter);
    // Counting reads every run that fits, so it does not follow each change of the list.
    let counts = Remote::<PathCounts>::new(move || Some(client::runs::paths(&filter.read_value())));
    let reached = move |key: &str| {
        let (layout, counts) = (camera.layout.read(), counts.value.read());
        let step = counts.as_ref()?.steps.get(&layout.node(key)?.id);
        Some(step.map_or(0, |step| step.runs))
    };
    let decorate = Callback::new(move |key: String| {
        let mark = move || {
            let runs = reached(&key)?;
            Some(
                view! { <span class="node-mark path-count" class:none=runs == 0>{count(runs, "run")}</span> },
            )
        };
        mark.into_any()
    });
    let lanes = move || {
        let (layout, counts) = (camera.layout.read(), counts.value.read());
        let counts = counts.as_ref()?;
        let mark = |lane: &LaneBox| {
            let is_chosen = matches!(lane.role, LaneRole::Then | LaneRole::Case | LaneRole::Else);
            let step = counts.steps.get(&layout.nodes[lane.container].id);
            let runs = step.and_then(|step| step.lanes.get(&(lane.index as u32)));
            let runs = runs.copied().unwrap_or(0);
            is_chosen.then(|| {
                view! {
                    <div class="lane-count" style=lane.tag.css()>
                        <span class="node-mark path-count" class:none=runs == 0>{number(runs)}</span>
                    </div>
                }
            })
        };
        Some(layout.lanes.iter().filter_map(mark).collect_view())
    };
    let chosen = move || {
        let key = camera.selected.get()?;
        let node = camera.layout.read().node(&key)?.clone();
        let show = move || {
            let step = Some(node.id.clone());
            let filter = RunFilter {
                step,
                ..filter.get_value()
            };
            close.run(());
            app.navigation.go_to(Route::Runs(filter));
        };
        let label = format!("List the {} that reached it", count(reached(&key)?, "run"));
        Some(view! { <Button label look="primary" on_press=show /> })
    };
    let total = move || {
        let runs = count(counts.value.read().as_ref()?.runs, "run");
        Some(format!(
            "Of {runs} in the list. Select a step to list those that reached it."
        ))
    };
    view! {
        <Dialog title="Paths taken" class="paths" on_close=close>
            <Show when=move || counts.failure.read().is_none() fallback=move || placeholder(counts)>
                <Diagram camera decorate>{lanes}</Diagram>
            </Show>
            <div class="dialog-foot">
                <p class="muted" role="status">{move || total().unwrap_or_else(|| "Counting…".to_owned())}</p>
                {chosen}
            </div>
        </Dialog>
    }
    .into_any()
}
