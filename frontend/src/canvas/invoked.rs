//! An invoked workflow's own canvas, opened from the step that invoked it.

use leptos::prelude::*;

use super::Canvas;
use crate::client::Run;
use crate::model::invoked::{view_inside, workflow_invoked_by};
use crate::ui::{Button, Dialog, icons};

pub(super) fn opener(run: Run, step: u32) -> AnyView {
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
                <Canvas run=inside is_visible=true is_page=true />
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
