//! The compact list of steps in a workflow's reply.

use leptos::html;
use leptos::prelude::*;

use super::conversation::Conversation;
use crate::browser::focus_soon;
use crate::model::reply::listed_steps;
use crate::model::states::{NodeState, NodeStatus};
use crate::state::Run;
use crate::ui::{Button, icon, icons, state_icon, state_words, with_code};

/// The canvas has them all.
const MOST_LISTED: usize = 60;

pub fn list(conversation: Conversation, run: Run) -> AnyView {
    // Until the user decides, only the latest turn shows its steps.
    let decided = RwSignal::new(None);
    let is_open = Memo::new(move |_| {
        decided
            .get()
            .unwrap_or_else(|| conversation.turns.read().last() == Some(&run))
    });
    let open_canvas = move || {
        conversation.windows.write().show(&run.id());
        focus_soon(format!(".window[data-run='{}']", run.id()));
    };
    view! {
        <div class="steps" aria-live="off">
            <div class="steps-head">
                <button
                    type="button"
                    class="steps-toggle"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| decided.set(Some(!is_open.get_untracked()))
                >
                    {icon(icons::LuChevronRight)}
                    <span class="tally">{move || run.states.read().tally()}</span>
                </button>
                <Button
                    label="Diagram"
                    icon=icons::LuWorkflow
                    look="quiet small"
                    on_press=open_canvas
                    attr:data-opens=run.id()
                />
            </div>
            <Show when=move || is_open.get()>{rows(run)}</Show>
        </div>
    }
    .into_any()
}

fn rows(run: Run) -> AnyView {
    let element = NodeRef::<html::Ol>::new();
    let ids = move || {
        listed_steps(&run.states.read(), MOST_LISTED)
            .iter()
            .map(|node| node.id.clone())
            .collect::<Vec<_>>()
    };
    let active = Memo::new(move |_| run.states.read().active.clone());
    let row = move |id: String| {
        let own = id.clone();
        let node = Memo::new(move |_| run.states.read().node(&own).cloned());
        let item = NodeRef::<html::Li>::new();
        Effect::new(move |_| {
            let (list, item) = (
                element.get()?,
                item.get().filter(|_| active.read().as_ref() == Some(&id))?,
            );
            request_animation_frame(move || {
                list.set_scroll_top(item.offset_top() - list.client_height() / 2)
            });
            Some(())
        });
        view! {
            <li node_ref=item class=move || node.read().as_ref().map(|node| node.state.as_str())>
                {move || node.get().map(content)}
            </li>
        }
    };
    view! {
        <ol node_ref=element tabindex="0" aria-label="Steps">
            <For each=ids key=String::clone children=row />
        </ol>
    }
    .into_any()
}

fn content(node: NodeStatus) -> AnyView {
    let state_class = if node.state == NodeState::Done {
        "visually-hidden"
    } else {
        "step-state"
    };
    view! {
        <div class="step" style=format!("--depth:{}", node.depth.min(6))>
            {state_icon(node.state)}
            <span class="step-label">{node.label.clone()}</span>
            {node.counter().map(|counter| view! { <span class="muted">{counter}</span> })}
            <span class=state_class>{state_words(node.state)}</span>
            {node
                .error
                .clone()
                .map(|error| view! { <p class="step-error">{with_code(&error)}</p> })}
        </div>
    }
    .into_any()
}
