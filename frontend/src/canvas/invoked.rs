//! An invoked workflow's own canvas, opened from the step that invoked it.

use leptos::prelude::*;

use super::state::CanvasState;
use crate::model::invoked::{view_inside, workflow_invoked_by};
use crate::state::Run;
use crate::ui::{Button, Dialog, icons};

pub(super) fn opener(canvas: CanvasState, step: u32) -> AnyView {
    let run = canvas.run;
    let workflow =
        Memo::new(move |_| run.stored(|view| workflow_invoked_by(view, step).map(str::to_owned)));
    let is_open = RwSignal::new(false);
    let dialog = move || {
        is_open.get().then_some(())?;
        let view = RwSignal::new(view_inside(&run.view.read_untracked(), step)?);
        Effect::new(move |_| view_inside(&run.view.read(), step).map(|inside| view.set(inside)));
        let inside = Run {
            answered: run.answered,
            ..untrack(|| Run::of(view))
        };
        Some(view! {
            <Dialog
                title=workflow.get_untracked().unwrap_or_default()
                class="invoked"
                on_close=move || is_open.set(false)
            >
                {(canvas.draw_invoked)(inside)}
            </Dialog>
        })
    };
    view! {
        <Show when=move || workflow.read().is_some()>
            <Button
                label="Open its run"
                icon=icons::LuWorkflow
                look="small"
                on_press=move || is_open.set(true)
            />
            {dialog}
        </Show>
    }
    .into_any()
}
