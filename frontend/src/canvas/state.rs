//! What the panes of one canvas share.

use leptos::prelude::*;

use crate::diagram::Camera;
use crate::model::states::RunStates;
use crate::state::Run;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Reply,
    Step,
    Variables,
    Timeline,
}

impl Tab {
    /// The one that tells this reader most about a step.
    pub fn about_a_step(run: Run) -> Self {
        if run.rights().inspect {
            Self::Step
        } else {
            Self::Timeline
        }
    }
}

/// What a run's panes share with the diagram that shows it.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub camera: Camera,
    /// The earlier step that is looked at. Absent for the present.
    pub until: RwSignal<Option<u32>>,
    /// The id that the run knows the selected node by.
    pub selected: Signal<Option<String>>,
    /// Selects the node of the run's step with this id, or none.
    pub select: Callback<Option<String>>,
}

#[derive(Clone, Copy)]
pub(super) struct CanvasState {
    pub run: Run,
    pub camera: Camera,
    pub until: RwSignal<Option<u32>>,
    pub selected: Signal<Option<String>>,
    pub select: Callback<Option<String>>,
    /// As they were at `until`.
    pub states: Memo<RunStates>,
    pub tab: RwSignal<Tab>,
    pub is_visible: Signal<bool>,
    /// The step whose invoked workflow is open over this canvas.
    pub opened: RwSignal<Option<u32>>,
    /// Draws the canvas of that workflow.
    pub draw_invoked: fn(Run) -> AnyView,
}

impl CanvasState {
    pub fn new(
        run: Run,
        Viewpoint {
            camera,
            until,
            selected,
            select,
        }: Viewpoint,
        is_visible: Signal<bool>,
        has_reply: bool,
        draw_invoked: fn(Run) -> AnyView,
    ) -> Self {
        let states = Memo::new(move |_| run.stored(|view| RunStates::new(view, until.get())));
        let tab = RwSignal::new(if has_reply {
            Tab::Reply
        } else {
            Tab::about_a_step(run)
        });
        Self {
            run,
            camera,
            until,
            selected,
            select,
            states,
            tab,
            is_visible,
            opened: RwSignal::new(None),
            draw_invoked,
        }
    }
}
