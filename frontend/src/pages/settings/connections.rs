//! The list of connections.

use std::sync::Arc;

use baton_api::Connection;
use leptos::prelude::*;

use super::connection_form::{self, kind_of};
use crate::client;
use crate::state::{AppState, Remote};
use crate::ui::{
    Button, Confirmation, EmptyState, IconButton, Submission, Tone, badge, confirm, icon, icons,
    notice, placeholder,
};

#[derive(Clone, Copy)]
struct Page {
    listed: Remote<Vec<Connection>>,
    /// The form is open, for this one or for a new one.
    editing: RwSignal<Option<Option<Connection>>>,
    deleting: Submission,
}

pub(super) fn page(app: AppState, is_shown: Signal<bool>) -> AnyView {
    let listed = Remote::new(move || {
        app.session.stream.track_library();
        is_shown.get().then(client::settings::connections)
    });
    let page = Page {
        listed,
        editing: RwSignal::new(None),
        deleting: Submission::default(),
    };
    let form = move |old| {
        connection_form::dialog(listed, old, Callback::new(move |()| page.editing.set(None)))
    };
    view! {
        <div class="settings-lead">
            <p class="muted">"A step that calls a web service can use a connection, and never sees its secret."</p>
            <Button
                label="Add a connection"
                icon=icons::LuPlus
                look="primary"
                on_press=move || page.editing.set(Some(None))
            />
        </div>
        {page.deleting.notice()}
        {placeholder(listed)}
        <Show when=move || listed.value.read().as_ref().is_some_and(Vec::is_empty)>
            <EmptyState
                icon=icons::LuGlobe
                title="No connections"
                text="Store a service's address and credential here, and pick it by name in a workflow."
            />
        </Show>
        <ul>
            <For
                each=move || listed.value.get().unwrap_or_default()
                key=|connection| connection.name.clone()
                children=move |connection| row(page, connection)
            />
        </ul>
        {move || page.editing.get().map(form)}
    }
    .into_any()
}

/// It outlasts a change, so that its button gets the focus back from the form.
fn row(page: Page, first: Connection) -> AnyView {
    let name = first.name.clone();
    let own = Memo::new(move |_| {
        let listed = page.listed.value.read();
        let found = listed
            .iter()
            .flatten()
            .find(|other| other.name == first.name);
        found.unwrap_or(&first).clone()
    });
    let delete = move || {
        let name = own.get_untracked().name;
        confirm(Confirmation {
            title: "Delete this connection?",
            text: format!(
                "The address and the secret of “{name}” will be forgotten. A workflow that uses it will not run."
            ),
            action: "Delete",
            on_confirm: Arc::new(move || {
                let request = client::settings::delete_connection(&name);
                page.deleting.send_in_turn(async move {
                    let deleted = request.await;
                    page.listed.reload();
                    deleted.or_else(client::Failure::unless_gone)
                });
            }),
        });
    };
    view! {
        <li class="entry">
            <span class="tile" data-category="tool">{icon(icons::LuGlobe)}</span>
            <div class="entry-text">
                <div class="entry-name">
                    <strong>{name}</strong>
                    {move || badge(Tone::Neutral, kind_of(&own.read().auth).1)}
                </div>
                <p class="muted">{move || own.get().base_url}</p>
                {move || own.get().problem.map(|problem| notice(Tone::Warning, problem))}
            </div>
            <div class="entry-actions">
                <IconButton
                    label="Edit"
                    icon=icons::LuPencil
                    look="small"
                    on_press=move || page.editing.set(Some(Some(own.get_untracked())))
                />
                <IconButton label="Delete" icon=icons::LuTrash2 look="small" on_press=delete />
            </div>
        </li>
    }
    .into_any()
}
