use baton_api::{LaneRole, Node};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::parts::*;
use super::*;
use crate::model::fixtures::{container, fork, goto, leaf};
use crate::model::geometry::{Point, Rect};

fn lay_out(nodes: Vec<Node>, collapsed: &[&str]) -> Layout {
    Layout::new(
        &Graph {
            nodes,
            ..Graph::default()
        },
        &collapsed.iter().map(|&id| id.to_owned()).collect(),
    )
}

fn card(layout: &Layout, id: &str) -> Rect {
    layout.node(id).unwrap().card
}

fn jump(layout: &Layout) -> &Edge {
    layout
        .edges
        .iter()
        .find(|edge| edge.kind == EdgeKind::Jump)
        .unwrap()
}

#[test]
fn steps_run_downwards_and_lanes_stand_side_by_side() {
    let layout = lay_out(
        vec![fork("if", vec![leaf("a")], vec![leaf("b")]), leaf("c")],
        &[],
    );
    let [head, a, b, c] = ["if", "a", "b", "c"].map(|id| card(&layout, id));
    assert!(head.bottom() < a.y && a.bottom() < c.y);
    assert!(a.right() < b.x);
    assert_eq!((a.y, head.x), (b.y, c.x));
}

#[test]
fn every_lane_has_a_gap_more_than_it_has_steps() {
    let body = vec![fork("if", vec![leaf("a")], vec![])];
    let layout = lay_out(vec![container("each", vec![(LaneRole::Body, body)])], &[]);
    let gaps = |lane| {
        let own = layout.gaps.iter().filter(|gap| gap.lane == lane);
        own.map(|gap| (gap.index, gap.in_loop)).collect::<Vec<_>>()
    };
    assert_eq!(gaps(None), [(0, false), (1, false)]);
    assert_eq!(gaps(Some(1)), [(0, true), (1, true)]);
    assert_eq!(gaps(Some(2)), [(0, true)]);
    assert_eq!(lay_out(vec![], &[]).gaps.len(), 1);
}

#[test]
fn a_jump_is_labelled_and_replaces_the_flow() {
    let layout = lay_out(
        vec![leaf("draft"), goto("again", "draft"), leaf("after")],
        &[],
    );
    assert_eq!(
        jump(&layout).points.last(),
        Some(&card(&layout, "draft").right_center())
    );
    let label = &layout.jump_labels[0];
    assert_eq!((label.target.as_str(), label.is_backward), ("DRAFT", true));
    assert!(
        layout
            .edges
            .iter()
            .all(|edge| edge.to != Anchor::Node("after".to_owned()))
    );
}

#[test]
fn a_collapsed_container_stands_for_its_contents() {
    let inner = fork("inner", vec![leaf("a")], vec![]);
    let layout = lay_out(
        vec![goto("go", "a"), fork("if", vec![inner], vec![leaf("b")])],
        &["if"],
    );
    assert_eq!(layout.nodes.len(), 2);
    assert_eq!(
        layout.node("a").unwrap().contents,
        Contents::Collapsed { hidden: 3 }
    );
    assert_eq!(jump(&layout).to, Anchor::Node("if".to_owned()));
}

#[test]
fn a_half_written_workflow_still_draws() {
    let layout = lay_out(vec![leaf("a"), leaf("a"), goto("go", "nowhere")], &[]);
    assert_ne!(layout.nodes[0].key, layout.nodes[1].key);
    assert_eq!(layout.place_of(&layout.nodes[1].key), Some(1));
    assert!(layout.jump_labels.is_empty());
}

#[test]
fn corners_are_rounded_and_arrows_point_along_the_edge() {
    let route = [(0.0, 0.0), (0.0, 10.0), (0.0, 40.0), (30.0, 40.0)].map(|(x, y)| Point { x, y });
    let edge = Edge::new(EdgeKind::Flow, Anchor::Start, Anchor::End, &route);
    assert_eq!(edge.line(), "M0 0L0 31Q0 40 9 40L30 40");
    assert_eq!(edge.arrow(), "M25 36L30 40L25 44");
}

fn any_nodes() -> impl Strategy<Value = Vec<Node>> {
    use LaneRole::*;
    let node = select(vec![leaf(""), leaf(""), goto("", "")]).prop_recursive(4, 40, 4, |inner| {
        let role = select(vec![Then, Case, Else, Branch, OnError]);
        let steps = prop::collection::vec(inner, 0..3);
        prop_oneof![
            3 => prop::collection::vec((role, steps.clone()), 1..4).prop_map(|lanes| container("", lanes)),
            1 => steps.prop_map(|body| container("", vec![(Body, body)])),
        ]
    });
    prop::collection::vec(node, 1..5)
}

fn visit(nodes: &mut [Node], change: &mut impl FnMut(&mut Node)) {
    for node in nodes {
        change(node);
        for lane in &mut node.lanes {
            visit(&mut lane.nodes, change);
        }
    }
}

/// Names every node and lane, and aims each jump at one of them.
fn name(nodes: &mut [Node], picks: &[Index]) -> Vec<String> {
    let mut ids = Vec::new();
    visit(nodes, &mut |node| {
        node.id = format!("n{}", ids.len());
        ids.push(node.id.clone());
        for lane in &mut node.lanes {
            lane.id = Some(format!("l{}", ids.len()));
            ids.extend(lane.id.clone());
        }
    });
    let mut picks = picks.iter().cycle();
    visit(nodes, &mut |node| {
        if node.jump.is_some() {
            node.jump = picks.next().map(|pick| pick.get(&ids).clone());
        }
    });
    ids
}

proptest! {
    #[test]
    fn nothing_overlaps_and_no_edge_crosses_a_card(
        mut nodes in any_nodes(),
        picks in prop::collection::vec(any::<Index>(), 8),
    ) {
        let ids = name(&mut nodes, &picks[1..]);
        let layout = lay_out(nodes, &[picks[0].get(&ids).as_str()]);
        let whole = Rect::new(0.0, 0.0, layout.size.width, layout.size.height);

        let mut boxes = vec![layout.start, layout.end];
        boxes.extend(layout.nodes.iter().map(|node| node.card));
        boxes.extend(layout.lanes.iter().map(|lane| lane.tag));
        for edge in &layout.edges {
            for pair in edge.points.windows(2) {
                let line = Rect::around(pair);
                prop_assert!(line.width == 0.0 || line.height == 0.0, "{edge:?} slants");
                prop_assert!(whole.contains(line));
                prop_assert!(!boxes.iter().any(|other| other.overlaps(line)), "{edge:?} crosses");
            }
        }

        boxes.extend(layout.jump_labels.iter().map(|label| label.tag));
        boxes.extend(layout.gaps.iter().map(|gap| Rect::around(&[gap.center]).grown(10.0)));
        for (place, one) in boxes.iter().enumerate() {
            prop_assert!(whole.contains(*one));
            prop_assert!(!boxes[..place].iter().any(|other| other.overlaps(*one)), "{one:?}");
        }
        for node in &layout.nodes {
            let Some(lane) = node.lane.map(|lane| &layout.lanes[lane]) else { continue };
            prop_assert!(lane.area.contains(node.bounds()));
            prop_assert!(layout.nodes[lane.container].bounds().contains(lane.area));
        }
    }
}
