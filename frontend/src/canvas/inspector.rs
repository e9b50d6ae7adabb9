//! The pane beside the graph: open questions, then tabs.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::{Watch, step_log, variables};
use crate::run::{QuestionForms, Reply};
use crate::ui::browser::{arrow_direction, focus_soon, unique_id};
use crate::ui::{EmptyState, Tone, icons, notice};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Reply,
    Step,
    Variables,
}

const TABS: [(Tab, &str); 3] = [
    (Tab::Reply, "Reply"),
    (Tab::Step, "Step log"),
    (Tab::Variables, "Variables"),
];

pub(super) fn pane(watch: Watch, has_reply: bool) -> AnyView {
    let Watch { run, tab, .. } = watch;
    let tabs = &TABS[usize::from(!has_reply)..];
    let prefix = StoredValue::new(unique_id());
    let id = move |tab: Tab| format!("{}-{}", prefix.read_value().as_str(), tab as u8);
    let button = move |(place, &(own, name)): (usize, &(Tab, &'static str))| {
        let on_key = move |event: KeyboardEvent| {
            if let Some(direction) = arrow_direction(&event).filter(|direction| direction.x != 0.0)
            {
                let (next, _) = tabs
                    [(place + tabs.len()).saturating_add_signed(direction.x as isize) % tabs.len()];
                tab.set(next);
                focus_soon(format!("#{}", id(next)));
            }
        };
        view! {
            <button
                type="button"
                role="tab"
                id=id(own)
                aria-selected=move || (tab.get() == own).to_string()
                tabindex=move || if tab.get() == own { "0" } else { "-1" }
                on:click=move |_| tab.set(own)
                on:keydown=on_key
            >
                {name}
            </button>
        }
    };
    // Every panel stays mounted, so that it keeps its place and what is open in it.
    let panel = move |&(own, _): &(Tab, &str)| {
        let is_visible = Signal::derive(move || watch.is_visible.get() && tab.get() == own);
        let watch = Watch {
            is_visible,
            ..watch
        };
        let content = match own {
            Tab::Reply => reply(watch),
            Tab::Step => step_log::pane(watch),
            Tab::Variables => variables::pane(watch),
        };
        view! {
            <div
                class="panel"
                role="tabpanel"
                tabindex="0"
                aria-labelledby=id(own)
                hidden=move || tab.get() != own
            >
                {content}
            </div>
        }
    };
    view! {
        <div class="inspector" tabindex="-1">
            <QuestionForms run=run.id() questions=run.questions answered=run.answered />
            <div class="tabs" role="tablist" aria-label="Run details">
                {tabs.iter().enumerate().map(button).collect_view()}
            </div>
            {tabs.iter().map(panel).collect_view()}
        </div>
    }
    .into_any()
}

fn reply(Watch { run, .. }: Watch) -> AnyView {
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    let is_silent = move || {
        run.view
            .with(|view| view.parts.is_empty() && view.drafts.iter().all(|draft| !draft.shown))
    };
    let message = Some(run.info.read_value().message.clone()).filter(|message| !message.is_empty());
    view! {
        {message.map(|message| view! { <p class="bubble">{message}</p> })}
        <Reply run />
        {move || error.get().map(|error| notice(Tone::Danger, error.message))}
        <Show when=move || is_silent() && error.read().is_none()>
            <EmptyState
                icon=icons::LuMessageSquareText
                title="No messages"
                text="What the workflow says appears here. Its results are under Variables."
            />
        </Show>
    }
    .into_any()
}
