//! The slider that takes graph and variables back to an earlier step.

use leptos::prelude::*;

use super::state::CanvasState;
use crate::ui::{Button, icon, icons};

pub(super) fn slider(canvas: CanvasState) -> AnyView {
    let CanvasState {
        run,
        camera,
        until,
        states,
        ..
    } = canvas;
    let last = Memo::new(move |_| run.stored(|view| view.steps.len().saturating_sub(1) as u32));
    let go_to = move |step: Option<u32>| {
        until.set(step.filter(|&step| step < last.get_untracked()));
        camera.selected.set(None);
        camera.is_steered.set(false);
    };
    let caption = move || {
        let states = states.read();
        match states.active.as_ref().and_then(|id| states.node(id)) {
            Some(node) if until.get().is_some() => format!("At {}", node.label),
            _ if run.status.get().is_finished() => "At the end".to_owned(),
            _ => "Live".to_owned(),
        }
    };
    // Both are properties set in one go, since the browser clamps a value to the maximum it knows.
    let input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move |_| {
        let input = input.get()?;
        let end = last.get().max(1);
        input.set_max(&end.to_string());
        input.set_value(&until.get().unwrap_or(end).to_string());
        Some(())
    });
    let return_to_latest = move || {
        go_to(None);
        // The button is about to go.
        let _ = input.get_untracked().map(|input| input.focus());
    };
    view! {
        <div class="timeline">
            {icon(icons::LuHistory)}
            <input
                node_ref=input
                type="range"
                aria-label="Go back to a step"
                aria-valuetext=caption
                disabled=move || last.get() == 0
                on:input=move |event| go_to(event_target_value(&event).parse().ok())
            /> <div class="timeline-end">
                <span class="timeline-caption">{caption}</span>
                <Button
                    label="Latest"
                    look="small"
                    disabled=Signal::derive(move || until.get().is_none())
                    on_press=return_to_latest
                />
            </div>
        </div>
    }
    .into_any()
}
