//! An empty chat: the workflows, as cards.

use baton_api::{EntryKind, LibraryEntry};
use leptos::prelude::*;

use crate::model::format::count;
use crate::state::AppState;
use crate::ui::{Button, Tone, attempt, icon, icons, notice, placeholder};

const MOST_CARDS: usize = 9;

pub fn welcome(app: AppState) -> AnyView {
    let workflows = Memo::new(move |_| {
        let library = app.library.files.value.read();
        let entries = library.iter().flat_map(|library| &library.entries);
        entries
            .filter(|entry| entry.kind == EntryKind::Workflow && entry.is_runnable())
            .cloned()
            .collect::<Vec<_>>()
    });
    let cards = move || {
        workflows
            .read()
            .iter()
            .take(MOST_CARDS)
            .map(|entry| card(app, entry.clone()))
            .collect_view()
    };
    let has_no_model = move || {
        app.library
            .files
            .value
            .read()
            .as_ref()
            .is_some_and(|library| library.model.is_none())
    };
    let model_help = move || {
        let remedy = match app.viewer.is_admin() {
            true => "To connect one, choose Settings and then Add a model.",
            false => "An admin can connect one.",
        };
        let text = format!(
            "No model is connected, so the examples answer with an offline stand-in. {remedy}"
        );
        notice(Tone::Neutral, text)
    };
    let invitation = move || match workflows.read().is_empty() {
        true => "Send a message to talk to the active agent.",
        false => "Pick a workflow and send it a message, or just talk to the active agent.",
    };
    view! {
        <div class="welcome">
            <span class="brand-mark"></span>
            <h2>"What shall we run?"</h2>
            <p class="muted">{invitation}</p>
            {placeholder(app.library.files)}
            <div class="cards">{cards}</div>
            <div class="welcome-actions">
                <a class="button" href="/edit" hidden=move || !app.viewer.is_author() || app.library.read_only().is_some()>
                    {icon(icons::LuPlus)}
                    "Create a workflow"
                </a>
                <Show when=move || { workflows.read().len() > MOST_CARDS }>
                    <Button
                        label="See all workflows"
                        look="quiet"
                        on_press=move || app.navigation.is_library_open.set(true)
                    />
                </Show>
            </div>
            <Show when=has_no_model>{model_help}</Show>
        </div>
    }
    .into_any()
}

fn card(app: AppState, entry: LibraryEntry) -> AnyView {
    let id = StoredValue::new(entry.id);
    let is_target = move || app.chats.target.read().as_ref() == Some(&id.read_value());
    view! {
        <button
            type="button"
            class="card"
            aria-pressed=move || is_target().to_string()
            on:click=move |_| attempt(app.chats.set_target((!is_target()).then(|| id.get_value())))
        >
            <span class="card-head">
                <span class="tile workflow">{icon(icons::LuWorkflow)}</span>
                <strong>{entry.name}</strong>
                <span class="muted">{count(entry.actions as u64, "step")}</span>
            </span>
            <span class="card-text">{entry.description}</span>
        </button>
    }
    .into_any()
}
