//! The card of one action.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;

use super::context::Scene;
use crate::browser::focused;
use crate::model::format::count;
use crate::model::layout::{Contents, NodeBox};
use crate::model::states::NodeState;
use crate::ui::{IconButton, action_icon, icons, state_icon, state_words};

/// About how many characters fit. A longer label takes the summary's line too.
const ONE_LINE: usize = 21;

pub(super) fn card(scene: Scene, key: String) -> AnyView {
    let camera = scene.camera;
    let decoration = scene.decorate.map(|decorate| decorate.run(key.clone()));
    let key = StoredValue::new(key);
    let place = Memo::new(move |_| camera.layout.read().place_of(&key.read_value()));
    // Absent only between an edit that removes the node and the removal of its card.
    let node = Memo::new(move |_| camera.layout.read().node(&key.read_value()).cloned());
    let read = move |field: fn(&NodeBox) -> String| node.read().as_ref().map(field);
    let status = Memo::new(move |_| {
        let states = scene.states?.read();
        let status = states.node(&node.read().as_ref()?.id)?;
        Some((status.state, status.counter()))
    });
    let is_selected =
        Memo::new(move |_| camera.selected.read().as_ref() == Some(&key.read_value()));
    let is_tab_stop =
        Memo::new(move |_| Some(scene.tab_stop(&camera.layout.read())) == place.get());
    let is_collapsed = Memo::new(move |_| match node.read().as_ref()?.contents {
        Contents::None => None,
        contents => Some(matches!(contents, Contents::Collapsed { .. })),
    });
    let collapse = move |wanted| {
        if let Some(node) = node
            .get_untracked()
            .filter(|node| node.contents != Contents::None)
        {
            camera.set_collapsed(&node.id, wanted);
        }
    };

    // The focus follows the selection, but only from another card.
    let button = NodeRef::<html::Button>::new();
    Effect::new(move |_| {
        let button = button.get().filter(|_| is_selected.get())?;
        let diagram = button.closest(".diagram-scene").ok()??;
        diagram
            .contains(Some(focused()?.as_ref()))
            .then(|| button.focus())
    });
    let on_key = move |event: KeyboardEvent| {
        if event.shift_key() || event.alt_key() || event.ctrl_key() || event.meta_key() {
            return;
        }
        let place = place.get_untracked().unwrap_or_default();
        match event.key().as_str() {
            "ArrowUp" => select(scene, place.saturating_sub(1)),
            "ArrowDown" => select(scene, place + 1),
            "Home" => select(scene, 0),
            "End" => select(scene, usize::MAX),
            "ArrowLeft" => collapse(true),
            "ArrowRight" => collapse(false),
            _ => return,
        }
        event.prevent_default();
    };
    let reveal_for_keyboard = move |_| {
        let button = button.try_get_untracked().flatten();
        if button.is_some_and(|button| button.matches(":focus-visible") == Ok(true)) {
            camera.reveal(&key.read_value());
        }
    };
    let fold_button = move |is_collapsed: bool| {
        let (label, icon) = match is_collapsed {
            true => ("Expand", icons::LuChevronsUpDown),
            false => ("Collapse", icons::LuChevronsDownUp),
        };
        let on_press = move || collapse(!is_collapsed);
        view! { <IconButton label icon look="node-fold" on_press attr:tabindex="-1" /> }.into_any()
    };

    view! {
        <div
            class="node"
            class:stacked=move || is_collapsed.get() == Some(true)
            class:disabled=move || node.read().as_ref().is_some_and(|node| node.disabled)
            style:translate=move || read(|node| format!("{}px {}px", node.card.x, node.card.y))
            style:width=format!("{}px", crate::model::layout::CARD.width)
            style:height=format!("{}px", crate::model::layout::CARD.height)
            data-action-id=move || read(|node| node.id.clone())
            data-state=move || status.read().as_ref().map(|(state, _)| state.as_str())
        >
            <button
                node_ref=button
                type="button"
                class="node-card"
                title=move || read(|node| {
                    format!("{}\n{}\n{}: {}", node.label, node.summary, node.kind, node.id)
                })
                tabindex=move || if is_tab_stop.get() { "0" } else { "-1" }
                aria-pressed=move || is_selected.get().to_string()
                aria-expanded=move || {
                    is_collapsed.get().map(|is_collapsed| (!is_collapsed).to_string())
                }
                on:click=move |_| _ = place.get_untracked().map(|place| select(scene, place))
                on:keydown=on_key
                on:focus=reveal_for_keyboard
            >
                {move || node.read().as_ref().map(face)}
                {move || status.get().map(|(state, counter)| marks(state, counter))}
            </button>
            {move || is_collapsed.get().map(fold_button)}
            {decoration}
        </div>
    }
    .into_any()
}

/// A place past the end stands for the last node.
fn select(scene: Scene, place: usize) {
    let key = scene.camera.layout.with_untracked(|layout| {
        layout
            .nodes
            .get(place)
            .or(layout.nodes.last())
            .map(|node| node.key.clone())
    });
    scene.camera.selected.set(key.clone());
    if let (Some(key), Some(on_select)) = (key, scene.on_select) {
        on_select.run(key);
    }
}

fn face(node: &NodeBox) -> AnyView {
    let summary = match node.contents {
        Contents::Collapsed { hidden } => format!("{} inside", count(hidden as u64, "step")),
        _ => node.summary.clone(),
    };
    let is_long = node.label.chars().nth(ONE_LINE).is_some()
        && !matches!(node.contents, Contents::Collapsed { .. });
    view! {
        {action_icon(node.category, &node.kind)}
        <span class="node-text" class:long=is_long>
            <span class="node-label">{node.label.clone()}</span>
            <span class="node-summary">{summary}</span>
        </span>
    }
    .into_any()
}

fn marks(state: NodeState, counter: Option<String>) -> AnyView {
    let is_told = matches!(
        state,
        NodeState::Skipped
            | NodeState::Waiting
            | NodeState::Sleeping(_)
            | NodeState::Failed
            | NodeState::Cancelled
    );
    view! {
        {(state != NodeState::Pending).then(|| state_icon(state))}
        <span class="node-marks">
            {counter.map(|counter| view! { <span class="node-mark">{counter}</span> })}
            <span class=if is_told {
                "node-mark state"
            } else {
                "visually-hidden"
            }>{state_words(state)}</span>
        </span>
    }
    .into_any()
}
