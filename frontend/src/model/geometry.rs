//! Points and rectangles, in CSS pixels, with y growing downwards.

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

pub const fn size(width: f64, height: f64) -> Size {
    Size { width, height }
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// A rectangle whose top edge is centred on `top`.
    pub fn below(top: Point, size: Size) -> Self {
        Self::new(top.x - size.width / 2.0, top.y, size.width, size.height)
    }

    /// The smallest rectangle that holds all the points.
    pub fn around(points: &[Point]) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let (low, high) = points.iter().fold((first, first), |(low, high), at| {
            (
                point(low.x.min(at.x), low.y.min(at.y)),
                point(high.x.max(at.x), high.y.max(at.y)),
            )
        });
        Self::new(low.x, low.y, high.x - low.x, high.y - low.y)
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn center(self) -> Point {
        point(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn top_center(self) -> Point {
        point(self.center().x, self.y)
    }

    pub fn bottom_center(self) -> Point {
        point(self.center().x, self.bottom())
    }

    pub fn right_center(self) -> Point {
        point(self.right(), self.center().y)
    }

    pub fn grown(self, margin: f64) -> Self {
        let both = margin * 2.0;
        Self::new(
            self.x - margin,
            self.y - margin,
            self.width + both,
            self.height + both,
        )
    }

    /// Rectangles that only touch do not overlap.
    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right()
            && other.x < self.right()
            && self.y < other.bottom()
            && other.y < self.bottom()
    }

    pub fn contains(self, other: Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    /// The declarations that put an absolutely positioned element here.
    pub fn css(self) -> String {
        let Self {
            x,
            y,
            width,
            height,
        } = self;
        format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
    }
}
