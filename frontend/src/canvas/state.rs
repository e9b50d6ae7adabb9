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

#[derive(Clone, Copy)]
pub(super) struct CanvasState {
    pub run: Run,
    pub camera: Camera,
    /// The earlier step that the slider is on. Absent for the present.
    pub until: RwSignal<Option<u32>>,
    /// As they were at `until`.
    pub states: Memo<RunStates>,
    pub tab: RwSignal<Tab>,
    pub is_visible: Signal<bool>,
    /// Draws the canvas of an invoked workflow, which opens from inside this one.
    pub draw_invoked: fn(Run) -> AnyView,
}

impl CanvasState {
    pub fn new(
        run: Run,
        camera: Camera,
        is_visible: Signal<bool>,
        has_reply: bool,
        draw_invoked: fn(Run) -> AnyView,
    ) -> Self {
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
            draw_invoked,
        }
    }
}
