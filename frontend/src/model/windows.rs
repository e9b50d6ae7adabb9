//! Which canvas windows are showing over a chat, and where.

use super::geometry::{Point, Rect, Size, size};

const MOST_VISIBLE: usize = 3;
const SMALLEST: Size = size(380.0, 320.0);
const WIDEST_AT_FIRST: f64 = 860.0;
/// What the sidebar and a readable conversation need beside a window.
const CHAT_WIDTH: f64 = 740.0;
/// What they make do with, beside the smallest window.
const NARROWEST_CHAT: f64 = 620.0;
const MARGIN: f64 = 12.0;
/// A window leaves the title bar of the one before it in sight.
const CASCADE: f64 = 46.0;

#[derive(Debug, Clone, PartialEq, Default)]
pub struct WindowStack {
    /// Every run whose canvas was ever opened. A hidden one keeps its state.
    pub opened: Vec<String>,
    /// The oldest first.
    visible: Vec<String>,
    /// The frontmost last.
    raised: Vec<String>,
}

impl WindowStack {
    pub fn show(&mut self, run: &str) {
        if !self.opened.iter().any(|known| known == run) {
            self.opened.push(run.to_owned());
        }
        if self.slot(run).is_none() {
            self.visible.push(run.to_owned());
        }
        if self.visible.len() > MOST_VISIBLE {
            self.hide(&self.visible[0].clone());
        }
        self.raise(run);
    }

    pub fn hide(&mut self, run: &str) {
        self.visible.retain(|known| known != run);
        self.raised.retain(|known| known != run);
    }

    pub fn raise(&mut self, run: &str) {
        self.raised.retain(|known| known != run);
        self.raised.push(run.to_owned());
    }

    /// The window's place in the cascade, if it is showing.
    pub fn slot(&self, run: &str) -> Option<usize> {
        self.visible.iter().position(|known| known == run)
    }

    /// Higher is nearer the front.
    pub fn level(&self, run: &str) -> usize {
        self.raised
            .iter()
            .position(|known| known == run)
            .unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.visible.is_empty()
    }
}

/// The width that the chat gives up to windows, if the screen is wide enough for both.
pub fn dock_width(screen: Size) -> Option<f64> {
    let width = (screen.width - CHAT_WIDTH).clamp(SMALLEST.width + MARGIN, WIDEST_AT_FIRST);
    (screen.width - width >= NARROWEST_CHAT).then_some(width)
}

/// Where a window stands until somebody moves it.
pub fn docked(screen: Size, slot: usize) -> Rect {
    let width = dock_width(screen).unwrap_or(screen.width - MARGIN);
    let y = MARGIN + CASCADE * slot as f64;
    Rect::new(
        screen.width - width,
        y,
        width - MARGIN,
        screen.height - y - MARGIN,
    )
}

/// Moved so that its title bar can still be reached.
pub fn moved(window: Rect, by: Point, screen: Size) -> Rect {
    let x = (window.x + by.x)
        .min(screen.width - SMALLEST.width / 2.0)
        .max(-window.width / 2.0);
    let y = (window.y + by.y).min(screen.height - CASCADE).max(0.0);
    Rect { x, y, ..window }
}

pub fn resized(window: Rect, by: Point, screen: Size) -> Rect {
    let width = (window.width + by.x)
        .min(screen.width - window.x)
        .max(SMALLEST.width);
    let height = (window.height + by.y)
        .min(screen.height - window.y)
        .max(SMALLEST.height);
    Rect {
        width,
        height,
        ..window
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::geometry::point;

    const SCREEN: Size = size(1440.0, 900.0);

    #[test]
    fn a_fourth_window_hides_the_oldest_and_keeps_it() {
        let mut stack = WindowStack::default();
        for run in ["a", "b", "c", "a", "d"] {
            stack.show(run);
        }
        assert_eq!(
            ["a", "b", "c", "d"].map(|run| stack.slot(run)),
            [None, Some(0), Some(1), Some(2)]
        );
        assert_eq!(stack.opened, ["a", "b", "c", "d"]);
        stack.raise("b");
        assert!(stack.level("b") > stack.level("d"));
    }

    #[test]
    fn docked_windows_stay_in_the_room_left_for_them() {
        let width = dock_width(SCREEN).unwrap();
        let dock = Rect::new(SCREEN.width - width, 0.0, width, SCREEN.height);
        assert!((0..MOST_VISIBLE).all(|slot| dock.contains(docked(SCREEN, slot))));
        assert_eq!(dock_width(size(800.0, 900.0)), None);
    }

    #[test]
    fn a_window_cannot_be_lost_or_crushed() {
        let (window, far) = (docked(SCREEN, 0), point(-5000.0, -5000.0));
        let away = moved(window, far, SCREEN);
        assert!(away.y == 0.0 && away.right() > 100.0);
        let small = resized(window, far, SCREEN);
        assert_eq!(size(small.width, small.height), SMALLEST);
    }
}
