//! The last pass: `GotoAction` edges, which keep to gutters and strips and so never cross a card.
//!
//! Both ends climb outwards, lane by lane, until they stand in the same gutter.

use std::collections::HashMap;

use super::edge::{Anchor, Edge, EdgeKind};
use super::parts::{GUTTER, JumpLabel, Layout, MARGIN, TAG_HEIGHT, tag_size};
use crate::model::geometry::{Point, Rect, point};

const LABEL_DROP: f64 = 10.0;
/// What a jump's label needs below its card.
pub const JUMP_ROOM: f64 = LABEL_DROP + TAG_HEIGHT;

/// Jumps to different targets run side by side, until a gutter is full and they have to share.
const INNER_TRACKS: usize = 3;
const INNER_SPACING: f64 = 5.0;
/// Keeps a jump off the lane tags that it passes.
const STRIP_CLEARANCE: f64 = 3.0;
const OUTER_TRACKS: usize = 8;
const OUTER_SPACING: f64 = 10.0;

/// A place in the layout's nodes or lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Node(usize),
    Lane(usize),
}

#[derive(Default)]
pub struct Jumps<'a> {
    sources: Vec<(usize, &'a str)>,
    targets: HashMap<&'a str, (&'a str, Target)>,
}

/// One end of a jump.
struct End {
    points: Vec<Point>,
    /// The lanes around it, the innermost first.
    lanes: Vec<usize>,
}

impl<'a> Jumps<'a> {
    pub fn add_source(&mut self, node: usize, target: &'a str) {
        self.sources.push((node, target));
    }

    pub fn add_target(&mut self, id: &'a str, label: &'a str, target: Target) {
        self.targets.entry(id).or_insert((label, target));
    }

    pub fn route(self, layout: &mut Layout) {
        let outer_gutter = layout.size.width;
        let mut tracks = HashMap::new();
        for (source, target) in self.sources {
            // The checker reports a target that does not exist.
            let Some(&(label, target)) = self.targets.get(target) else {
                continue;
            };
            let next_track = tracks.len();
            let track = *tracks.entry(target).or_insert(next_track);
            let (to, anchor) = arrival(layout, target);

            let node = &layout.nodes[source];
            let foot = node.bounds().bottom_center();
            let tag = Rect::below(point(foot.x, foot.y + LABEL_DROP), tag_size(label, 40.0));
            let from = End::new(layout, vec![foot, tag.center()], node.lane);
            let is_backward = to.height() < foot.y;
            let router = Router {
                layout,
                outer_gutter,
                track,
            };
            let route = router.join(from, to, is_backward);
            let source = node.id.clone();

            let edge = Edge::new(EdgeKind::Jump, Anchor::Node(source.clone()), anchor, &route);
            layout.size.width = layout
                .size
                .width
                .max(Rect::around(&edge.points).right() + MARGIN);
            layout.edges.push(edge);
            layout.jump_labels.push(JumpLabel {
                source,
                target: label.to_owned(),
                is_backward,
                tag,
            });
        }
    }
}

fn arrival(layout: &Layout, target: Target) -> (End, Anchor) {
    let (rect, lane, anchor) = match target {
        Target::Node(place) => {
            let node = &layout.nodes[place];
            (node.card, node.lane, Anchor::Node(node.id.clone()))
        }
        Target::Lane(place) => {
            let lane = &layout.lanes[place];
            let container = layout.nodes[lane.container].id.clone();
            (lane.tag, Some(place), Anchor::Lane(container, lane.index))
        }
    };
    (End::new(layout, vec![rect.right_center()], lane), anchor)
}

impl End {
    fn new(layout: &Layout, points: Vec<Point>, lane: Option<usize>) -> Self {
        let outer = |&lane: &usize| layout.nodes[layout.lanes[lane].container].lane;
        Self {
            points,
            lanes: std::iter::successors(lane, outer).collect(),
        }
    }

    fn height(&self) -> f64 {
        self.points.last().map_or(0.0, |last| last.y)
    }

    fn go_across(&mut self, x: f64) {
        self.points.push(point(x, self.height()));
    }
}

struct Router<'a> {
    layout: &'a Layout,
    outer_gutter: f64,
    track: usize,
}

impl Router<'_> {
    fn join(&self, mut from: End, mut to: End, is_backward: bool) -> Vec<Point> {
        let mut shared = None;
        while !from.lanes.is_empty() && from.lanes.last() == to.lanes.last() {
            shared = from.lanes.pop();
            to.lanes.pop();
        }
        let container = |end: &End| {
            end.lanes
                .last()
                .map(|&lane| self.layout.lanes[lane].container)
        };
        // Lanes of one container meet in one of its strips.
        let are_neighbours = container(&from).is_some() && container(&from) == container(&to);
        self.climb(&mut from, is_backward, are_neighbours);
        self.climb(&mut to, is_backward == are_neighbours, are_neighbours);
        if !are_neighbours {
            let x = self.gutter(shared);
            from.go_across(x);
            to.go_across(x);
        }
        from.points
            .into_iter()
            .chain(to.points.into_iter().rev())
            .collect()
    }

    fn climb(&self, end: &mut End, over_the_top: bool, ends_in_strip: bool) {
        let lanes = std::mem::take(&mut end.lanes);
        for &place in &lanes {
            let lane = &self.layout.lanes[place];
            let frame = self.layout.nodes[lane.container].bounds();
            let is_rightmost = frame.right() - lane.area.right() < GUTTER;
            if is_rightmost && !(ends_in_strip && lanes.last() == Some(&place)) {
                continue;
            }
            let offset = self.inner_offset() + STRIP_CLEARANCE;
            let y = if over_the_top {
                lane.area.y - offset
            } else {
                lane.area.bottom() + offset
            };
            let x = self.gutter(Some(place));
            end.go_across(x);
            end.points.push(point(x, y));
        }
    }

    fn inner_offset(&self) -> f64 {
        INNER_SPACING * (1 + self.track % INNER_TRACKS) as f64
    }

    fn gutter(&self, lane: Option<usize>) -> f64 {
        match lane {
            Some(lane) => self.layout.lanes[lane].area.right() - self.inner_offset(),
            None => self.outer_gutter + OUTER_SPACING * (self.track % OUTER_TRACKS) as f64,
        }
    }
}
