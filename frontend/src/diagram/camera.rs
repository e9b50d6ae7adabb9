//! The state of one diagram: what is laid out, selected and in sight.

use std::collections::HashSet;

use baton_api::Graph;
use leptos::prelude::*;

use crate::model::geometry::{Point, Rect, Size, point};
use crate::model::layout::Layout;
use crate::model::viewport::Viewport;

/// A diagram with more nodes than this draws only those near the pane.
const DRAWN_WHOLE: usize = 150;
/// How far past the pane a large diagram is drawn once it has been panned, so that most panning
/// draws nothing new.
const OVERSCAN: f64 = 600.0;
/// The room kept around a node that is brought into sight.
const BREATHING_ROOM: f64 = 36.0;

#[derive(Clone, Copy)]
pub struct Camera {
    pub layout: Memo<Layout>,
    /// The ids of the containers whose lanes are hidden.
    pub collapsed: RwSignal<HashSet<String>>,
    /// A node's key.
    pub selected: RwSignal<Option<String>>,
    pub viewport: RwSignal<Viewport>,
    pub pane: RwSignal<Size>,
    /// Whether the user has panned or zoomed. Until then, the diagram fits itself to the pane.
    pub is_steered: RwSignal<bool>,
    /// The part of the layout that is drawn, unless all of it is.
    drawn: Memo<Option<Rect>>,
    pub(super) is_gliding: RwSignal<bool>,
}

impl Camera {
    pub fn new(graph: Signal<Graph>) -> Self {
        let collapsed = RwSignal::new(HashSet::new());
        let layout = Memo::new(move |_| Layout::new(&graph.read(), &collapsed.read()));
        let (viewport, pane) = (
            RwSignal::new(Viewport::default()),
            RwSignal::new(Size::default()),
        );
        let is_steered = RwSignal::new(false);
        let drawn = Memo::new(move |before: Option<&Option<Rect>>| {
            (layout.read().nodes.len() > DRAWN_WHOLE).then(|| {
                let visible = viewport.get().visible(pane.get());
                let enough = before
                    .copied()
                    .flatten()
                    .filter(|drawn| drawn.contains(visible));
                let margin = if is_steered.get_untracked() {
                    OVERSCAN
                } else {
                    BREATHING_ROOM
                };
                enough.unwrap_or(visible.grown(margin))
            })
        });
        let camera = Self {
            layout,
            collapsed,
            selected: RwSignal::new(None),
            viewport,
            pane,
            is_steered,
            drawn,
            is_gliding: RwSignal::new(false),
        };
        Effect::new(move || {
            pane.track();
            if !camera.is_steered.get_untracked() {
                camera.shift(false, |_, content, pane| Viewport::opening(content, pane));
            }
        });
        camera
    }

    pub fn pan(self, by: Point) {
        self.steer(false, |viewport, content, pane| {
            viewport.panned(by).tethered(content, pane)
        });
    }

    pub fn zoom_at(self, factor: f64, pivot: Point) {
        self.steer(false, |viewport, content, pane| {
            viewport.zoomed(factor, pivot).tethered(content, pane)
        });
    }

    pub fn zoom(self, factor: f64) {
        let Size { width, height } = self.pane.get_untracked();
        self.zoom_at(factor, point(width / 2.0, height / 2.0));
        self.is_gliding.set(true);
    }

    pub fn fit(self) {
        self.steer(true, |_, content, pane| Viewport::fit(content, pane));
    }

    /// Brings a node into sight, or the collapsed container that hides it.
    pub fn reveal(self, key: &str) {
        if let Some(card) = self
            .layout
            .with_untracked(|layout| Some(layout.node(key)?.card))
        {
            let target = card.grown(BREATHING_ROOM);
            self.shift(true, |viewport, content, pane| {
                viewport.revealing(target, content, pane)
            });
        }
    }

    pub fn set_collapsed(self, id: &str, is_collapsed: bool) {
        let card = || {
            self.layout
                .with_untracked(|layout| layout.node(id).map(|node| node.card))
        };
        let before = card();
        self.collapsed.update(|ids| {
            _ = if is_collapsed {
                ids.insert(id.to_owned())
            } else {
                ids.remove(id)
            }
        });
        // The layout changes around the container, which should stay under the pointer.
        if let (Some(before), Some(after)) = (before, card()) {
            self.shift(false, |viewport, _, _| {
                viewport.panned(point((before.x - after.x) * viewport.scale, 0.0))
            });
        }
    }

    /// Across an edit, all of the diagram stays in sight if it can be read and nobody has moved
    /// it. Otherwise its axis stays where it was.
    pub fn keep_up_with(self, edit: impl FnOnce()) {
        let shape = || {
            self.layout
                .with_untracked(|layout| (layout.size, layout.start.x))
        };
        let before = shape();
        edit();
        let after = shape();
        if before == after {
            return;
        }
        self.shift(false, |viewport, content, pane| {
            let whole = Viewport::opening(content, pane);
            let fits = content.height * whole.scale <= pane.height + 1.0;
            if fits && !self.is_steered.get_untracked() {
                return whole;
            }
            viewport.panned(point((before.1 - after.1) * viewport.scale, 0.0))
        });
    }

    /// A test for whether something at a place in the layout needs drawing. Tracks its answer.
    pub fn culling(self) -> impl Fn(Rect) -> bool {
        let drawn = self.drawn.get();
        move |bounds| drawn.is_none_or(|drawn| drawn.overlaps(bounds))
    }

    fn steer(self, glide: bool, change: impl FnOnce(Viewport, Size, Size) -> Viewport) {
        self.is_steered.set(true);
        self.shift(glide, change);
    }

    /// `change` is given the sizes of the content and of the pane.
    fn shift(self, glide: bool, change: impl FnOnce(Viewport, Size, Size) -> Viewport) {
        let (before, pane) = (self.viewport.get_untracked(), self.pane.get_untracked());
        let after = change(before, self.layout.read_untracked().size, pane);
        if pane.width > 0.0 && after != before {
            self.is_gliding.set(glide);
            self.viewport.set(after);
        }
    }
}
