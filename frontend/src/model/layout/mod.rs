//! Where everything in a diagram goes: a pure function from the action tree to boxes and edges.
//!
//! Steps run down the axis of their lane. A container is a card on top of a frame, in which its
//! lanes stand side by side. Each lane keeps a gutter on both sides, and each frame a strip above
//! and below its lanes; no card is ever there, so that is where jumps travel.

mod edge;
mod jumps;
mod measure;
mod parts;
mod place;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use baton_api::Graph;

pub use edge::{Anchor, Edge, EdgeKind};
pub use parts::{CARD, Contents, Gap, JumpLabel, LaneBox, Layout, NodeBox};

impl Layout {
    /// `collapsed` holds the ids of the containers whose lanes are hidden.
    pub fn new(graph: &Graph, collapsed: &HashSet<String>) -> Self {
        let (mut layout, jumps) =
            place::place(&measure::column(&graph.nodes, collapsed), &graph.triggers);
        jumps.route(&mut layout);
        layout
    }
}
