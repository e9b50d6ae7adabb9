//! Everything in a diagram but the cards: frames, edges and tags.

use baton_api::{LaneRole, TriggerLabel};
use leptos::prelude::*;

use super::context::Scene;
use super::node;
use crate::model::geometry::Rect;
use crate::model::layout::{Contents, Edge, EdgeKind, Layout};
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
        // Most edits change only a card's words, and then none of these is drawn again.
        let frames = Memo::new(move |_| self.frames());
        let edges = Memo::new(move |_| self.edges());
        let tags = Memo::new(move |_| self.tags());
        view! {
            {move || frames.read().iter().map(frame).collect_view()}
            <svg class="diagram-edges" aria-hidden="true">
                {move || strokes(&edges.read())}
            </svg>
            {move || triggers.get().into_iter().map(|own| self.trigger(own)).collect_view()}
            <span class="terminal" style=move || layout.read().start.css()>
                "Start"
            </span>
            <span class="terminal" style=move || layout.read().end.css()>
                "End"
            </span>
            {move || tags.get().into_iter().map(Tag::view).collect_view()}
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

    fn frames(self) -> Vec<(Rect, NodeState)> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let frames = layout.nodes.iter().filter_map(|node| match node.contents {
            Contents::Expanded { frame } if is_drawn(frame) => {
                Some((frame, self.state(|states| states.state(&node.id))))
            }
            _ => None,
        });
        frames.collect()
    }

    fn edges(self) -> Vec<(Edge, NodeState)> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let drawn = layout
            .edges
            .iter()
            .filter(|edge| is_drawn(Rect::around(&edge.points)));
        drawn
            .map(|edge| (edge.clone(), self.state(|states| states.edge(edge))))
            .collect()
    }

    fn tags(self) -> Vec<Tag> {
        let (layout, is_drawn) = (self.camera.layout.read(), self.camera.culling());
        let lanes = layout.lanes.iter().filter(|lane| is_drawn(lane.tag));
        let lanes = lanes.map(|lane| Tag {
            kind: TagKind::Lane(lane.role),
            place: lane.tag,
            text: lane.label.clone(),
            state: self.state(|states| states.lane(&layout.nodes[lane.container].id, lane.index)),
        });
        let jumps = layout.jump_labels.iter().filter(|jump| is_drawn(jump.tag));
        let jumps = jumps.map(|jump| Tag {
            kind: TagKind::Jump {
                is_backward: jump.is_backward,
            },
            place: jump.tag,
            text: jump.target.clone(),
            state: self.state(|states| states.state(&jump.source)),
        });
        lanes.chain(jumps).collect()
    }
}

fn frame((place, state): &(Rect, NodeState)) -> AnyView {
    view! { <div class=format!("frame {}", state.as_str()) style=place.css()></div> }.into_any()
}

/// All the edges that look alike are one path, which keeps a large diagram light.
fn strokes(edges: &[(Edge, NodeState)]) -> Vec<AnyView> {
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

#[derive(Clone, PartialEq)]
struct Tag {
    kind: TagKind,
    place: Rect,
    text: String,
    state: NodeState,
}

#[derive(Clone, Copy, PartialEq)]
enum TagKind {
    Lane(LaneRole),
    Jump { is_backward: bool },
}

impl Tag {
    fn view(self) -> AnyView {
        let (class, title, arrow) = match self.kind {
            TagKind::Lane(LaneRole::OnError) => ("lane-tag error", self.text.clone(), None),
            TagKind::Lane(_) => ("lane-tag", self.text.clone(), None),
            TagKind::Jump { is_backward } => {
                let arrow = if is_backward {
                    icons::LuArrowUp
                } else {
                    icons::LuArrowDown
                };
                ("jump-tag", format!("Goes to {}", self.text), Some(arrow))
            }
        };
        view! {
            <div class=format!("tag {class} {}", self.state.as_str()) style=self.place.css() title=title>
                {arrow.map(icon)}
                <span>{self.text}</span>
            </div>
        }
        .into_any()
    }
}
