//! The diagram, with what only an editor has: problems on cards, gaps, dragging and a minimap.

mod gaps;
mod minimap;

use baton_api::Diagnostic;
use baton_frontend::diagram::Diagram;
use baton_frontend::model::geometry::{Point, point};
use baton_frontend::ui::{Tone, icon, icons, notice};
use baton_lang::ActionIx;
use leptos::ev::PointerEvent;
use leptos::html;
use leptos::prelude::*;
use web_sys::Element;

use super::state::Editor;
use gaps::{Drag, distance};

/// A press that moves less than this is a click.
const SLOP: f64 = 5.0;
/// Dragging this near an edge pans the diagram.
const EDGE: f64 = 40.0;

pub fn pane(editor: Editor) -> AnyView {
    let camera = editor.selection.camera;
    let element = NodeRef::<html::Div>::new();
    let (press, drag) = (
        StoredValue::new(None::<(Option<ActionIx>, Point)>),
        RwSignal::new(None::<Drag>),
    );
    let landing = Memo::new(move |_| gaps::nearest(editor, drag.get()?));
    let position = move |event: &PointerEvent| {
        let bounds = element.get_untracked()?.get_bounding_client_rect();
        Some(point(
            f64::from(event.client_x()) - bounds.x(),
            f64::from(event.client_y()) - bounds.y(),
        ))
    };
    let on_down = move |event: PointerEvent| {
        let target = event_target::<Element>(&event);
        let inside = |selector| target.closest(selector).ok().flatten();
        let id = inside(".node-card")
            .and(inside(".node"))
            .and_then(|node| node.get_attribute("data-action-id"));
        // A second finger makes a pinch of it.
        drag.set(None);
        let counts = event.is_primary()
            && event.button() == 0
            && (id.is_some() || inside("button, .minimap").is_none());
        press.set_value(
            position(&event)
                .filter(|_| counts)
                .map(|at| (id.and_then(|id| editor.document.step_of(&id)), at)),
        );
    };
    let on_move = move |event: PointerEvent| {
        let (step, from) = press.get_value().filter(|_| event.buttons() == 1)?;
        let (step, at) = (step?, position(&event)?);
        if drag.get_untracked().is_some() || distance(from, at) > SLOP {
            element
                .get_untracked()?
                .set_pointer_capture(event.pointer_id())
                .ok()?;
            if drag
                .try_update(|drag| drag.replace(Drag { step, at }))?
                .is_none()
            {
                pan_at_edges(editor, drag);
            }
        }
        Some(())
    };
    let on_up = move |event: PointerEvent| {
        let (pressed, to) = (press.get_value(), landing.get_untracked());
        press.set_value(None);
        match (drag.try_update(Option::take).flatten(), to, pressed) {
            (Some(Drag { step, .. }), Some(to), _) => {
                editor.rearrange(|draft| draft.move_step(step, to))
            }
            (None, _, Some((None, from)))
                if position(&event).is_some_and(|at| distance(from, at) < SLOP) =>
            {
                editor.selection.show_workflow()
            }
            _ => {}
        }
    };
    let cancel = move || {
        press.set_value(None);
        drag.set(None);
    };
    let ghost = move || {
        let Drag { step, at } = drag.get()?;
        let label = editor
            .document
            .outline
            .read()
            .0
            .walk()
            .nth(step.0)?
            .label
            .clone();
        Some(view! {
            <div class="drag-ghost" style:translate=format!("{}px {}px", at.x + 14.0, at.y + 10.0)>
                {label}
            </div>
        })
    };

    // A selection made before the pane had a size is brought into view once it has one.
    Effect::new(move || {
        camera.pane.track();
        queue_microtask(move || {
            _ = camera
                .selected
                .try_get_untracked()
                .flatten()
                .map(|key| camera.reveal(&key))
        });
    });
    let states = editor.test_run.states;
    let on_select =
        Callback::new(move |key: String| editor.selection.step.set(editor.document.step_of(&key)));
    let on_trigger = Callback::new(move |()| editor.selection.show_triggers());
    let decorate = Callback::new(move |key| marks(editor, key));
    let is_stale = Memo::new(move |_| !editor.document.draft.read().document.parsed);
    view! {
        <div
            node_ref=element
            class="board"
            class:dragging=move || drag.read().is_some()
            on:pointerdown=on_down
            on:pointermove=move |event| _ = on_move(event)
            on:pointerup=on_up
            on:pointercancel=move |_| cancel()
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    cancel()
                }
            }
        >
            <Diagram camera states on_select on_trigger decorate has_movable_cards=true>
                {gaps::buttons(editor, landing)}
            </Diagram>
            {minimap::map(camera)}
            {ghost}
            {move || {
                is_stale
                    .get()
                    .then(|| notice(
                        Tone::Warning,
                        "The YAML has a mistake. This is the last diagram that could be drawn."
                            .into(),
                    ))
            }}
        </div>
    }
    .into_any()
}

/// Goes on, frame by frame, until the drag ends.
fn pan_at_edges(editor: Editor, drag: RwSignal<Option<Drag>>) {
    let Some(Drag { at, .. }) = drag.try_get_untracked().flatten() else {
        return;
    };
    let pane = editor.selection.camera.pane.get_untracked();
    let push = |at: f64, room: f64| {
        ((EDGE - at).clamp(0.0, EDGE) - (at - room + EDGE).clamp(0.0, EDGE)) / 2.0
    };
    let by = point(push(at.x, pane.width), push(at.y, pane.height));
    if by != point(0.0, 0.0) {
        editor.selection.camera.pan(by);
    }
    request_animation_frame(move || pan_at_edges(editor, drag));
}

fn marks(editor: Editor, key: String) -> AnyView {
    let id = key.clone();
    let stops = move || editor.test_run.breakpoints.read().contains(&id);
    let summary = Memo::new(move |_| {
        let by_step = editor.document.step_problems.read();
        let problems = by_step.get(&key)?;
        let messages: Vec<_> = problems
            .iter()
            .map(|problem| problem.message.as_str())
            .collect();
        Some((
            problems.iter().any(Diagnostic::is_blocking),
            problems.len(),
            messages.join("\n"),
        ))
    });
    let mark = move |(is_blocking, count, text): (bool, usize, String)| {
        view! {
            <span
                class="node-problems"
                class:blocking=is_blocking
                role="img"
                aria-label=text.clone()
                title=text
            >
                {icon(if is_blocking { icons::LuCircleAlert } else { icons::LuInfo })}
                {count}
            </span>
        }
    };
    let stop =
        || view! { <span class="node-stop" role="img" aria-label="Test runs stop here"></span> };
    (move || summary.get().map(mark), move || stops().then(stop)).into_any()
}
