//! What became of the latest due times and deliveries.

use baton_api::{TriggerEntry, TriggerOutcome, TriggerStatus};
use baton_frontend::browser::{brief_time, local_time};
use baton_frontend::client;
use baton_frontend::model::route::encode;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::check_box;
use baton_frontend::ui::{Submission, Tone, badge, placeholder, with_code};
use leptos::prelude::*;

use super::super::super::state::Editor;

pub(super) fn section(
    editor: Editor,
    saved_id: Memo<Option<String>>,
    status: Remote<TriggerStatus>,
) -> AnyView {
    let log = Memo::new(move |_| Some(status.value.read().as_ref()?.log.clone()));
    let is_empty = move || log.read().as_ref().is_some_and(Vec::is_empty);
    let is_idle = move || {
        editor.document.outline.read().0.triggers.is_empty()
            && log.read().as_ref().is_none_or(Vec::is_empty)
    };
    view! {
        <section class="starts" aria-label="Recent starts" hidden=move || saved_id.read().is_none() || is_idle()>
            <h3 class="form-label">"Recent starts"</h3>
            {placeholder(status)}
            {failure_mail(saved_id, status)}
            <p class="muted" hidden=move || !is_empty()>"Nothing has come yet."</p>
            <ol>
                <For each=move || keyed(log.get().unwrap_or_default()) key=|(key, _)| key.clone() children=|(_, entry)| row(entry) />
            </ol>
        </section>
    }
    .into_any()
}

fn failure_mail(saved_id: Memo<Option<String>>, status: Remote<TriggerStatus>) -> AnyView {
    let stored = Memo::new(move |_| Some(status.value.read().as_ref()?.mails_me));
    let (submission, is_ticked) = (Submission::default(), RwSignal::new(false));
    Effect::new(move || is_ticked.set(stored.get() == Some(Some(true))));
    let change = move |wanted: bool| {
        is_ticked.set(wanted);
        let request = client::triggers::set_failure_mail(
            saved_id.get_untracked().unwrap_or_default(),
            wanted,
        );
        submission.send_in_turn(async move {
            let outcome = request.await;
            is_ticked.try_set(wanted == outcome.is_ok());
            outcome
        });
    };
    view! {
        <div hidden=move || stored.get().flatten().is_none()>
            {check_box("Mail me when a triggered run fails", is_ticked.into(), Callback::new(change))}
            {submission.notice()}
        </div>
    }
    .into_any()
}

/// A row that stays keeps the focus on its link. Entries may be alike, so each also has a count.
fn keyed(log: Vec<TriggerEntry>) -> Vec<((String, usize), TriggerEntry)> {
    let count = |place: usize| {
        log[place..]
            .iter()
            .filter(|other| **other == log[place])
            .count()
    };
    (log.iter().enumerate())
        .map(|(place, entry)| {
            (
                (
                    serde_json::to_string(entry).unwrap_or_default(),
                    count(place),
                ),
                entry.clone(),
            )
        })
        .collect()
}

fn row(entry: TriggerEntry) -> AnyView {
    let (tone, outcome) = match entry.outcome {
        TriggerOutcome::Started if entry.has_failed => (Tone::Danger, "Failed"),
        TriggerOutcome::Started => (Tone::Success, "Started"),
        TriggerOutcome::Repeated => (Tone::Neutral, "Repeat"),
        TriggerOutcome::Skipped => (Tone::Warning, "Skipped"),
        TriggerOutcome::Refused => (Tone::Danger, "Refused"),
    };
    let link = |run: String| {
        let words = if entry.outcome == TriggerOutcome::Repeated {
            "First run"
        } else {
            "Open run"
        };
        view! { <a href=format!("/runs/{}", encode(&run)) target="_blank">{words}</a> }
    };
    view! {
        <li>
            {badge(tone, outcome)}
            <span title=local_time(entry.at)>
                {brief_time(entry.at)} <span class="muted">" · " {entry.schedule.unwrap_or("webhook".to_owned())}</span>
            </span>
            {entry.run.map(link)}
            {entry.reason.map(|reason| view! { <p class="muted">{with_code(&reason)}</p> })}
        </li>
    }
    .into_any()
}
