//! The places between steps: each a "+" button, and somewhere to drop a step.

use baton_api::EntryKind;
use baton_frontend::model::geometry::{Point, Rect};
use baton_frontend::model::layout::{Gap, Layout};
use baton_frontend::ui::{icon, icons};
use baton_lang::{ActionIx, LaneIx, Place};
use leptos::prelude::*;

use super::super::state::{Editor, Overlay};

/// A step that is let go further than this from every gap stays where it was.
const REACH: f64 = 150.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Drag {
    pub step: ActionIx,
    /// In the pane.
    pub at: Point,
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}

fn around(center: Point) -> Rect {
    Rect::new(center.x, center.y, 0.0, 0.0).grown(12.0)
}

fn place_of(editor: Editor, layout: &Layout, gap: &Gap) -> Option<Place> {
    let lane = match gap.lane.map(|lane| &layout.lanes[lane]) {
        None => LaneIx(0),
        Some(lane) => {
            let owner = editor.document.step_of(&layout.nodes[lane.container].key)?;
            *editor
                .document
                .last_parsed
                .read_untracked()
                .program
                .actions
                .get(owner.0)?
                .lanes
                .get(lane.index)?
        }
    };
    Some(Place {
        lane,
        index: gap.index,
    })
}

pub(super) fn nearest(editor: Editor, drag: Drag) -> Option<Place> {
    let (layout, at) = (
        editor.selection.camera.layout.read(),
        editor.selection.camera.viewport.get().to_content(drag.at),
    );
    let gap = layout
        .gaps
        .iter()
        .min_by(|a, b| distance(a.center, at).total_cmp(&distance(b.center, at)))?;
    let place = place_of(editor, &layout, gap).filter(|_| distance(gap.center, at) < REACH)?;
    editor
        .document
        .last_parsed
        .read()
        .can_move(drag.step, place)
        .then_some(place)
}

pub(super) fn buttons(editor: Editor, landing: Memo<Option<Place>>) -> AnyView {
    let drawn = move || {
        let document = &editor.document.last_parsed.read().document;
        if document.is_export || document.kind() == EntryKind::Prompt {
            return Vec::new();
        }
        let (layout, is_drawn) = (
            editor.selection.camera.layout.read(),
            editor.selection.camera.culling(),
        );
        (0..layout.gaps.len())
            .filter(|index| is_drawn(around(layout.gaps[*index].center)))
            .collect::<Vec<_>>()
    };
    view! { <For each=drawn key=|index| *index children=move |index| button(editor, index, landing) /> }.into_any()
}

#[derive(Clone, PartialEq)]
struct Look {
    place: Place,
    center: Point,
    label: String,
    is_empty_lane: bool,
    /// Nothing may come between an approval's question and its lanes.
    is_closed: bool,
    /// Tab stops only at the gaps beside and inside the selected step.
    is_near: bool,
}

fn look(editor: Editor, index: usize) -> Option<Look> {
    let (layout, draft) = (
        editor.selection.camera.layout.read(),
        editor.document.last_parsed.read(),
    );
    let gap = layout.gaps.get(index)?;
    let (place, program) = (place_of(editor, &layout, gap)?, &draft.program);
    let lane = program.lanes.get(place.lane.0);
    let (steps, owner) = (
        lane.map_or(&[][..], |lane| &lane.actions),
        lane.and_then(|lane| lane.owner),
    );
    let before = place
        .index
        .checked_sub(1)
        .and_then(|index| steps.get(index))
        .copied();
    let name = |step: ActionIx| {
        program[step]
            .display_name
            .as_deref()
            .unwrap_or(&program[step].id)
    };
    let label = match (before, owner) {
        (Some(step), _) => format!("Add a step after {}", name(step)),
        (None, Some(owner)) => format!(
            "Add a step to {} of {}",
            program[place.lane].label,
            name(owner)
        ),
        (None, None) => "Add a step at the start".to_owned(),
    };
    let is_near = match editor.selection.step.get() {
        None => owner.is_none() && place.index == 0,
        selected => [
            before,
            steps.get(place.index).copied(),
            owner.filter(|_| place.index == 0),
        ]
        .contains(&selected),
    };
    Some(Look {
        place,
        center: gap.center,
        label,
        is_empty_lane: steps.is_empty(),
        is_closed: draft.splits_approval(place),
        is_near,
    })
}

fn button(editor: Editor, index: usize, landing: Memo<Option<Place>>) -> AnyView {
    let look = Memo::new(move |_| look(editor, index));
    let is = move |test: fn(&Look) -> bool| look.read().as_ref().is_some_and(test);
    let place = move || look.read().as_ref().map(|look| look.place);
    view! {
        <button
            type="button"
            class="gap"
            class:empty-lane=move || is(|look| look.is_empty_lane)
            class:landing=move || landing.get().is_some_and(|landing| Some(landing) == place())
            style=move || look.read().as_ref().map(|look| around(look.center).css())
            aria-label=move || look.get().map(|look| look.label)
            title="Add a step"
            hidden=move || is(|look| look.is_closed)
            tabindex=move || if is(|look| look.is_near) { "0" } else { "-1" }
            on:click=move |_| _ = untrack(place).map(|place| editor.open(Overlay::Palette(place)))
        >
            {icon(icons::LuPlus)}
        </button>
    }
    .into_any()
}
