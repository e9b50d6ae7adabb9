//! The whole diagram in small, while it does not fit the pane. Pressing it goes there.

use baton_frontend::diagram::Camera;
use baton_frontend::model::geometry::{Rect, point};
use leptos::ev::PointerEvent;
use leptos::prelude::*;
use web_sys::Element;

fn outline(
    Rect {
        x,
        y,
        width,
        height,
    }: Rect,
) -> String {
    format!("M{x} {y}h{width}v{height}h-{width}z")
}

pub(super) fn map(camera: Camera) -> AnyView {
    let size = Memo::new(move |_| camera.layout.read().size);
    let visible = move || camera.viewport.get().visible(camera.pane.get());
    let cards = Memo::new(move |_| {
        camera
            .layout
            .read()
            .nodes
            .iter()
            .map(|node| node.card)
            .collect::<Vec<_>>()
    });
    let drawing = move || cards.get().into_iter().map(outline).collect::<String>();
    let selected = move || {
        Some(outline(
            camera
                .layout
                .read()
                .node(camera.selected.read().as_ref()?)?
                .card,
        ))
    };
    let go = move |event: PointerEvent| {
        if event.buttons() == 1 {
            let target = event_target::<Element>(&event);
            let _ = target.set_pointer_capture(event.pointer_id());
            let (bounds, size, center) = (
                target.get_bounding_client_rect(),
                size.get_untracked(),
                untrack(visible).center(),
            );
            let x = (f64::from(event.client_x()) - bounds.x()) / bounds.width() * size.width;
            let y = (f64::from(event.client_y()) - bounds.y()) / bounds.height() * size.height;
            let scale = camera.viewport.get_untracked().scale;
            camera.pan(point((center.x - x) * scale, (center.y - y) * scale));
        }
    };
    let fits = move || {
        visible()
            .grown(24.0)
            .contains(Rect::new(0.0, 0.0, size.get().width, size.get().height))
    };
    view! {
        <div class="minimap" aria-hidden="true" hidden=fits on:pointerdown=go on:pointermove=go>
            <svg
                viewBox=move || format!("0 0 {} {}", size.get().width, size.get().height)
                preserveAspectRatio="none"
            >
                <path class="cards" d=drawing></path>
                <path class="selected" d=selected></path>
                <path class="visible" d=move || outline(visible())></path>
            </svg>
        </div>
    }
    .into_any()
}
