//! The lines of a diagram.

use std::fmt::Write;

use crate::model::geometry::{Point, point};

const CORNER_RADIUS: f64 = 9.0;
const ARROW_LENGTH: f64 = 5.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    pub kind: EdgeKind,
    pub from: Anchor,
    pub to: Anchor,
    /// Corners, joined by horizontal and vertical lines.
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    Flow,
    /// From the end of a loop's body back to its card.
    Repeat,
    Jump,
    /// Into an `onError` lane.
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Node(String),
    /// A container's id, and the place of the lane in it.
    Lane(String, usize),
    /// The foot of the container with this id.
    Exit(String),
    End,
}

impl Edge {
    pub(super) fn new(kind: EdgeKind, from: Anchor, to: Anchor, route: &[Point]) -> Self {
        let mut points: Vec<Point> = Vec::with_capacity(route.len());
        for &next in route {
            // Dropping the middle of three points in line also drops a detour that doubles back.
            while let [.., first, middle] = points[..]
                && (first.x == middle.x && middle.x == next.x
                    || first.y == middle.y && middle.y == next.y)
            {
                points.pop();
            }
            if points.last() != Some(&next) {
                points.push(next);
            }
        }
        Self {
            kind,
            from,
            to,
            points,
        }
    }

    /// SVG path data, with rounded corners.
    pub fn line(&self) -> String {
        let (Some(first), Some(last)) = (self.points.first(), self.points.last()) else {
            return String::new();
        };
        let mut path = format!("M{} {}", first.x, first.y);
        for &[before, corner, after] in self.points.array_windows() {
            let room = distance(before, corner).min(distance(corner, after)) / 2.0;
            let radius = room.min(CORNER_RADIUS);
            let (enter, leave) = (
                towards(corner, before, radius),
                towards(corner, after, radius),
            );
            let Point { x, y } = corner;
            let _ = write!(
                path,
                "L{} {}Q{x} {y} {} {}",
                enter.x, enter.y, leave.x, leave.y
            );
        }
        let _ = write!(path, "L{} {}", last.x, last.y);
        path
    }

    /// SVG path data for the head. It is empty where the edge only joins or enters a lane.
    pub fn arrow(&self) -> String {
        let has_head =
            self.kind == EdgeKind::Jump || matches!(self.to, Anchor::Node(_) | Anchor::End);
        let ([.., before, tip], true) = (&self.points[..], has_head) else {
            return String::new();
        };
        let base = towards(*tip, *before, ARROW_LENGTH);
        let (dx, dy) = ((tip.y - base.y) * 0.8, (tip.x - base.x) * 0.8);
        let Point { x, y } = base;
        format!(
            "M{} {}L{} {}L{} {}",
            x - dx,
            y - dy,
            tip.x,
            tip.y,
            x + dx,
            y + dy
        )
    }
}

fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).abs() + (to.y - from.y).abs()
}

fn towards(from: Point, to: Point, length: f64) -> Point {
    let step = |from: f64, to: f64| {
        if from == to {
            from
        } else {
            from + length.copysign(to - from)
        }
    };
    point(step(from.x, to.x), step(from.y, to.y))
}
