//! The list of keys.

use std::sync::Arc;

use baton_api::Key;
use leptos::prelude::*;

use super::key_form;
use crate::browser::{focus_soon, local_time, now};
use crate::client;
use crate::state::{AppState, Remote};
use crate::ui::{
    Button, Confirmation, Dialog, EmptyState, IconButton, Submission, Tone, badge, confirm, icon,
    icons, placeholder, secret_dialog,
};

pub(super) fn dialog(app: AppState) -> AnyView {
    let keys = Remote::<Vec<Key>>::new(move || Some(client::people::keys()));
    let (is_adding, made, submission) = (
        RwSignal::new(false),
        RwSignal::new(None),
        Submission::default(),
    );
    // Also after a failure, as a key may have been made whose answer was lost.
    let on_close = Callback::new(move |key: Option<String>| {
        is_adding.set(false);
        keys.reload();
        made.set(key);
    });
    let shown_once = move || {
        let advice = "Copy it now, as it is not shown again. A program sends it in the header “Authorization: Bearer …”.";
        Some(secret_dialog(
            "Your new key",
            advice.to_owned(),
            made.get()?,
            Callback::new(move |()| made.set(None)),
        ))
    };
    view! {
        <Dialog title="Keys" class="settings keys" on_close=move || app.navigation.is_keys_open.set(false)>
            <div class="panel" tabindex="-1">
                <div class="settings-lead">
                    <p class="muted">"With a key, a program acts in your name."</p>
                    <Button label="New key" icon=icons::LuPlus look="primary" attr:autofocus=true on_press=move || is_adding.set(true) />
                </div>
                {submission.notice()}
                {placeholder(keys)}
                <Show when=move || keys.value.read().as_ref().is_some_and(Vec::is_empty)>
                    <EmptyState icon=icons::LuKeyRound title="No keys" text="Make one for each program that starts workflows." />
                </Show>
                <ul>
                    <For
                        each=move || keys.value.get().unwrap_or_default()
                        key=|key| key.id.clone()
                        children=move |key| row(app, key, keys, submission)
                    />
                </ul>
            </div>
            <Show when=move || is_adding.get()>{key_form::dialog(app, on_close)}</Show>
            {shown_once}
        </Dialog>
    }
    .into_any()
}

fn row(app: AppState, key: Key, keys: Remote<Vec<Key>>, submission: Submission) -> AnyView {
    let name_of =
        |id: &String| untrack(|| app.library.entry(id)).map_or(id.clone(), |entry| entry.name);
    let reach = match &key.workflows {
        Some(ids) => format!(
            "Starts only {}",
            ids.iter().map(name_of).collect::<Vec<_>>().join(", ")
        ),
        None if key.is_own => "Does all that you can".to_owned(),
        None => "Does all that its owner can".to_owned(),
    };
    let has_expired = key.expires_at.is_some_and(|at| at <= now());
    let life = match key.expires_at {
        Some(at) => format!(
            "{} {}",
            if has_expired { "Expired" } else { "Expires" },
            local_time(at)
        ),
        None => "Never expires".to_owned(),
    };
    let (id, name) = (StoredValue::new(key.id), key.name.clone());
    let delete = move || {
        let request = client::people::delete_key(&id.read_value());
        submission.send_in_turn(async move {
            let deleted = request.await;
            keys.reload();
            focus_soon(".keys .panel");
            // Another tab has deleted it.
            deleted.or_else(|failure| failure.is_not_found().then_some(()).ok_or(failure))
        });
    };
    let ask = move || {
        confirm(Confirmation {
            title: "Delete this key?",
            text: format!("A program that uses “{name}” is refused from now on."),
            action: "Delete",
            on_confirm: Arc::new(delete),
        })
    };
    view! {
        <li class="entry">
            <span class="tile workflow">{icon(icons::LuKeyRound)}</span>
            <div class="entry-text">
                <div class="entry-name">
                    <strong>{key.name}</strong>
                    {(!key.is_own).then(|| badge(Tone::Neutral, &key.owner))}
                    {has_expired.then(|| badge(Tone::Warning, "Expired"))}
                </div>
                <p class="muted">{format!("{reach} · {life}")}</p>
            </div>
            <div class="entry-actions">
                <IconButton label="Delete" icon=icons::LuTrash2 look="small" on_press=ask />
            </div>
        </li>
    }
    .into_any()
}
