//! The second pass: positions, from the top down, and every edge but the jumps.

use baton_api::{LaneRole, Node, TriggerLabel};

use super::edge::{Anchor, Edge, EdgeKind};
use super::jumps::{JUMP_ROOM, Jumps, Target};
use super::measure::{BYPASS_WIDTH, Block, Column, lane_tag_width};
use super::parts::{
    BOTTOM_STRIP, CARD, Contents, GAP, GUTTER, Gap, LaneBox, Layout, MARGIN, NodeBox, TAG_HEIGHT,
    TERMINAL, TOP_STRIP, TRIGGER, TRIGGER_GAP,
};
use crate::model::geometry::{Point, Rect, point, size};

/// How far a container's card stands out above its frame.
const FRAME_INSET: f64 = 12.0;
/// How far below a container's card the edges to its lanes part.
const FORK_DEPTH: f64 = 15.0;

/// After these kinds, the next step in the lane is not the next to run.
const LEAVING_KINDS: [&str; 9] = [
    "BreakLoop",
    "CancelAllDialogs",
    "CancelDialog",
    "CancelWorkflow",
    "ContinueLoop",
    "EndConversation",
    "EndDialog",
    "EndWorkflow",
    "GotoAction",
];

/// Where the flow has got to in a lane.
struct Tail {
    anchor: Anchor,
    at: Point,
    flows_on: bool,
}

impl Tail {
    fn flowing(anchor: Anchor, at: Point) -> Self {
        Self {
            anchor,
            at,
            flows_on: true,
        }
    }

    fn after_gap(&self) -> Point {
        point(self.at.x, self.at.y + GAP)
    }
}

#[derive(Default)]
struct Placer<'a> {
    layout: Layout,
    jumps: Jumps<'a>,
}

pub fn place<'a>(root: &Column<'a>, triggers: &[TriggerLabel]) -> (Layout, Jumps<'a>) {
    let mut placer = Placer::default();
    let mut top = point(root.width / 2.0, MARGIN);
    for trigger in triggers {
        placer
            .layout
            .triggers
            .push((trigger.clone(), Rect::below(top, TRIGGER)));
        top.y += TRIGGER.height + TRIGGER_GAP;
    }
    let start = Rect::below(top, TERMINAL);
    let tail = placer.column(
        root,
        Tail::flowing(Anchor::Start, start.bottom_center()),
        None,
        false,
    );
    let end = Rect::below(tail.after_gap(), TERMINAL);
    placer.connect(&tail, Anchor::End, &[end.top_center()]);

    let Placer { mut layout, jumps } = placer;
    (layout.start, layout.end) = (start, end);
    layout.size = size(root.width, end.bottom() + MARGIN);
    (layout, jumps)
}

impl<'a> Placer<'a> {
    fn column(
        &mut self,
        column: &Column<'a>,
        mut tail: Tail,
        lane: Option<usize>,
        in_loop: bool,
    ) -> Tail {
        for index in 0..=column.blocks.len() {
            let center = point(tail.at.x, tail.at.y + GAP / 2.0);
            self.layout.gaps.push(Gap {
                lane,
                index,
                center,
                in_loop,
            });
            if let Some(block) = column.blocks.get(index) {
                let top = tail.after_gap();
                self.connect(&tail, Anchor::Node(block.node.id.clone()), &[top]);
                tail = self.block(block, top, lane, in_loop);
            }
        }
        tail
    }

    fn block(&mut self, block: &Block<'a>, top: Point, lane: Option<usize>, in_loop: bool) -> Tail {
        let node = block.node;
        let place = self.layout.nodes.len();
        let card = Rect::below(top, CARD);
        let key = self.register(&node.id, place);
        self.layout.nodes.push(NodeBox {
            key,
            id: node.id.clone(),
            kind: node.kind.clone(),
            category: node.category,
            label: node.label.clone(),
            summary: node.summary.clone(),
            disabled: node.disabled,
            card,
            contents: Contents::None,
            lane,
        });
        self.jumps
            .add_target(&node.id, &node.label, Target::Node(place));

        let mut tail = Tail::flowing(Anchor::Node(node.id.clone()), card.bottom_center());
        if !block.columns.is_empty() {
            let frame = self.frame(block, place, in_loop);
            self.layout.nodes[place].contents = Contents::Expanded { frame };
            tail.at = frame.bottom_center();
        } else if !node.lanes.is_empty() {
            let hidden = self.hide_contents(node, place);
            self.layout.nodes[place].contents = Contents::Collapsed { hidden };
        }
        if let Some(target) = &node.jump {
            self.jumps.add_source(place, target);
            tail.at.y += JUMP_ROOM;
        }
        tail.flows_on = node.disabled || !LEAVING_KINDS.contains(&node.kind.as_str());
        tail
    }

    fn frame(&mut self, block: &Block<'a>, container: usize, in_loop: bool) -> Rect {
        let id = &block.node.id;
        let card = self.layout.nodes[container].card;
        let head = card.bottom_center();
        let left = head.x - block.width / 2.0;
        let top = head.y + TOP_STRIP;
        let fork = |x| {
            let y = head.y + FORK_DEPTH;
            [head, point(head.x, y), point(x, y), point(x, top)]
        };

        let mut x = left + if block.has_bypass { BYPASS_WIDTH } else { 0.0 };
        let mut ends = Vec::new();
        for (index, (lane, column)) in block.node.lanes.iter().zip(&block.columns).enumerate() {
            let axis = x + column.width / 2.0;
            let tag = Rect::below(
                point(axis, top),
                size(lane_tag_width(&lane.label), TAG_HEIGHT),
            );
            let area = Rect::new(x, top, column.width, 0.0);
            let (place, role, label) = (self.layout.lanes.len(), lane.role, lane.label.clone());
            self.layout.lanes.push(LaneBox {
                container,
                index,
                role,
                label,
                area,
                tag,
            });
            if let Some(lane_id) = &lane.id {
                self.jumps
                    .add_target(lane_id, &lane.label, Target::Lane(place));
            }
            let anchor = Anchor::Lane(id.clone(), index);
            let kind = if role == LaneRole::OnError {
                EdgeKind::Error
            } else {
                EdgeKind::Flow
            };
            self.edge(kind, Anchor::Node(id.clone()), anchor.clone(), &fork(axis));
            let start = Tail::flowing(anchor, tag.bottom_center());
            ends.push((
                place,
                self.column(
                    column,
                    start,
                    Some(place),
                    in_loop || role == LaneRole::Body,
                ),
            ));
            x += column.width;
        }

        let bottom = ends
            .iter()
            .map(|(_, tail)| tail.after_gap().y)
            .fold(top, f64::max);
        let foot = point(head.x, bottom + BOTTOM_STRIP);
        let join = |x| [point(x, bottom), point(head.x, bottom), foot];
        for (place, tail) in ends {
            self.connect(&tail, Anchor::Exit(id.clone()), &join(tail.at.x));
            let lane = &mut self.layout.lanes[place];
            lane.area.height = bottom - top;
            if lane.role == LaneRole::Body {
                let (x, y) = (lane.area.x + GUTTER / 2.0, card.center().y);
                let route = [
                    point(tail.at.x, bottom),
                    point(x, bottom),
                    point(x, y),
                    point(card.x, y),
                ];
                let from = Anchor::Lane(id.clone(), lane.index);
                self.edge(EdgeKind::Repeat, from, Anchor::Node(id.clone()), &route);
            }
        }
        if block.has_bypass {
            let x = left + BYPASS_WIDTH / 2.0;
            let route = [&fork(x)[..], &join(x)].concat();
            self.edge(
                EdgeKind::Flow,
                Anchor::Exit(id.clone()),
                Anchor::Exit(id.clone()),
                &route,
            );
        }
        let y = card.y + FRAME_INSET;
        Rect::new(left, y, block.width, foot.y - y)
    }

    /// Lets the collapsed container at `place` stand for what is in `node`, and counts that.
    fn hide_contents(&mut self, node: &'a Node, place: usize) -> usize {
        let mut hidden = 0;
        for lane in &node.lanes {
            if let Some(id) = &lane.id {
                self.jumps.add_target(id, &lane.label, Target::Node(place));
            }
            for child in &lane.nodes {
                self.register(&child.id, place);
                self.jumps
                    .add_target(&child.id, &child.label, Target::Node(place));
                hidden += 1 + self.hide_contents(child, place);
            }
        }
        hidden
    }

    /// Gives the node's key.
    fn register(&mut self, id: &str, place: usize) -> String {
        let mut key = id.to_owned();
        while self.layout.places.contains_key(&key) {
            key = format!("{key}#{}", self.layout.places.len());
        }
        self.layout.places.insert(key.clone(), place);
        key
    }

    fn connect(&mut self, tail: &Tail, to: Anchor, route: &[Point]) {
        if tail.flows_on {
            self.edge(
                EdgeKind::Flow,
                tail.anchor.clone(),
                to,
                &[&[tail.at], route].concat(),
            );
        }
    }

    fn edge(&mut self, kind: EdgeKind, from: Anchor, to: Anchor, route: &[Point]) {
        self.layout.edges.push(Edge::new(kind, from, to, route));
    }
}
