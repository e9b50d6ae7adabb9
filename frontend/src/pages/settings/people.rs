//! The list of accounts.

use std::sync::Arc;

use baton_api::{Invited, Role, User, UserChange};
use leptos::prelude::*;

use super::person_form;
use crate::client;
use crate::model::people::{initials, role_name};
use crate::state::{AppState, Remote};
use crate::ui::{
    Button, Confirmation, IconButton, Submission, Tone, badge, confirm, icons, placeholder,
    secret_dialog,
};

/// With more than these, the list has a search box.
const FEW: usize = 8;
const MOST_SHOWN: usize = 100;

#[derive(Clone, Copy)]
struct Page {
    app: AppState,
    users: Remote<Vec<User>>,
    /// The account whose form is open, unless it is new.
    editing: RwSignal<Option<Option<User>>>,
    /// An email, and its link.
    invitation: RwSignal<Option<(String, String)>>,
    submission: Submission,
}

impl Page {
    fn show_invitation(self, email: String, invited: Invited) {
        self.invitation
            .try_set(invited.invitation.map(|link| (email, link)));
    }

    fn set_disabled(self, id: &str, disabled: bool) {
        let change = UserChange {
            disabled: Some(disabled),
            ..UserChange::default()
        };
        let request = client::people::change_user(id, &change);
        self.submission
            .send_in_turn(async move { request.await.map(|()| self.users.reload()) });
    }
}

pub(super) fn page(app: AppState, is_shown: Signal<bool>) -> AnyView {
    let page = Page {
        app,
        users: Remote::new(move || is_shown.get().then(client::people::users)),
        editing: RwSignal::new(None),
        invitation: RwSignal::new(None),
        submission: Submission::default(),
    };
    let search = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let wanted = search.read().trim().to_lowercase();
        let fits = |user: &&User| {
            let mut texts = [&user.name, &user.email]
                .into_iter()
                .chain(&user.groups)
                .chain(&user.provider_groups);
            texts.any(|text| text.to_lowercase().contains(&wanted))
        };
        let users = page.users.value.read();
        users
            .iter()
            .flatten()
            .filter(fits)
            .map(|user| user.id.clone())
            .collect::<Vec<_>>()
    });
    let remark = move || match found.read().len() {
        0 if !search.read().is_empty() => Some("Nobody matches."),
        count => (count > MOST_SHOWN).then_some("There are more. Search to find them."),
    };
    let form = move || {
        let on_saved = Callback::new(move |invited: Option<(String, Invited)>| {
            page.editing.set(None);
            page.users.reload();
            app.viewer.me.reload();
            invited
                .into_iter()
                .for_each(|(email, invited)| page.show_invitation(email, invited));
        });
        let on_close = Callback::new(move |()| {
            page.editing.set(None);
            // A request whose answer was lost may have changed the list.
            page.users.reload();
        });
        (page.editing.get()).map(|user| person_form::dialog(user, on_saved, on_close))
    };
    let invitation = move || {
        let (email, link) = page.invitation.get()?;
        let mut advice = format!(
            "Send this link to {email}. It works once, within seven days, and is not shown again."
        );
        if ["://127.0.0.1", "://localhost", "://[::1]"]
            .iter()
            .any(|host| link.contains(host))
        {
            advice += " Its address works only on this computer. To let others in, start Baton with --host and BATON_PUBLIC_URL.";
        }
        Some(secret_dialog(
            "Invitation",
            advice,
            link,
            Callback::new(move |()| page.invitation.set(None)),
        ))
    };
    view! {
        <div class="settings-lead">
            <p class="muted">"Each person's chats are private, even from admins."</p>
            <Button label="Invite someone" icon=icons::LuUserPlus look="primary" on_press=move || page.editing.set(Some(None)) />
        </div>
        <Show when=move || page.users.value.read().as_ref().is_some_and(|users| users.len() > FEW)>
            <input class="field" type="search" placeholder="Name, email or group" aria-label="Search people" bind:value=search />
        </Show>
        {page.submission.notice()}
        {placeholder(page.users)}
        <ul>
            <For
                each=move || { found.read().iter().take(MOST_SHOWN).cloned().collect::<Vec<_>>() }
                key=String::clone
                children=move |id| row(page, id)
            />
        </ul>
        {move || remark().map(|text| view! { <p class="muted">{text}</p> })}
        {form}
        {invitation}
    }
    .into_any()
}

/// Its buttons stay as the account changes, so that the focus does too.
fn row(page: Page, id: String) -> AnyView {
    let is_own = page
        .app
        .viewer
        .me
        .value
        .read_untracked()
        .as_ref()
        .is_some_and(|me| me.id.as_ref() == Some(&id));
    let user = Memo::new(move |_| {
        page.users
            .value
            .read()
            .iter()
            .flatten()
            .find(|user| user.id == id)
            .cloned()
    });
    let is = move |test: fn(&User) -> bool| user.read().as_ref().is_some_and(test);
    let invite_again = move || {
        let Some(User { id, email, .. }) = user.get_untracked() else {
            return;
        };
        let request = client::people::invite_again(&id);
        page.submission.send(async move {
            request
                .await
                .map(|invited| page.show_invitation(email, invited))
        });
    };
    let switch = move |_| match user.get_untracked() {
        Some(User {
            id, disabled: true, ..
        }) => page.set_disabled(&id, false),
        Some(User { id, name, .. }) => confirm(Confirmation {
            title: "Disable this account?",
            text: format!(
                "{name} is signed out at once, and their keys stop working. Their chats and runs are kept, and you can enable them again."
            ),
            action: "Disable",
            on_confirm: Arc::new(move || page.set_disabled(&id, true)),
        }),
        None => {}
    };
    view! {
        <li class="entry" class:disabled=move || is(|user| user.disabled)>
            {move || user.get().map(|user| summary(user, is_own))}
            <div class="entry-actions">
                <Show when=move || is(|user| user.is_invited && !user.disabled)>
                    <Button label="New link" look="quiet small" on_press=invite_again />
                </Show>
                {(!is_own).then(|| view! {
                    <button type="button" class="button quiet small" on:click=switch>
                        {move || if is(|user| user.disabled) { "Enable" } else { "Disable" }}
                    </button>
                })}
                <IconButton label="Edit" icon=icons::LuPencil look="small" on_press=move || page.editing.set(Some(user.get_untracked())) />
            </div>
        </li>
    }
    .into_any()
}

fn summary(user: User, is_own: bool) -> AnyView {
    let tone = if user.role == Role::Member {
        Tone::Neutral
    } else {
        Tone::Accent
    };
    let groups = [user.groups, user.provider_groups].concat().join(", ");
    let facts = [user.email, groups]
        .into_iter()
        .filter(|fact| !fact.is_empty() && *fact != user.name);
    let facts = facts.collect::<Vec<_>>().join(" · ");
    view! {
        <span class="avatar" aria-hidden="true">{initials(&user.name)}</span>
        <div class="entry-text">
            <div class="entry-name">
                <strong>{user.name}</strong>
                {is_own.then(|| view! { <span class="muted">"(you)"</span> })}
                {badge(tone, role_name(user.role))}
                {user.disabled.then(|| badge(Tone::Danger, "Disabled"))}
                {(user.is_invited && !user.disabled).then(|| badge(Tone::Warning, "Invited"))}
            </div>
            <p class="muted">{facts}</p>
        </div>
    }
    .into_any()
}
