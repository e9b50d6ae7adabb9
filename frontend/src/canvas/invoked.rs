//! An invoked workflow's own canvas, opened from the step that invoked it.

use leptos::prelude::*;

use super::state::CanvasState;
use crate::model::invoked::{view_inside, workflow_invoked_by};
use crate::model::timeline::Outline;
use crate::state::Run;
use crate::ui::{Button, Dialog, icons};

/// Offered on a step that has invoked a workflow, and on each step of that workflow.
pub(super) fn opener(canvas: CanvasState, step: Memo<Option<u32>>) -> AnyView {
    let caller = Memo::new(move |_| {
        let step = step.get()?;
        canvas
            .run
            .stored(|view| match workflow_invoked_by(view, step) {
                Some(_) => Some(step),
                None => Some(view.steps.get(step as usize)?.call.as_ref()?.0),
            })
    });
    view! {
        <Show when=move || caller.get().is_some()>
            <Button
                label="Open its run"
                icon=icons::LuWorkflow
                look="small"
                on_press=move || canvas.opened.set(caller.get_untracked())
            />
        </Show>
    }
    .into_any()
}

/// It stays with its invocation while the run moves on.
pub(super) fn dialog(canvas: CanvasState) -> AnyView {
    let run = canvas.run;
    let content = move |step: u32| {
        let outer = run.view.read_untracked();
        let view = RwSignal::new(view_inside(&outer, step)?);
        let workflow = view.read_untracked().info.workflow.clone();
        let title = match Outline::of(&outer).place(step) {
            Some(place) => format!("{workflow} ({place})"),
            None => workflow,
        };
        Effect::new(move |_| view_inside(&run.view.read(), step).map(|inside| view.set(inside)));
        let inside = Run {
            answered: run.answered,
            invoked_by: Some(step),
            ..Run::of(view)
        };
        Some(view! {
            <Dialog title class="invoked" on_close=move || canvas.opened.set(None)>
                {(canvas.draw_invoked)(inside)}
            </Dialog>
        })
    };
    view! { <For each=move || canvas.opened.get() key=|step| *step children=content /> }.into_any()
}
