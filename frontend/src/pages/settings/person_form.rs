//! Inviting somebody, or changing their account.

use baton_api::{Invited, NewUser, Role, User, UserChange};
use leptos::prelude::*;

use crate::client;
use crate::model::people::{groups_in, role_help, role_name};
use crate::ui::Submission;
use crate::ui::form::{FormDialog, drop_down, form_row, text_box};

/// `on_saved` is given a new account's email and invitation.
pub(super) fn dialog(
    old: Option<User>,
    on_saved: Callback<Option<(String, Invited)>>,
    on_close: Callback<()>,
) -> AnyView {
    let typed =
        |read: fn(&User) -> String| RwSignal::new(old.as_ref().map(read).unwrap_or_default());
    let (email, name) = (
        typed(|user| user.email.clone()),
        typed(|user| user.name.clone()),
    );
    let groups = typed(|user| user.groups.join(", "));
    let chosen = RwSignal::new(
        old.as_ref()
            .map_or(Role::Member, |user| user.role)
            .as_str()
            .to_owned(),
    );
    let role = move || Role::named(&chosen.read()).unwrap_or(Role::Member);
    let mut groups_help = "Parted by commas. A workflow can be kept to some groups.".to_owned();
    if let Some(user) = old.as_ref().filter(|user| !user.provider_groups.is_empty()) {
        groups_help += &format!(" Single sign-on adds: {}.", user.provider_groups.join(", "));
    }
    let title = old
        .as_ref()
        .map_or("Invite someone".to_owned(), |user| user.email.clone());
    let (is_new, old, saving) = (old.is_none(), StoredValue::new(old), Submission::default());
    let submit = move || {
        let (email, name, groups, role) = (
            email.get_untracked(),
            name.get_untracked(),
            groups.get_untracked(),
            untrack(role),
        );
        let old = old.get_value();
        saving.send(async move {
            let invited = match old {
                // Only what was touched is sent, so that another admin's change stands.
                Some(old) => {
                    let change = UserChange {
                        name: (name != old.name).then_some(name),
                        role: (role != old.role).then_some(role),
                        groups: (groups != old.groups.join(", ")).then(|| groups_in(&groups)),
                        disabled: None,
                    };
                    client::people::change_user(&old.id, &change).await?;
                    None
                }
                None => {
                    let user = NewUser {
                        email,
                        name,
                        role,
                        password: None,
                        groups: groups_in(&groups),
                    };
                    let invited = client::people::add_user(&user).await?;
                    Some((user.email, invited))
                }
            };
            on_saved.try_run(invited);
            Ok(())
        });
    };
    let roles = Role::ALL.map(|role| (role.as_str().to_owned(), role_name(role).to_owned()));
    view! {
        <FormDialog title action=if is_new { "Make an invitation" } else { "Save" } on_submit=submit on_close is_busy=saving.is_busy>
            {is_new.then(|| form_row("Email", "", text_box("text", email)))}
            {form_row("Name", "", text_box("text", name))}
            <div>
                {form_row("Role", "", drop_down(roles.into(), chosen))}
                <p class="muted role-help" aria-live="polite">{move || role_help(role())}</p>
            </div>
            {form_row("Groups", &groups_help, text_box("text", groups))}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
