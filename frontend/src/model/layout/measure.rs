//! The first pass: how wide each lane and container is.

use std::collections::HashSet;

use baton_api::{LaneRole, Node};

use super::parts::{CARD, GUTTER, tag_size};

const EMPTY_LANE_WIDTH: f64 = 48.0;
/// The width of the line that passes a container's lanes when none of them has to run.
pub const BYPASS_WIDTH: f64 = 48.0;

/// The steps of a lane, or of the top level.
pub struct Column<'a> {
    pub blocks: Vec<Block<'a>>,
    /// Gutters included.
    pub width: f64,
}

pub struct Block<'a> {
    pub node: &'a Node,
    /// One for each lane, unless the node is collapsed.
    pub columns: Vec<Column<'a>>,
    pub has_bypass: bool,
    pub width: f64,
}

pub fn column<'a>(nodes: &'a [Node], collapsed: &HashSet<String>) -> Column<'a> {
    let blocks: Vec<_> = nodes.iter().map(|node| block(node, collapsed)).collect();
    let widest = blocks
        .iter()
        .map(|block| block.width)
        .fold(EMPTY_LANE_WIDTH, f64::max);
    Column {
        blocks,
        width: widest + GUTTER * 2.0,
    }
}

fn block<'a>(node: &'a Node, collapsed: &HashSet<String>) -> Block<'a> {
    let mut block = Block {
        node,
        columns: Vec::new(),
        has_bypass: false,
        width: CARD.width,
    };
    if node.lanes.is_empty() || collapsed.contains(&node.id) {
        return block;
    }
    for lane in &node.lanes {
        let mut column = column(&lane.nodes, collapsed);
        column.width = column.width.max(lane_tag_width(&lane.label) + GUTTER * 2.0);
        block.columns.push(column);
    }
    let is_optional = |role| matches!(role, LaneRole::Then | LaneRole::Case | LaneRole::OnError);
    block.has_bypass = node.lanes.iter().all(|lane| is_optional(lane.role));
    let bypass = if block.has_bypass { BYPASS_WIDTH } else { 0.0 };
    let lanes = bypass + block.columns.iter().map(|column| column.width).sum::<f64>();
    block.width = lanes.max(CARD.width + GUTTER * 2.0);
    let share = ((block.width - lanes) / node.lanes.len() as f64).floor();
    for column in &mut block.columns {
        column.width += share;
    }
    block
}

pub fn lane_tag_width(label: &str) -> f64 {
    tag_size(label, 20.0).width
}
