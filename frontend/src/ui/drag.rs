//! Dragging, by pointer and by keyboard.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use web_sys::Element;

use crate::browser::{arrow_direction, pointer_position};
use crate::model::geometry::{Point, point};

const KEY_STEP: f64 = 24.0;

/// Follows a pointer from press to release. Feed it the pointer events of one element.
#[derive(Clone, Copy, Default)]
pub struct PointerDrag {
    last: StoredValue<Option<Point>>,
}

impl PointerDrag {
    /// A press on a control inside the element is left to that control.
    pub fn press(self, event: &PointerEvent) {
        let target = event_target::<Element>(event);
        let is_control = target
            .closest("button:not(.handle), a")
            .is_ok_and(|found| found.is_some());
        if event.button() == 0 && !is_control {
            let _ = target.set_pointer_capture(event.pointer_id());
            self.hold(event);
        }
    }

    /// Starts a drag whatever was pressed. It is for a finger, which makes no click once it moves.
    pub fn hold(self, event: &PointerEvent) {
        self.last.set_value(Some(pointer_position(event)));
    }

    /// How far the pointer has moved since the last call, during a drag.
    pub fn movement(self, event: &PointerEvent) -> Option<Point> {
        let (last, now) = (self.last.try_get_value()??, pointer_position(event));
        self.last.set_value(Some(now));
        (now != last).then(|| point(now.x - last.x, now.y - last.y))
    }

    pub fn release(self) {
        self.last.try_set_value(None);
    }
}

/// Something to grab, which the arrow keys move too.
#[component]
pub fn DragHandle(
    label: &'static str,
    class: &'static str,
    #[prop(into)] on_move: Callback<(Point,)>,
) -> impl IntoView {
    let drag = PointerDrag::default();
    let on_key = move |event: KeyboardEvent| {
        if let Some(Point { x, y }) = arrow_direction(&event) {
            event.prevent_default();
            on_move.run((point(x * KEY_STEP, y * KEY_STEP),));
        }
    };
    view! {
        <button
            type="button"
            class=format!("handle {class}")
            aria-label=label
            aria-description="Drag, or use the arrow keys"
            on:pointerdown=move |event| drag.press(&event)
            on:pointermove=move |event| _ = drag.movement(&event).map(|by| on_move.run((by,)))
            on:lostpointercapture=move |_| drag.release()
            on:keydown=on_key
        ></button>
    }
}
