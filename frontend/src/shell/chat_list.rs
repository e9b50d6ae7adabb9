//! The stored chats in the sidebar, with renaming and deleting.

use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;

use crate::browser::{focus_soon, is_submit_key};
use crate::model::format::chat_title;
use crate::model::route::Route;
use crate::state::AppState;
use crate::ui::{Button, Confirmation, IconButton, attempt, confirm, icons, placeholder};

pub fn list(app: AppState) -> AnyView {
    let (list, shown) = (app.chats.list, app.chats.shown);
    let chats = move || list.value.get().into_iter().flatten().take(shown.get());
    let has_more = move || list.value.read().as_ref().map_or(0, Vec::len) > shown.get();
    let show_more = move || {
        focus_soon(format!(".chat-row:nth-child({}) a", shown.get_untracked()));
        app.chats.show_more();
    };
    view! {
        <div class="chat-list">
            {placeholder(app.chats.list)}
            <Show when=move || app.chats.list.value.read().as_ref().is_some_and(Vec::is_empty)>
                <p class="muted">"Your chats will appear here."</p>
            </Show> <ul>
                <For
                    each=chats
                    key=|chat| chat.id.clone()
                    children=move |chat| row(app, chat.id)
                />
            </ul>
            <Show when=has_more>
                <Button label="Show older chats" look="quiet small" on_press=show_more />
            </Show>
        </div>
    }
    .into_any()
}

fn row(app: AppState, id: String) -> AnyView {
    let route = Route::Chat(id.clone());
    let (address, id) = (route.address(), StoredValue::new(id));
    let title = Memo::new(move |_| {
        let list = app.chats.list.value.read();
        let own = list
            .iter()
            .flatten()
            .find(|chat| chat.id == *id.read_value());
        own.map(chat_title).unwrap_or_default()
    });
    let is_renaming = RwSignal::new(false);
    let ask_to_delete = move || {
        let id = id.get_value();
        confirm(Confirmation {
            title: "Delete this chat?",
            text: format!(
                "“{}” and its runs will be deleted. This cannot be undone.",
                title.get_untracked()
            ),
            action: "Delete",
            on_confirm: Arc::new(move || attempt(app.chats.delete(id.clone()))),
        });
    };
    view! {
        <li class="nav-row chat-row" class:renaming=is_renaming>
            <a
                class="nav-item"
                href=address
                aria-current=move || (*app.navigation.route.read() == route).then_some("page")
            >
                <span>{title}</span>
            </a>
            <span class="chat-actions">
                <IconButton
                    label="Rename chat"
                    icon=icons::LuPencil
                    look="small"
                    on_press=move || is_renaming.set(true)
                />
                <IconButton
                    label="Delete chat"
                    icon=icons::LuTrash2
                    look="small"
                    on_press=ask_to_delete
                />
            </span>
            <Show when=move || {
                is_renaming.get()
            }>{rename_field(app, id.get_value(), title.get_untracked(), is_renaming)}</Show>
        </li>
    }
    .into_any()
}

fn rename_field(app: AppState, id: String, title: String, is_renaming: RwSignal<bool>) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    Effect::new(move |_| {
        input
            .get()
            .map(|input| input.focus().map(|()| input.select()))
    });
    let link = format!(".chat-list a[href='{}']", Route::Chat(id.clone()).address());
    let (id, before) = (StoredValue::new(id), StoredValue::new(title.clone()));
    let finish = move |title: Option<String>| {
        // Removing the field blurs it, which must not finish a second time.
        if is_renaming.try_get_untracked() != Some(true) {
            return;
        }
        is_renaming.set(false);
        let title = title.map(|title| title.trim().to_owned());
        if let Some(title) =
            title.filter(|title| !title.is_empty() && *title != *before.read_value())
        {
            attempt(app.chats.rename(id.get_value(), title));
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if is_submit_key(&event) || event.key() == "Escape" && !event.is_composing() {
            event.prevent_default();
            finish(is_submit_key(&event).then(|| event_target_value(&event)));
            focus_soon(link.clone());
        }
    };
    view! {
        <input
            node_ref=input
            class="field"
            aria-label="Chat name"
            value=title
            on:keydown=on_key
            on:blur=move |event| finish(Some(event_target_value(&event)))
        />
    }
    .into_any()
}
