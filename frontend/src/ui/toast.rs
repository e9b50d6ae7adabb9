//! Short messages that go away by themselves.

use std::sync::LazyLock;
use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::button::IconButton;
use super::icon::icons;
use crate::browser::unique_id;

const LIFETIME: Duration = Duration::from_secs(7);

/// Each message with its id. They outlive the screen that raised them.
static TOASTS: LazyLock<ArcRwSignal<Vec<(String, String)>>> = LazyLock::new(ArcRwSignal::default);

pub fn toast(message: impl Into<String>) {
    let (id, message) = (unique_id(), message.into());
    TOASTS.update(|toasts| {
        toasts.retain(|(_, known)| *known != message);
        toasts.push((id.clone(), message));
    });
    set_timeout(move || dismiss(&id), LIFETIME);
    request_animation_frame(|| _ = raise());
}

/// Puts the toasts over any dialog that is open.
fn raise() -> Option<()> {
    let toasts: HtmlElement = document().query_selector(".toasts").ok()??.unchecked_into();
    let _ = toasts.hide_popover();
    toasts.show_popover().ok()
}

fn dismiss(id: &str) {
    TOASTS.update(|toasts| toasts.retain(|(known, _)| known != id));
}

pub(super) fn toasts() -> AnyView {
    view! {
        <div class="toasts" role="status" popover="manual">
            <For each=|| TOASTS.get() key=|(id, _)| id.clone() let((id, message))>
                <div class="toast">
                    <p>{message}</p>
                    <IconButton
                        label="Dismiss"
                        icon=icons::LuX
                        look="small"
                        on_press=move || dismiss(&id)
                    />
                </div>
            </For>
        </div>
    }
    .into_any()
}

/// A save that renames a file changes others, which nobody would otherwise notice.
pub fn tell_of_followers(saved: &baton_api::FileText) {
    if !saved.followed_by.is_empty() {
        toast(format!(
            "The new name is now used in {}.",
            saved.followed_by.join(", ")
        ));
    }
}
