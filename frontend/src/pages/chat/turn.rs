//! One message, and the run that answers it.

use baton_api::RunStatus;
use leptos::prelude::*;

use super::conversation::Conversation;
use super::steps;
use crate::model::format::{duration, usage};
use crate::model::reply;
use crate::run::{
    QuestionForms, Reply, given_files, offline_badge, release_badge, retry_button, share_button,
    status_badge,
};
use crate::state::Run;
use crate::ui::{IconButton, Tone, copy_text, icon, icons, notice};

pub fn turn(conversation: Conversation, run: Run) -> AnyView {
    let info = run.info.get_value();
    present_when_needed(conversation, run);
    let is_thinking = Memo::new(move |_| {
        let view = run.view.read();
        matches!(view.status, RunStatus::Queued | RunStatus::Running)
            && view.drafts.iter().all(|draft| !draft.shown)
            && run.waits_until.read().is_none()
    });
    let error = Memo::new(move |_| run.stored(|view| view.error.clone()));
    let failure = move || {
        let error = error
            .get()
            .filter(|_| run.status.get() == RunStatus::Failed)?;
        let states = run.states.read();
        let step = error
            .action
            .and_then(|id| states.node(&id))
            .filter(|_| !info.plain_chat);
        let place = step
            .map(|step| format!("Failed at “{}”: ", step.label))
            .unwrap_or_default();
        Some(notice(Tone::Danger, place + &error.message))
    };
    let silence = move || {
        let is_silent = run.status.get() == RunStatus::Completed
            && run.stored(|view| {
                reply::is_silent(view) && !view.has_outputs && !reply::has_files(view)
            });
        let text = match info.plain_chat {
            true => "The reply was empty.",
            false => "The workflow ended without sending a message.",
        };
        is_silent.then(|| view! { <p class="muted">{text}</p> })
    };
    let (glyph, class) = if info.plain_chat {
        (icons::LuBot, "tile agent")
    } else {
        (icons::LuWorkflow, "tile workflow")
    };
    view! {
        <article
            class="turn"
            tabindex="-1"
            data-run=run.id()
            data-run-status=move || run.status.get().as_str()
            data-sleeping=move || run.waits_until.read().is_some()
        >
            {given_files(&info)}
            {match info.origin {
                None if info.message.is_empty() && !info.files.is_empty() => ().into_any(),
                None => view! { <p class="bubble">{info.message}</p> }.into_any(),
                Some(_) => rerun_note(info.message),
            }}
            <div class="turn-head">
                <span class=class>{icon(glyph)}</span>
                <strong>{info.name}</strong>
                {(!info.plain_chat).then_some(move || status_badge(run.status.get()))}
                {info.offline.then(offline_badge)}
                {info.release.map(release_badge)}
            </div>
            {(!info.plain_chat).then(|| steps::list(conversation, run))}
            <Reply run />
            <QuestionForms run=info.id questions=run.questions answered=run.answered answering=run.answering within=run />
            {silence}
            {failure}
            <div class="step-actions">{retry_button(run)}</div>
            <Show when=move || is_thinking.get()>
                <span class="thinking" role="img" aria-label="Working">
                    <i></i>
                    <i></i>
                    <i></i>
                </span>
            </Show>
            <Show when=move || run.status.get().is_finished()>{foot(run)}</Show>
        </article>
    }
    .into_any()
}

/// The message was sent once, so it has no second bubble.
fn rerun_note(message: String) -> AnyView {
    view! {
        <p class="rerun-note muted">
            {icon(icons::LuRotateCw)} <span>"Rerun, in place of the earlier reply to"</span>
            <q>{message}</q>
        </p>
    }
    .into_any()
}

/// Opens the canvas of a run that is found in progress, and again each time it asks or fails.
fn present_when_needed(conversation: Conversation, run: Run) {
    let is_failed = Memo::new(move |_| run.status.get() == RunStatus::Failed);
    Effect::new(move |known: Option<Option<u64>>| {
        // Keys count up, so a new question has a higher one than any before it.
        let latest = run
            .questions
            .read()
            .last()
            .and_then(|question| question.key.parse().ok());
        let is_failed = is_failed.get();
        let is_needed = match known {
            None => !run.status.get_untracked().is_finished(),
            Some(known) => is_failed || latest > known,
        };
        if is_needed {
            conversation.present(run);
        }
        latest.max(known.flatten())
    });
}

fn foot(run: Run) -> AnyView {
    let view = run.view.read_untracked();
    let mut facts = Vec::new();
    facts.extend((view.status == RunStatus::Cancelled).then(|| "Stopped".to_owned()));
    facts.extend(
        view.ended_at
            .map(|end| duration(end.saturating_sub(view.info.created_at))),
    );
    facts.extend(usage(view.tokens(), view.cost()));
    let copy = move || copy_text(&reply::text(&run.view.read_untracked()));
    view! {
        <div class="turn-foot">
            {(!reply::is_silent(&view))
                .then(|| {
                    view! {
                        <IconButton
                            label="Copy reply"
                            icon=icons::LuCopy
                            look="small"
                            on_press=copy
                        />
                    }
                })} {share_button(run)} <span>{facts.join(" · ")}</span>
        </div>
    }
    .into_any()
}
