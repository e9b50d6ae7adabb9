//! Modal dialogs. The browser's own element traps the focus and handles Escape.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::{ev, html};

use super::button::{Button, IconButton};
use super::icon::icons;
use crate::browser::{around, focused};

/// Open for as long as it is mounted. The element marked `autofocus` gets the focus.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(optional)] class: &'static str,
    #[prop(into)] on_close: Callback<()>,
    /// A click on the backdrop does not close it.
    #[prop(optional)]
    holds_fast: bool,
    /// While this holds, Escape and the × ask first.
    #[prop(optional)]
    has_changes: Option<Callback<(), bool>>,
    children: Children,
) -> impl IntoView {
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move |_| element.get().map(|dialog| dialog.show_modal()));

    let opener = StoredValue::new_local(focused());
    on_cleanup(move || {
        let opener = opener.try_get_value().flatten();
        request_animation_frame(move || {
            if let Some(opener) = opener.filter(|_| focused() == document().body()) {
                let _ = opener.focus();
            }
        });
    });

    let asks_first = move || {
        let asks = has_changes.is_some_and(|has_changes| has_changes.run(()));
        if asks {
            confirm(Confirmation {
                title: "Close without saving?",
                text: "Your changes here will be lost.".to_owned(),
                action: "Discard changes",
                on_confirm: Arc::new(move || _ = on_close.try_run(())),
            });
        }
        asks
    };
    // A browser lets only every other `cancel` event be refused.
    let on_key = move |event: ev::KeyboardEvent| {
        let is_own =
            || around(&event_target(&event), "dialog") == element.get_untracked().map(Into::into);
        if event.key() == "Escape" && !event.default_prevented() && is_own() && asks_first() {
            event.prevent_default();
        }
    };
    let close = move || _ = (!asks_first()).then(|| on_close.run(()));

    // A stray click must not throw away a form that is half filled in.
    let is_typed_in = StoredValue::new(false);
    let note_typing = move |event: ev::Event| {
        if around(&event_target(&event), "form").is_some() {
            is_typed_in.try_set_value(true);
        }
    };
    // Only the backdrop counts as the dialog itself: its content covers the rest.
    let close_from_backdrop = move |event: ev::MouseEvent| {
        if event.target() == element.get_untracked().map(Into::into) {
            event.prevent_default();
            if !holds_fast && !is_typed_in.get_value() {
                on_close.run(());
            }
        }
    };
    view! {
        <dialog
            node_ref=element
            class=format!("dialog {class}")
            aria-label=title.clone()
            on:close=move |_| _ = on_close.try_run(())
            on:keydown=on_key
            on:mousedown=close_from_backdrop
            on:input=note_typing
        >
            <div class="dialog-head">
                <h2>{title.clone()}</h2>
                <IconButton label="Close" icon=icons::LuX on_press=close />
            </div>
            {children()}
        </dialog>
    }
}

/// A question before something that cannot be undone.
#[derive(Clone)]
pub struct Confirmation {
    pub title: &'static str,
    pub text: String,
    pub action: &'static str,
    pub on_confirm: Arc<dyn Fn() + Send + Sync>,
}

static PENDING: LazyLock<ArcRwSignal<Option<Confirmation>>> = LazyLock::new(ArcRwSignal::default);

pub fn confirm(confirmation: Confirmation) {
    PENDING.set(Some(confirmation));
}

pub(super) fn confirmations() -> AnyView {
    let close = || PENDING.set(None);
    let dialog = move |Confirmation {
                           title,
                           text,
                           action,
                           on_confirm,
                       }| {
        let accept = move || {
            if PENDING.read_untracked().is_some() {
                on_confirm();
                close();
            }
        };
        view! {
            <Dialog title on_close=close>
                <p class="dialog-body">{text}</p>
                <div class="dialog-foot">
                    <Button label="Cancel" on_press=close attr:autofocus=true />
                    <Button label=action look="danger" on_press=accept />
                </div>
            </Dialog>
        }
    };
    (move || PENDING.get().map(dialog)).into_any()
}
