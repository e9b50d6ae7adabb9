//! The arithmetic of panning and zooming.

use super::geometry::{Point, Rect, Size, point};

const MIN_SCALE: f64 = 0.1;
const MAX_SCALE: f64 = 2.0;
/// Below this, labels are a strain to read. Only a diagram too wide for its pane opens smaller.
const READABLE_SCALE: f64 = 0.875;
const LEGIBLE_SCALE: f64 = 0.7;
/// How much of the content has to stay in sight.
const KEPT_IN_SIGHT: f64 = 60.0;

/// A point `p` of the content appears at `p * scale + offset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    pub offset: Point,
    pub scale: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            offset: Point::default(),
            scale: 1.0,
        }
    }
}

impl Viewport {
    /// As much of the content as the smallest scale allows.
    pub fn fit(content: Size, pane: Size) -> Self {
        Self::fit_down_to(MIN_SCALE, content, pane)
    }

    /// All of the content if it stays readable, and otherwise its beginning.
    pub fn opening(content: Size, pane: Size) -> Self {
        let smallest = (pane.width / content.width).clamp(LEGIBLE_SCALE, READABLE_SCALE);
        Self::fit_down_to(smallest, content, pane)
    }

    fn fit_down_to(smallest: f64, content: Size, pane: Size) -> Self {
        let scale = (pane.width / content.width)
            .min(pane.height / content.height)
            .min(1.0)
            .max(smallest);
        let x = (pane.width - content.width * scale) / 2.0;
        let y = (pane.height - content.height * scale) / 2.0;
        Self {
            offset: point(x.round(), y.max(0.0).round()),
            scale,
        }
    }

    pub fn panned(self, by: Point) -> Self {
        Self {
            offset: point(self.offset.x + by.x, self.offset.y + by.y),
            ..self
        }
    }

    /// What is under `pivot`, a point of the pane, stays there.
    pub fn zoomed(self, factor: f64, pivot: Point) -> Self {
        let scale = (self.scale * factor).clamp(MIN_SCALE, MAX_SCALE);
        let fixed = self.to_content(pivot);
        Self {
            offset: point(pivot.x - fixed.x * scale, pivot.y - fixed.y * scale),
            scale,
        }
    }

    /// Pulled back, if the content has all but left the pane.
    pub fn tethered(self, content: Size, pane: Size) -> Self {
        let limit = |offset: f64, content: f64, pane: f64| {
            offset
                .min(pane - KEPT_IN_SIGHT)
                .max(KEPT_IN_SIGHT - content * self.scale)
        };
        let x = limit(self.offset.x, content.width, pane.width);
        Self {
            offset: point(x, limit(self.offset.y, content.height, pane.height)),
            ..self
        }
    }

    /// Moves only along an axis on which `target` is out of sight: to centre it, as far as that
    /// leaves no empty space past the edge of the content.
    pub fn revealing(self, target: Rect, content: Size, pane: Size) -> Self {
        let axis = |offset: f64, start: f64, length: f64, content: f64, pane: f64| {
            let (start, length) = (start * self.scale, length * self.scale);
            if start + offset >= 0.0 && start + length + offset <= pane {
                return offset;
            }
            let slack = pane - content * self.scale;
            let centred = (pane - length) / 2.0 - start;
            if slack > 0.0 {
                slack / 2.0
            } else {
                centred.max(slack).min(0.0)
            }
            .round()
        };
        let x = axis(
            self.offset.x,
            target.x,
            target.width,
            content.width,
            pane.width,
        );
        let y = axis(
            self.offset.y,
            target.y,
            target.height,
            content.height,
            pane.height,
        );
        Self {
            offset: point(x, y),
            ..self
        }
    }

    pub fn to_content(self, at: Point) -> Point {
        point(
            (at.x - self.offset.x) / self.scale,
            (at.y - self.offset.y) / self.scale,
        )
    }

    /// The part of the content that the pane shows.
    pub fn visible(self, pane: Size) -> Rect {
        let Point { x, y } = self.to_content(Point::default());
        Rect::new(x, y, pane.width / self.scale, pane.height / self.scale)
    }

    /// Whether lines of the usual width would fade from sight.
    pub fn is_distant(self) -> bool {
        self.scale < 0.5
    }

    pub fn css(self) -> String {
        format!(
            "translate({}px,{}px) scale({})",
            self.offset.x, self.offset.y, self.scale
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::geometry::size;

    const PANE: Size = size(400.0, 400.0);
    const TALL: Size = size(200.0, 2000.0);

    #[test]
    fn fitting_shows_everything_but_opening_stays_readable() {
        let whole = Rect::new(0.0, 0.0, TALL.width, TALL.height);
        assert!(Viewport::fit(TALL, PANE).visible(PANE).contains(whole));
        let opening = Viewport::opening(TALL, PANE);
        assert_eq!((opening.scale, opening.offset.y), (READABLE_SCALE, 0.0));
        assert_eq!(Viewport::fit(size(10.0, 10.0), PANE).scale, 1.0);
    }

    #[test]
    fn zooming_keeps_the_pivot_in_place() {
        let (before, pivot) = (
            Viewport::default().panned(point(30.0, -50.0)),
            point(100.0, 200.0),
        );
        assert_eq!(
            before.zoomed(2.0, pivot).to_content(pivot),
            before.to_content(pivot)
        );
        assert_eq!(before.zoomed(100.0, pivot).scale, MAX_SCALE);
    }

    #[test]
    fn revealing_moves_only_when_it_must() {
        let viewport = Viewport::default();
        let reveal = |y| viewport.revealing(Rect::new(0.0, y, 100.0, 50.0), TALL, PANE);
        assert_eq!(reveal(100.0), viewport);
        assert_eq!(reveal(1000.0).offset, point(0.0, -825.0));
        assert_eq!(reveal(1940.0).visible(PANE).bottom(), TALL.height);
    }

    #[test]
    fn the_content_cannot_be_lost() {
        let far = Viewport::default()
            .panned(point(9000.0, -9000.0))
            .tethered(TALL, PANE);
        assert!(
            far.visible(PANE)
                .overlaps(Rect::new(0.0, 0.0, TALL.width, TALL.height))
        );
    }
}
