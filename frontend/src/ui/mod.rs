//! The components that every screen is made of.

mod button;
mod clipboard;
mod dialog;
mod double_press;
mod drag;
mod feedback;
pub mod files;
pub mod form;
mod icon;
mod list_grid;
mod page_head;
mod pager;
pub mod passages;
mod requests;
mod secret;
mod tabs;
mod theme;
mod toast;
mod tree;

use leptos::prelude::*;

pub use button::{Button, IconButton};
pub use clipboard::copy_text;
pub use dialog::{Confirmation, Dialog, confirm};
pub use drag::{DragHandle, PointerDrag};
pub use feedback::{
    EmptyState, Tone, badge, notice, refusal_notice, skeleton, trigger_label, with_code,
};
pub use icon::{Icon, action_icon, icon, icons, state_icon, state_words};
pub use list_grid::list_grid;
pub use page_head::PageHead;
pub use pager::Pager;
pub use requests::{Submission, attempt, placeholder, placeholder_while_outdated};
pub use secret::secret_dialog;
pub use tabs::tabs;
pub use theme::ThemeSwitch;
pub use toast::{tell_of_followers, toast};
pub use tree::ValueTree;

/// Replaces the splash screen with `page`, and hosts its toasts and confirmations.
pub fn mount(page: fn() -> AnyView) {
    console_error_panic_hook::set_once();
    if let Some(splash) = document().get_element_by_id("splash") {
        splash.remove();
    }
    double_press::guard();
    mount_to_body(move || {
        view! {
            {page()}
            {dialog::confirmations()}
            {toast::toasts()}
        }
    });
}

/// Untrusted Markdown.
pub fn markdown(text: &str) -> AnyView {
    view! { <div class="prose" inner_html=crate::model::markdown::to_html(text)></div> }.into_any()
}
