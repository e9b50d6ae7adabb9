//! What a run has said to the user, and is saying.

use baton_api::{PartContent, RunInfo, RunStatus, RunView, StepState};
use leptos::prelude::*;

use super::outputs::outputs;
use super::question::answer_key;
use crate::browser::{brief_time, recall_in_tab};
use crate::model::format::count;
use crate::model::markdown::to_html;
use crate::state::Run;
use crate::ui::files::download;
use crate::ui::passages::sources;
use crate::ui::{Button, Tone, badge, icon, icons, markdown, notice};

/// How many parts are drawn at first, from the end.
const PAGE: usize = 200;

#[component]
pub fn Reply(run: Run) -> impl IntoView {
    let limit = RwSignal::new(PAGE);
    let earlier =
        Memo::new(move |_| run.stored(|view| view.parts.len().saturating_sub(limit.get())));
    let show_earlier = move || {
        let label = Some(earlier.get()).filter(|&earlier| earlier > 0);
        let label = format!("Show earlier ({})", count(label? as u64, "message"));
        Some(view! { <Button label look="small" on_press=move || *limit.write() += PAGE /> })
    };
    let drafts = Memo::new(move |_| {
        let view = run.view.read();
        view.drafts
            .iter()
            .filter(|draft| draft.shown)
            .map(|draft| draft.step)
            .collect::<Vec<_>>()
    });
    let draft = move |step| {
        let html = move || {
            let view = run.view.read();
            view.drafts
                .iter()
                .find(|draft| draft.step == step)
                .map(|draft| to_html(&draft.text))
        };
        view! { <div class="prose draft" inner_html=move || html().unwrap_or_default()></div> }
    };
    view! {
        <div class="reply">
            {show_earlier}
            <For
                each=move || run.stored(|view| keyed_parts(view, earlier.get()))
                key=|(key, _)| *key
                children=move |((step, _), content)| part(run, step, content)
            /> <For each=move || drafts.get() key=|step| *step children=draft />
            {outputs(run)}
            {move || run.waits_until.get().map(wait_note)}
        </div>
    }
}

/// The files that it was started with.
pub fn given_files(run: &RunInfo) -> AnyView {
    if run.files.is_empty() {
        return ().into_any();
    }
    let files: Vec<_> = (run.files.iter())
        .map(|file| download(&run.id, None, file))
        .collect();
    view! { <div class="files given">{files}</div> }.into_any()
}

fn wait_note(until: i64) -> AnyView {
    let words = format!(
        "Waiting until {}. It then goes on by itself, even if this page is closed.",
        brief_time(until)
    );
    view! { <p class="wait-note">{icon(icons::LuClock)} {words}</p> }.into_any()
}

/// A part may be inserted anywhere, so it is known by its step and its place among that step's.
fn keyed_parts(view: &RunView, skipped: usize) -> Vec<((u32, usize), PartContent)> {
    let steps = view.parts.chunk_by(|one, other| one.step == other.step);
    let parts = steps
        .flat_map(|parts| parts.iter().enumerate())
        .skip(skipped);
    parts
        .map(|(place, part)| ((part.step, place), part.content.clone()))
        .collect()
}

/// One that a retry or an `onError` has dealt with is only in the step's log.
fn unfit_reply(run: Run, step: u32, text: String) -> AnyView {
    let has_failed = move || {
        let state = run.stored(|view| Some(view.steps.get(step as usize)?.state));
        run.status.get() == RunStatus::Failed && state == Some(StepState::Failed)
    };
    view! {
        <Show when=has_failed>
            <figure class="unfit-reply">
                <figcaption>"The agent's reply, which is not in the form that it must have"</figcaption>
                <pre tabindex="0">{text.clone()}</pre>
            </figure>
        </Show>
    }
    .into_any()
}

fn part(run: Run, step: u32, content: PartContent) -> AnyView {
    match content {
        PartContent::Text { text } => markdown(&text),
        PartContent::File { file } => download(&run.id(), None, &file),
        PartContent::Sources { passages } => sources(passages),
        PartContent::Answered {
            question,
            answer,
            by,
        } => view! {
            <div class="answered">
                {markdown(&question)}
                <p class="answered-text">
                    {icon(icons::LuCornerDownRight)} <span class="visually-hidden">"Answer: "</span>
                    {answer}
                    // Whoever started the run goes without saying.
                    {by.filter(|by| run.info.read_value().started_by.as_ref() != Some(by))
                        .map(|by| view! { <span class="muted">" · " {by}</span> })}
                </p>
            </div>
        }
        .into_any(),
        PartContent::TimedOut { question, key } => {
            let typed = recall_in_tab(&answer_key(&run.id(), &key));
            let unsent = typed.filter(|typed| !typed.trim().is_empty());
            view! {
                <div class="answered timed-out">
                    {markdown(&question)}
                    <p class="answered-text">
                        {icon(icons::LuTimerOff)} "Timed out before anybody answered."
                    </p>
                    {unsent.map(|typed| view! { <p class="unsent">"Not sent: " {typed}</p> })}
                </div>
            }
            .into_any()
        }
        PartContent::ToolRejected { name } => view! {
            <p class="tool-call">
                {icon(icons::LuBan)} "Did not run " <code>{name}</code>
                {badge(Tone::Neutral, "rejected")}
            </p>
        }
        .into_any(),
        PartContent::UnfitReply { text } => unfit_reply(run, step, text),
        PartContent::Truncated => notice(
            Tone::Warning,
            "This reply was cut off at its limit of tokens.".to_owned(),
        ),
        PartContent::HistoryShortened => view! {
            <p class="tool-call">
                {icon(icons::LuInfo)} "The model read only the latest part of this chat, to stay within its limits."
            </p>
        }
        .into_any(),
        PartContent::ToolCall { name, failed: false } if name.starts_with("file_search/") => view! {
            <p class="tool-call">
                {icon(icons::LuBookOpen)} "Searched " <code>{name.replacen("file_search/", "", 1)}</code>
            </p>
        }
        .into_any(),
        PartContent::ToolCall { name, failed } => view! {
            <p class="tool-call">
                {icon(icons::LuWrench)} "Used " <code>{name}</code>
                {failed.then(|| badge(Tone::Danger, "failed"))}
            </p>
        }
        .into_any(),
    }
}
