//! What everybody who signs in has: their keys and their password.

mod key_form;
mod keys;
mod password;

use leptos::prelude::*;

use crate::state::AppState;

pub fn dialogs(app: AppState) -> AnyView {
    view! {
        <Show when=move || app.navigation.is_keys_open.get()>{keys::dialog(app)}</Show>
        <Show when=move || app.navigation.is_password_open.get()>{password::dialog(app)}</Show>
    }
    .into_any()
}
