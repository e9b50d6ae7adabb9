//! The diagram and the inspector, side by side.

use leptos::html;
use leptos::prelude::*;

use super::state::{CanvasState, Tab, Viewpoint};
use super::{inspector, timeline};
use crate::diagram::{Camera, Diagram};
use crate::model::geometry::Point;
use crate::state::Run;
use crate::ui::{DragHandle, IconButton, icons};

/// A run's slider and its inspector, for a diagram that is drawn elsewhere.
pub fn run_details(run: Run, viewpoint: Viewpoint) -> (AnyView, AnyView) {
    let canvas = CanvasState::new(run, viewpoint, Signal::stored(true), true, invoked_canvas);
    (timeline::slider(canvas), inspector::pane(canvas, true))
}

fn invoked_canvas(run: Run) -> AnyView {
    view! { <Canvas run is_visible=true is_page=true /> }.into_any()
}

#[component]
pub fn Canvas(
    run: Run,
    /// A hidden canvas keeps its state, and asks the server for nothing.
    #[prop(into)]
    is_visible: Signal<bool>,
    /// With no chat beside it, the canvas shows the reply too, and stands its panes side by side.
    #[prop(optional)]
    is_page: bool,
) -> impl IntoView {
    let camera = Camera::new(Signal::stored(run.view.read_untracked().graph.clone()));
    let viewpoint = Viewpoint {
        camera,
        until: RwSignal::new(None),
        selected: camera.selected.into(),
        select: Callback::new(move |key| camera.selected.set(key)),
    };
    let canvas = CanvasState::new(run, viewpoint, is_visible, is_page, invoked_canvas);
    let CanvasState {
        states, tab, until, ..
    } = canvas;

    let is_following =
        Memo::new(move |_| !camera.is_steered.get() && camera.selected.read().is_none());
    let active = Memo::new(move |_| states.read().active.clone());
    Effect::new(move |_| {
        camera.pane.track();
        let key = active.get().filter(|_| is_following.get())?;
        // After the camera has fitted itself to a pane that changed.
        queue_microtask(move || _ = (!camera.pane.is_disposed()).then(|| camera.reveal(&key)));
        Some(())
    });
    let toggle_following = move || {
        camera.is_steered.set(is_following.get_untracked());
        camera.selected.set(None);
    };
    let tools = move || {
        view! {
            <IconButton
                label="Follow the active step"
                icon=icons::LuLocateFixed
                pressed=is_following
                on_press=toggle_following
            />
        }
    };

    let element = NodeRef::<html::Div>::new();
    let graph_share = RwSignal::new(0.58);
    let move_boundary = move |by: Point| {
        if let Some(element) = element.get_untracked() {
            // The boundary moves across itself, whichever way the style sheet has turned it.
            let is_upright =
                camera.pane.get_untracked().width < f64::from(element.client_width() - 1);
            let (by, room) = if is_upright {
                (by.x, element.client_width())
            } else {
                (by.y, element.client_height())
            };
            graph_share
                .update(|share| *share = (*share + by / f64::from(room.max(1))).clamp(0.2, 0.85));
        }
    };

    view! {
        <div
            node_ref=element
            class="canvas"
            class:wide=is_page
            class:past=move || until.get().is_some()
            data-run-status=move || run.status.get().as_str()
            data-sleeping=move || run.waits_until.read().is_some()
        >
            <div
                class="canvas-graph"
                style:flex-basis=move || format!("{}%", graph_share.get() * 100.0)
            >
                <Diagram camera states tools on_select=Callback::new(move |_| tab.set(Tab::about_a_step(run))) />
                {timeline::slider(canvas)}
            </div>
            <DragHandle
                label="Resize graph and log"
                class="canvas-boundary"
                on_move=move_boundary
            />
            {inspector::pane(canvas, is_page)}
        </div>
    }
}
