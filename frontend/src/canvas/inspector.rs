//! The pane beside the graph: open questions, then tabs.

use baton_api::RunStatus;
use leptos::prelude::*;

use super::state::{CanvasState, Tab};
use super::{bars, invoked, step_log, variables};
use crate::run::{QuestionForms, Reply, retry_button, save_test_button};
use crate::ui::{EmptyState, Tone, icons, notice, tabs};

const TABS: [(Tab, &str); 4] = [
    (Tab::Reply, "Reply"),
    (Tab::Step, "Step log"),
    (Tab::Variables, "Variables"),
    (Tab::Timeline, "Timeline"),
];

/// For somebody who may not inspect the run.
const FEWER_TABS: [(Tab, &str); 2] = [TABS[0], TABS[3]];

pub(super) fn pane(canvas: CanvasState, has_reply: bool) -> AnyView {
    let CanvasState { run, tab, .. } = canvas;
    let content = move |own| {
        let is_visible = Signal::derive(move || canvas.is_visible.get() && tab.get() == own);
        let canvas = CanvasState {
            is_visible,
            ..canvas
        };
        match own {
            Tab::Reply => reply(canvas),
            Tab::Step => step_log::pane(canvas),
            Tab::Variables => variables::pane(canvas),
            Tab::Timeline => bars::pane(canvas),
        }
    };
    let can_be_kept = move || matches!(run.status.get(), RunStatus::Completed | RunStatus::Failed);
    // These are done to a whole run.
    let actions = (run.invoked_by.is_none() && run.rights().inspect).then(|| {
        view! {
            <div class="step-actions">
                {retry_button(run)} <Show when=can_be_kept>{save_test_button(run)}</Show>
            </div>
        }
    });
    let all_tabs: &[_] = if run.rights().inspect {
        &TABS
    } else {
        &FEWER_TABS
    };
    view! {
        <div class="inspector" tabindex="-1">
            <QuestionForms run=run.id() questions=run.questions answered=run.answered answering=run.answering within=run />
            {tabs(
                "Run details",
                &all_tabs[usize::from(!has_reply)..],
                tab,
                actions.into_any(),
                content,
            )}
        </div>
        {invoked::dialog(canvas)}
    }
    .into_any()
}

fn reply(CanvasState { run, .. }: CanvasState) -> AnyView {
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    let is_silent = move || {
        let view = run.view.read();
        let has_outputs = view.has_outputs && view.status == RunStatus::Completed;
        view.parts.is_empty() && !has_outputs && view.drafts.iter().all(|draft| !draft.shown)
    };
    let message = Some(run.info.read_value().message.clone()).filter(|message| !message.is_empty());
    view! {
        {message.map(|message| view! { <p class="bubble">{message}</p> })}
        <Reply run />
        {move || error.get().map(|error| notice(Tone::Danger, error.message))}
        <Show when=move || is_silent() && error.read().is_none() && run.waits_until.read().is_none()>
            <EmptyState
                icon=icons::LuMessageSquareText
                title="No messages"
                text="What the workflow says appears here, and its outputs once it has completed."
            />
        </Show>
    }
    .into_any()
}
