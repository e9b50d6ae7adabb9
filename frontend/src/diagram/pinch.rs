//! Zooming with two fingers.

use leptos::ev::PointerEvent;
use leptos::prelude::*;

use crate::browser::pointer_position;
use crate::model::geometry::{Point, point};

/// What two fingers did since the last event, in the window's coordinates.
pub(super) struct Gesture {
    pub factor: f64,
    pub center: Point,
    pub moved: Point,
}

/// The fingers that are down, by pointer id. Feed it the pointer events of one element.
#[derive(Clone, Copy, Default)]
pub(super) struct Pinch(StoredValue<Vec<(i32, Point)>>);

impl Pinch {
    /// Tells whether this makes two fingers or more.
    pub fn press(self, event: &PointerEvent) -> bool {
        let mut fingers = self.0.write_value();
        // A finger on a card that is no longer drawn lifts without a word.
        if event.is_primary() {
            fingers.clear();
        }
        fingers.push((event.pointer_id(), pointer_position(event)));
        fingers.len() > 1
    }

    pub fn movement(self, event: &PointerEvent) -> Option<Gesture> {
        let mut fingers = self.0.try_write_value()?;
        let own = fingers
            .iter()
            .position(|(id, _)| *id == event.pointer_id())?;
        let (now, before) = (pointer_position(event), fingers[own].1);
        fingers[own].1 = now;
        let (_, other) = *fingers.get(1usize.checked_sub(own)?)?;
        let spread = |at: Point| (at.x - other.x).hypot(at.y - other.y).max(1.0);
        Some(Gesture {
            factor: spread(now) / spread(before),
            center: point((now.x + other.x) / 2.0, (now.y + other.y) / 2.0),
            moved: point((now.x - before.x) / 2.0, (now.y - before.y) / 2.0),
        })
    }

    pub fn release(self, event: &PointerEvent) {
        self.0
            .try_update_value(|fingers| fingers.retain(|(id, _)| *id != event.pointer_id()));
    }
}
