//! The run canvas: the diagram lit by a run, beside its logs and variables. It only looks on;
//! answering a question is the one thing done here that reaches the run.

mod bars;
mod entries;
mod inspector;
mod invoked;
mod step_log;
mod timeline;
mod variables;
mod window;

use leptos::html;
use leptos::prelude::*;

pub use window::CanvasWindow;

use crate::client::Run;
use crate::diagram::{Camera, Diagram};
use crate::model::geometry::Point;
use crate::model::states::RunStates;
use crate::ui::{DragHandle, IconButton, icons};
use inspector::Tab;

/// The state of one canvas.
#[derive(Clone, Copy)]
struct Watch {
    run: Run,
    camera: Camera,
    /// The earlier step that the slider is on. Absent for the present.
    until: RwSignal<Option<u32>>,
    /// As they were at `until`.
    states: Memo<RunStates>,
    tab: RwSignal<Tab>,
    is_visible: Signal<bool>,
}

impl Watch {
    fn new(run: Run, camera: Camera, is_visible: Signal<bool>, has_reply: bool) -> Self {
        let until = RwSignal::new(None);
        let states = Memo::new(move |_| run.stored(|view| RunStates::new(view, until.get())));
        let tab = RwSignal::new(if has_reply { Tab::Reply } else { Tab::Step });
        Self {
            run,
            camera,
            until,
            states,
            tab,
            is_visible,
        }
    }
}

/// A run's questions, reply, step log and variables, for a diagram that is drawn elsewhere.
pub fn run_details(run: Run, camera: Camera) -> AnyView {
    inspector::pane(Watch::new(run, camera, Signal::stored(true), true), true)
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
    let watch = Watch::new(run, camera, is_visible, is_page);
    let Watch {
        states, tab, until, ..
    } = watch;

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
        >
            <div
                class="canvas-graph"
                style:flex-basis=move || format!("{}%", graph_share.get() * 100.0)
            >
                <Diagram camera states tools on_select=Callback::new(move |_| tab.set(Tab::Step)) />
                {timeline::slider(watch)}
            </div>
            <DragHandle
                label="Resize graph and log"
                class="canvas-boundary"
                on_move=move_boundary
            />
            {inspector::pane(watch, is_page)}
        </div>
    }
}
