//! The slider that takes graph and variables back to an earlier step.

use leptos::prelude::*;

use super::state::CanvasState;
use crate::model::steps::is_outside;
use crate::model::timeline::Outline;
use crate::ui::{Button, icon, icons};

pub(super) fn slider(canvas: CanvasState) -> AnyView {
    let CanvasState {
        run, camera, until, ..
    } = canvas;
    // The index of the step at each of the slider's stops.
    let stops = Memo::new(move |_| {
        run.stored(|view| {
            let own = view.steps.iter().filter(|step| !is_outside(step));
            own.map(|step| step.index).collect::<Vec<_>>()
        })
    });
    let last = Memo::new(move |_| stops.read().len().saturating_sub(1));
    let go_to = move |stop: Option<usize>| {
        let stop = stop.filter(|&stop| stop < last.get_untracked());
        until.set(stop.map(|stop| stops.read_untracked()[stop]));
        canvas.select.run(None);
        camera.is_steered.set(false);
    };
    let caption = Memo::new(move |_| {
        let title = |step| Outline::of(&run.view.read_untracked()).title(step);
        match until.get().and_then(title) {
            Some(title) => format!("At {title}"),
            None if run.status.get().is_finished() => "At the end".to_owned(),
            None => "Live".to_owned(),
        }
    });
    // Both are properties set in one go, since the browser clamps a value to the maximum it knows.
    let input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move |_| {
        let input = input.get()?;
        let end = last.get().max(1);
        input.set_max(&end.to_string());
        let stop = until
            .get()
            .and_then(|step| stops.read().binary_search(&step).ok());
        input.set_value(&stop.unwrap_or(end).to_string());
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
                <span class="timeline-caption" title=caption>{caption}</span>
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
