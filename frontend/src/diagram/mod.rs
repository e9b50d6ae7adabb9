//! A workflow, drawn. The run canvas and the editor share it.

mod camera;
mod context;
mod node;
mod pinch;
mod scene;

use leptos::ev::{KeyboardEvent, PointerEvent, WheelEvent};
use leptos::html;
use leptos::prelude::*;

use crate::browser::{arrow_direction, pointer_position, watch_size};
use crate::model::geometry::{Point, point};
use crate::model::states::RunStates;
use crate::ui::{IconButton, PointerDrag, icons};
use context::Scene;
use pinch::Pinch;

pub use camera::Camera;

const ZOOM_STEP: f64 = 1.25;
const KEY_PAN: f64 = 60.0;
/// Pixels to a line, for a wheel that counts in lines.
const WHEEL_LINE: f64 = 16.0;

#[component]
pub fn Diagram(
    camera: Camera,
    /// Lights the diagram up with a run.
    #[prop(optional)]
    states: Option<Memo<RunStates>>,
    /// Told a node's key whenever the user picks it, after `camera.selected` has changed.
    #[prop(optional)]
    on_select: Option<Callback<String>>,
    /// Makes buttons of the triggers.
    #[prop(optional)]
    on_trigger: Option<Callback<()>>,
    /// Gives more content for the card of the node with this key.
    #[prop(optional)]
    decorate: Option<Callback<String, AnyView>>,
    /// Otherwise a finger on a card pans, as one beside it does.
    #[prop(optional)]
    has_movable_cards: bool,
    /// More buttons for the toolbar.
    #[prop(optional, into)]
    tools: ViewFn,
    /// Drawn on top, in the layout's coordinates.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let scene = Scene {
        camera,
        states,
        decorate,
        on_select,
        on_trigger,
    };
    let pane = NodeRef::<html::Div>::new();
    watch_size(pane, camera.pane);

    let zoom_at = move |factor: f64, at: Point| {
        if let Some(pane) = pane.get_untracked() {
            let bounds = pane.get_bounding_client_rect();
            camera.zoom_at(factor, point(at.x - bounds.x(), at.y - bounds.y()));
        }
    };
    let (drag, pinch) = (PointerDrag::default(), Pinch::default());
    let on_pointer_down = move |event: PointerEvent| match pinch.press(&event) {
        true => drag.release(),
        false if !has_movable_cards && event.pointer_type() == "touch" => drag.hold(&event),
        false => drag.press(&event),
    };
    let on_pointer_move = move |event: PointerEvent| {
        if let Some(gesture) = pinch.movement(&event) {
            camera.pan(gesture.moved);
            zoom_at(gesture.factor, gesture.center);
        } else if let Some(by) = drag.movement(&event) {
            camera.pan(by);
        }
    };
    let on_wheel = move |event: WheelEvent| {
        event.prevent_default();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL {
            1.0
        } else {
            WHEEL_LINE
        };
        let by = point(-event.delta_x() * unit, -event.delta_y() * unit);
        // A pinch on a touchpad arrives as a wheel with Ctrl held.
        if event.ctrl_key() || event.meta_key() {
            zoom_at(
                1.0 + by.y.clamp(-20.0, 20.0) / 100.0,
                pointer_position(&event),
            );
        } else {
            camera.pan(by);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if event.default_prevented() || event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match (event.key().as_str(), arrow_direction(&event)) {
            ("+" | "=", _) => camera.zoom(ZOOM_STEP),
            ("-", _) => camera.zoom(1.0 / ZOOM_STEP),
            ("0", _) => camera.fit(),
            (_, Some(to)) => camera.pan(point(-to.x * KEY_PAN, -to.y * KEY_PAN)),
            _ => return,
        }
        event.prevent_default();
    };

    view! {
        <div
            class="diagram"
            role="group"
            aria-label="Diagram"
            tabindex="-1"
            on:pointerdown=on_pointer_down
            on:pointerup=move |event| pinch.release(&event)
            on:pointercancel=move |event| pinch.release(&event)
            on:pointermove=on_pointer_move
            on:lostpointercapture=move |_| drag.release()
            on:wheel=on_wheel
            on:keydown=on_key
        >
            <div node_ref=pane class="diagram-pane">
                <div
                    class="diagram-scene"
                    class:gliding=camera.is_gliding
                    class:distant=move || camera.viewport.read().is_distant()
                    style:transform=move || camera.viewport.get().css()
                >
                    {scene.view()}
                    {children.map(|children| children())}
                </div>
            </div>
            <div class="diagram-tools">
                <IconButton
                    label="Zoom in"
                    icon=icons::LuPlus
                    look="repeatable"
                    on_press=move || camera.zoom(ZOOM_STEP)
                />
                <IconButton
                    label="Zoom out"
                    icon=icons::LuMinus
                    look="repeatable"
                    on_press=move || camera.zoom(1.0 / ZOOM_STEP)
                />
                <IconButton label="Fit to view" icon=icons::LuScan on_press=move || camera.fit() />
                {tools.run()}
            </div>
        </div>
    }
}
