//! What a layout is made of, and the sizes that its passes share.

use std::collections::HashMap;

use baton_api::{Category, LaneRole, TriggerLabel};

use super::edge::Edge;
use crate::model::geometry::{Point, Rect, Size, size};

pub const CARD: Size = size(240.0, 52.0);
pub(super) const TERMINAL: Size = size(64.0, 24.0);
pub(super) const TRIGGER: Size = size(CARD.width, 36.0);
/// Below each trigger. The style sheet draws a line of this length.
pub(super) const TRIGGER_GAP: f64 = 8.0;
pub(super) const TAG_HEIGHT: f64 = 22.0;
/// Between two steps.
pub(super) const GAP: f64 = 32.0;
pub(super) const GUTTER: f64 = 24.0;
/// Between a container's card and the tags of its lanes.
pub(super) const TOP_STRIP: f64 = 36.0;
pub(super) const BOTTOM_STRIP: f64 = 20.0;
pub(super) const MARGIN: f64 = 24.0;

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Layout {
    pub size: Size,
    /// One above the other, over the start.
    pub triggers: Vec<(TriggerLabel, Rect)>,
    pub start: Rect,
    pub end: Rect,
    /// In the order of the file, without those inside a collapsed container.
    pub nodes: Vec<NodeBox>,
    pub lanes: Vec<LaneBox>,
    pub edges: Vec<Edge>,
    pub jump_labels: Vec<JumpLabel>,
    pub gaps: Vec<Gap>,
    /// For each key, the place in `nodes` of the node, or of the collapsed container that hides it.
    pub(super) places: HashMap<String, usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NodeBox {
    /// The id, made unique: a half-written file may repeat one.
    pub key: String,
    pub id: String,
    pub kind: String,
    pub category: Category,
    pub label: String,
    pub summary: String,
    pub disabled: bool,
    pub card: Rect,
    pub contents: Contents,
    /// The place in [`Layout::lanes`] of the lane that holds it, unless it is at the top level.
    pub lane: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Contents {
    None,
    Expanded { frame: Rect },
    Collapsed { hidden: usize },
}

#[derive(Debug, Clone, PartialEq)]
pub struct LaneBox {
    /// The place of its container in [`Layout::nodes`].
    pub container: usize,
    /// Its place among the container's lanes.
    pub index: usize,
    pub role: LaneRole,
    pub label: String,
    /// The whole column, gutters included.
    pub area: Rect,
    /// Where the label goes.
    pub tag: Rect,
}

#[derive(Debug, Clone, PartialEq)]
pub struct JumpLabel {
    /// The id of the `GotoAction`.
    pub source: String,
    /// The label of the step or lane that it leads to.
    pub target: String,
    pub is_backward: bool,
    pub tag: Rect,
}

/// A place where a step could be put.
#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    /// The place of its lane in [`Layout::lanes`], unless it is at the top level.
    pub lane: Option<usize>,
    /// How many steps of the lane come before it.
    pub index: usize,
    pub center: Point,
    pub in_loop: bool,
}

impl Layout {
    /// The place in `nodes` of the node with this key, or of the collapsed container that hides it.
    pub fn place_of(&self, key: &str) -> Option<usize> {
        self.places.get(key).copied()
    }

    /// The node with this key, or the collapsed container that hides it.
    pub fn node(&self, key: &str) -> Option<&NodeBox> {
        self.nodes.get(self.place_of(key)?)
    }
}

impl NodeBox {
    /// The card together with its frame.
    pub fn bounds(&self) -> Rect {
        match self.contents {
            Contents::Expanded { frame } => Rect::new(
                frame.x,
                self.card.y,
                frame.width,
                frame.bottom() - self.card.y,
            ),
            _ => self.card,
        }
    }
}

/// Text is not measured, so this is generous; the style sheet cuts what still does not fit.
pub(super) fn tag_size(label: &str, extra: f64) -> Size {
    let text: f64 = label
        .chars()
        .map(|letter| if letter < '\u{2e80}' { 7.0 } else { 12.0 })
        .sum();
    size((text + extra).min(CARD.width), TAG_HEIGHT)
}
