//! One row of the list.

use baton_api::{CORE_AGENT, Diagnostic, EntryKind, LibraryEntry};
use leptos::prelude::*;

use super::state::LibraryDialog;
use crate::client;
use crate::model::format::count;
use crate::model::route::editor_address;
use crate::run::{offline_badge, release_badge};
use crate::ui::{Button, Tone, badge, icon, icons, notice, trigger_label};

pub(super) fn row(dialog: LibraryDialog, id: String) -> AnyView {
    let entry = Memo::new(move |_| dialog.app.library.entry(&id));
    view! { <li class="entry">{move || entry.get().map(|entry| content(dialog, entry))}</li> }
        .into_any()
}

fn content(dialog: LibraryDialog, entry: LibraryEntry) -> AnyView {
    let (glyph, class, kind, actions) = match entry.kind {
        EntryKind::Prompt => (
            icons::LuBot,
            "tile agent",
            "Prompt",
            agent_actions(dialog, &entry),
        ),
        EntryKind::Workflow => (
            icons::LuWorkflow,
            "tile workflow",
            "Workflow",
            workflow_actions(dialog, &entry),
        ),
    };
    let users = super::authoring::users(dialog, &entry);
    let address = format!("{}?pane=triggers", editor_address(&entry.id));
    let trigger = |own| view! { <a href=address.clone() rel="external">{trigger_label(own)}</a> };
    let triggers = (!entry.triggers.is_empty()).then(|| {
        view! { <p class="entry-triggers">{entry.triggers.iter().map(trigger).collect_view()}</p> }
    });
    let release = entry.release.filter(|_| dialog.is_author);
    let verdict = (!entry.is_runnable()).then(|| badge(Tone::Danger, "Cannot run"));
    view! {
        <span class=class>{icon(glyph)}</span>
        <div class="entry-text">
            <div class="entry-name">
                <strong title=entry.id>{entry.name}</strong>
                {dialog.is_author.then(|| badge(Tone::Neutral, kind))}
                {entry.offline.then(offline_badge)}
                {release.map(|live| release_badge(live.number))}
                {release.filter(|live| live.has_changes).map(|_| badge(Tone::Warning, "Draft differs"))}
                {verdict}
            </div>
            <p class="muted">{entry.description}</p>
            {triggers}
            {users.map(|names| view! { <p class="muted entry-users">"Used by " {names}</p> })}
        </div>
        <div class="entry-actions">{actions}</div>
        <div class="entry-problems">{problems(entry.diagnostics)}</div>
    }
    .into_any()
}

fn agent_actions(dialog: LibraryDialog, entry: &LibraryEntry) -> AnyView {
    let app = dialog.app;
    let id = StoredValue::new(entry.id.clone());
    let is_active = move || {
        app.library
            .active_agent()
            .is_some_and(|agent| agent.id == *id.read_value())
    };
    let activate = move |_| dialog.change(client::settings::activate_agent(id.get_value()));
    // One button for both states, so that pressing it does not lose the focus.
    view! {
        {(entry.id != CORE_AGENT).then(|| super::authoring::file_actions(dialog, entry))}
        <button
            type="button"
            class="button small"
            class:active=is_active
            disabled=!entry.is_runnable()
            on:click=activate
        >
            {move || is_active().then(|| icon(icons::LuCheck))}
            {move || if is_active() { "Active" } else { "Activate" }}
        </button>
    }
    .into_any()
}

fn workflow_actions(dialog: LibraryDialog, entry: &LibraryEntry) -> AnyView {
    let LibraryDialog {
        app,
        submission,
        job,
        ..
    } = dialog;
    let authoring = (dialog.is_author).then(|| super::authoring::file_actions(dialog, entry));
    let disabled = !entry.is_runnable();
    let entry = StoredValue::new(entry.clone());
    let run_in_chat = move || {
        let id = entry.read_value().id.clone();
        submission.send_in_turn(app.chats.set_target(Some(id)));
    };
    view! {
        {authoring}
        <Button
            label="Run as job"
            look="quiet small"
            disabled
            on_press=move || job.set(Some(entry.get_value()))
        />
        <Button label="Run in chat" icon=icons::LuPlay look="small" disabled on_press=run_in_chat />
    }
    .into_any()
}

/// The first thing that blocks the file is always in sight; the rest unfold.
fn problems(mut problems: Vec<Diagnostic>) -> AnyView {
    problems.sort_by_key(|problem| !problem.is_blocking());
    let first = problems
        .first()
        .is_some_and(Diagnostic::is_blocking)
        .then(|| problems.remove(0));
    let noun = if first.is_some() {
        "more problem"
    } else {
        "note"
    };
    let rest = (!problems.is_empty()).then(|| {
        view! {
            <details>
                <summary>{count(problems.len() as u64, noun)}</summary>
                {problems.into_iter().map(problem).collect_view()}
            </details>
        }
    });
    view! {
        {first.map(problem)}
        {rest}
    }
    .into_any()
}

fn problem(problem: Diagnostic) -> AnyView {
    let tone = if problem.is_blocking() {
        Tone::Danger
    } else {
        Tone::Neutral
    };
    let hint = problem
        .hint
        .map(|hint| format!("\n{hint}"))
        .unwrap_or_default();
    notice(
        tone,
        format!("Line {}: {}{hint}", problem.line, problem.message),
    )
}
