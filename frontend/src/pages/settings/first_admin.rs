//! From one person on a laptop to a server that people sign in to.

use baton_api::{NewUser, Role, SignIn};
use leptos::prelude::*;

use crate::browser::focus_soon;
use crate::client;
use crate::state::AppState;
use crate::ui::form::{FormDialog, form_row, new_password_rows, text_box};
use crate::ui::{Button, EmptyState, Submission, icons, toast};

pub(super) fn page(app: AppState) -> AnyView {
    let is_open = RwSignal::new(false);
    view! {
        <EmptyState
            icon=icons::LuUsers
            title="Only you use this Baton"
            text="To invite others, first make your own account. From then on everybody signs in, and each person's chats are private."
        >
            <Button label="Make my account" look="primary" on_press=move || is_open.set(true) />
        </EmptyState>
        <Show when=move || is_open.get()>{form(app, is_open)}</Show>
    }
    .into_any()
}

fn form(app: AppState, is_open: RwSignal<bool>) -> AnyView {
    let [name, email] = [(); 2].map(|()| RwSignal::new(String::new()));
    let ((password_rows, password), saving) =
        (new_password_rows("Password"), Submission::default());
    let submit = move || {
        let (name, email, password) = (
            name.get_untracked(),
            email.get_untracked(),
            password.run(()),
        );
        saving.send(app.viewer.signing_in(async move {
            let password = password?;
            let user = NewUser {
                email: email.clone(),
                name,
                role: Role::Admin,
                password: Some(password.clone()),
                groups: Vec::new(),
            };
            match client::people::add_user(&user).await {
                // An earlier try made it, and only its answer was lost.
                Err(failure) if failure.is_signed_out() => {}
                added => drop(added?),
            }
            client::people::sign_in(&SignIn { email, password }).await?;
            toast("You are signed in as the first admin.");
            focus_soon(".settings [aria-selected='true']");
            Ok(())
        }));
    };
    view! {
        <FormDialog
            title="Make your account"
            action="Make the account"
            on_submit=submit
            on_close=move || is_open.set(false)
            is_busy=saving.is_busy
        >
            <p class="muted">
                "You become the first admin, and keep your chats and runs. Programs that call this server will need a key. Signing in cannot be switched off again."
            </p>
            {form_row("Name", "", text_box("text", name))}
            {form_row("Email", "", text_box("text", email))}
            {password_rows}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
