//! A secret that is shown once.

use leptos::prelude::*;

use super::button::Button;
use super::clipboard::copy_text;
use super::dialog::Dialog;
use super::icon::icons;

/// `label` says what the secret is, and `advice` what to do with it.
pub fn secret_dialog(
    label: &'static str,
    advice: String,
    secret: String,
    on_close: Callback<()>,
) -> AnyView {
    let secret = StoredValue::new(secret);
    view! {
        <Dialog title=label on_close holds_fast=true>
            <div class="dialog-body">
                <p>{advice}</p>
                <code class="shown-once" tabindex="0">{secret.get_value()}</code>
            </div>
            <div class="dialog-foot">
                <Button label="Done" on_press=on_close />
                <Button
                    label="Copy"
                    icon=icons::LuCopy
                    look="primary"
                    attr:autofocus=true
                    on_press=move || copy_text(&secret.read_value())
                />
            </div>
        </Dialog>
    }
    .into_any()
}
