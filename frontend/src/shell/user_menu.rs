//! Who is signed in, and what they can do about it.

use baton_api::Me;
use leptos::prelude::*;

use crate::browser::{focus, recall_in_tab, remember_in_tab};
use crate::model::people::{initials, role_name};
use crate::state::AppState;
use crate::ui::{Icon, attempt, icon, icons, toast};

const MENU: &str = "user-menu";
/// Holds the account's id while the tab is away at the provider.
const CONNECTING: &str = "baton.connecting";

pub fn menu(app: AppState) -> AnyView {
    let me = Memo::new(move |_| app.viewer.me.value.get().filter(|me| me.is_signed_in));
    (move || me.get().map(|me| content(app, me))).into_any()
}

fn content(app: AppState, me: Me) -> AnyView {
    let navigation = app.navigation;
    if recall_in_tab(CONNECTING).is_some_and(|id| Some(id) == me.id) && !me.may_connect {
        toast("Single sign-on is connected.");
    }
    remember_in_tab(CONNECTING, None);
    let facts = std::iter::once(role_name(me.role).to_owned()).chain(me.groups);
    view! {
        <button type="button" class="nav-item user" popovertarget=MENU>
            <span class="avatar" aria-hidden="true">{initials(&me.name)}</span>
            <span>{me.name}</span>
            {icon(icons::LuChevronsUpDown)}
        </button>
        <div id=MENU class="menu user-menu" popover="auto">
            <p class="menu-head">
                <strong>{me.email}</strong>
                <span class="muted">{facts.collect::<Vec<_>>().join(" · ")}</span>
            </p>
            {item("Keys", icons::LuKeyRound, Callback::new(move |()| navigation.is_keys_open.set(true)))}
            {me.has_password.then(|| {
                item("Change password", icons::LuLock, Callback::new(move |()| navigation.is_password_open.set(true)))
            })}
            {me.may_connect.then(|| view! { <a href="/sign-in/oidc" on:click=move |_| remember_in_tab(CONNECTING, me.id.as_deref())>{icon(icons::LuLink)} "Connect single sign-on"</a> })}
            {item("Sign out", icons::LuLogOut, Callback::new(move |()| attempt(app.viewer.sign_out())))}
        </div>
    }
    .into_any()
}

fn item(label: &'static str, picture: Icon, on_press: Callback<()>) -> AnyView {
    // A dialog gives the focus back to what had it, and this button is about to be hidden.
    let press = move |_| {
        focus(".nav-item.user");
        on_press.run(());
    };
    view! { <button type="button" popovertarget=MENU popovertargetaction="hide" on:click=press>{icon(picture)} {label}</button> }.into_any()
}
