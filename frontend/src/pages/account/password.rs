use baton_api::NewPassword;
use leptos::prelude::*;

use crate::client;
use crate::state::AppState;
use crate::ui::form::{FormDialog, form_row, new_password_rows, text_box};
use crate::ui::{Submission, toast};

pub(super) fn dialog(app: AppState) -> AnyView {
    let (current, saving) = (RwSignal::new(String::new()), Submission::default());
    let (new_rows, new) = new_password_rows("New password");
    let close = move || app.navigation.is_password_open.set(false);
    let submit = move || {
        let (current, password) = (current.get_untracked(), new.run(()));
        saving.send(async move {
            let password = password?;
            client::people::change_password(&NewPassword { current, password }).await?;
            close();
            toast("Your password is changed, and your other sessions have ended.");
            Ok(())
        });
    };
    view! {
        <FormDialog title="Change your password" action="Change" on_submit=submit on_close=close is_busy=saving.is_busy>
            {form_row("Current password", "", text_box("password", current))}
            {new_rows}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
