//! Everything in a diagram but the cards: frames, edges and tags.

use baton_api::TriggerLabel;
use leptos::prelude::*;

use super::context::Scene;
use super::node;
use crate::model::geometry::Rect;
use crate::model::layout::{Contents, EdgeKind, JumpLabel, LaneBox, Layout};
use crate::model::states::{NodeState, RunStates};
use crate::ui::{icon, icons, trigger_label};

/// Later strokes cover earlier ones, so the way that a run took is never hidden.
const STROKE_STATES: [NodeState; 3] = [NodeState::Skipped, NodeState::Pending, NodeState::Done];
const STROKE_KINDS: [(EdgeKind, &str); 4] = [
    (EdgeKind::Flow, "flow"),
    (EdgeKind::Error, "error"),
    (EdgeKind::Repeat, "repeat"),
    (EdgeKind::Jump, "jump"),
];

impl Scene {
    pub(super) fn view(self) -> AnyView {
        let layout = self.camera.layout;
        let triggers = Memo::new(move |_| layout.read().triggers.clone());
        view! {
            {move || self.frames()}
            <svg class="diagram-edges" aria-hidden="true">
                {move || self.edges()}
            </svg>
            {move || triggers.get().into_iter().map(|own| self.trigger(own)).collect_view()}
            <span class="terminal" style=move || layout.read().start.css()>
                "Start"
            </span>
            <span class="terminal" style=move || layout.read().end.css()>
                "End"
            </span>
            {move || self.tags()}
            <For
                each=move || self.drawn_keys()
                key=String::clone
                children=move |key| node::card(self, key)
            />
        }
        .into_any()
    }

    fn trigger(self, (trigger, place): (TriggerLabel, Rect)) -> AnyView {
        let (class, content) = (
            if trigger.disabled {
                "trigger off"
            } else {
                "trigger"
            },
            trigger_label(&trigger),
        );
        match self.on_trigger {
            Some(open) => view! {
                <button type="button" class=class style=place.css() on:click=move |_| open.run(())>
                    {content}
                </button>
            }
            .into_any(),
            None => view! { <div class=class style=place.css()>{content}</div> }.into_any(),
        }
    }

    /// The one card that Tab stops at. The arrow keys lead to the others.
    pub(super) fn tab_stop(self, layout: &Layout) -> usize {
        self.camera
            .selected
            .read()
            .as_ref()
            .and_then(|key| layout.place_of(key))
            .unwrap_or_default()
    }

    fn drawn_keys(self) -> Vec<String> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let tab_stop = self.tab_stop(&layout);
        let nodes = layout.nodes.iter().enumerate();
        let drawn = nodes.filter(|(place, node)| *place == tab_stop || is_drawn(node.card));
        drawn.map(|(_, node)| node.key.clone()).collect()
    }

    /// Outside a run everything is pending.
    fn state(self, read: impl FnOnce(&RunStates) -> NodeState) -> NodeState {
        self.states
            .map(|states| states.with(read))
            .unwrap_or_default()
    }

    fn frames(self) -> Vec<AnyView> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let frames = layout.nodes.iter().filter_map(|node| match node.contents {
            Contents::Expanded { frame } if is_drawn(frame) => {
                let class = format!(
                    "frame {}",
                    self.state(|states| states.state(&node.id)).as_str()
                );
                Some(view! { <div class=class style=frame.css()></div> }.into_any())
            }
            _ => None,
        });
        frames.collect()
    }

    /// All the edges that look alike are one path, which keeps a large diagram light.
    fn edges(self) -> Vec<AnyView> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let drawn = layout
            .edges
            .iter()
            .filter(|edge| is_drawn(Rect::around(&edge.points)));
        let edges: Vec<_> = drawn
            .map(|edge| (edge, self.state(|states| states.edge(edge))))
            .collect();
        let mut strokes = Vec::new();
        for state in STROKE_STATES {
            for (kind, name) in STROKE_KINDS {
                let alike = edges
                    .iter()
                    .filter(|(edge, own)| edge.kind == kind && *own == state);
                let (lines, arrows): (String, String) =
                    alike.map(|(edge, _)| (edge.line(), edge.arrow())).unzip();
                let stroke = view! {
                    <g class=format!("edge {name} {}", state.as_str())>
                        <path class="line" d=lines></path>
                        <path d=arrows></path>
                    </g>
                };
                strokes.push(stroke.into_any());
            }
        }
        strokes
    }

    fn tags(self) -> Vec<AnyView> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let lanes = layout.lanes.iter().filter(|lane| is_drawn(lane.tag));
        let jumps = layout
            .jump_labels
            .iter()
            .filter(|label| is_drawn(label.tag));
        lanes
            .map(|lane| self.lane_tag(&layout, lane))
            .chain(jumps.map(|label| self.jump_tag(label)))
            .collect()
    }

    fn lane_tag(self, layout: &Layout, lane: &LaneBox) -> AnyView {
        let state = self.state(|states| states.lane(&layout.nodes[lane.container].id, lane.index));
        let role = if lane.role == baton_api::LaneRole::OnError {
            "error"
        } else {
            ""
        };
        view! {
            <div
                class=format!("tag lane-tag {role} {}", state.as_str())
                style=lane.tag.css()
                title=lane.label.clone()
            >
                <span>{lane.label.clone()}</span>
            </div>
        }
        .into_any()
    }

    fn jump_tag(self, label: &JumpLabel) -> AnyView {
        let state = self.state(|states| states.state(&label.source));
        let title = format!("Goes to {}", label.target);
        view! {
            <div class=format!("tag jump-tag {}", state.as_str()) style=label.tag.css() title=title>
                {icon(if label.is_backward { icons::LuArrowUp } else { icons::LuArrowDown })}
                <span>{label.target.clone()}</span>
            </div>
        }
        .into_any()
    }
}
