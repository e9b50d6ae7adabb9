use baton_api::MOST_COUNTED;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::{chat_list, user_menu};
use crate::model::route::Route;
use crate::state::AppState;
use crate::ui::{Icon, ThemeSwitch, Tone, badge, icon, icons};

pub fn sidebar(app: AppState) -> AnyView {
    let is_on_inbox = move || {
        matches!(
            *app.navigation.route.read(),
            Route::Inbox | Route::Question(..)
        )
    };
    let is_on_runs = move || {
        matches!(
            *app.navigation.route.read(),
            Route::Runs(_) | Route::Run(_) | Route::RunAmong(..)
        )
    };
    let is_on_knowledge = move || matches!(*app.navigation.route.read(), Route::Knowledge(_));
    let is_member = Memo::new(move |_| app.viewer.is_member());
    let waiting = Memo::new(move |_| app.session.stream.waiting.get());
    let count = move || {
        let text = match waiting.get() {
            0 => return None,
            MOST_COUNTED.. => format!("{}+ waiting", MOST_COUNTED - 1),
            count => format!("{count} waiting"),
        };
        Some(view! { <span class="nav-count">{badge(Tone::Warning, &text)}</span> })
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            app.navigation.is_menu_open.set(false);
        }
    };
    view! {
        <nav class="sidebar" aria-label="Main" on:keydown=on_key>
            <p class="brand">
                <span class="brand-mark"></span>
                "Baton"
            </p>
            <a
                class="nav-item"
                href="/"
                aria-current=move || (*app.navigation.route.read() == Route::NewChat).then_some("page")
            >
                {icon(icons::LuSquarePen)}
                "New chat"
            </a>
            <a class="nav-item" href="/inbox" aria-current=move || is_on_inbox().then_some("page")>
                {icon(icons::LuInbox)}
                "Inbox"
                {count}
            </a>
            <a class="nav-item" href="/runs" aria-current=move || is_on_runs().then_some("page")>
                {icon(icons::LuListChecks)}
                "Runs"
            </a>
            <a
                class="nav-item"
                href="/knowledge"
                hidden=move || !app.viewer.is_author()
                aria-current=move || is_on_knowledge().then_some("page")
            >
                {icon(icons::LuBookOpen)}
                "Knowledge"
            </a>
            <a class="nav-item" href="/costs" hidden=move || !app.viewer.is_author()>
                {icon(icons::LuChartColumn)}
                "Costs"
            </a>
            <Show when=move || app.viewer.is_admin()>
                {dialog_opener("Settings", icons::LuSettings, app.navigation.is_settings_open)}
            </Show>
            <p class="overline">"Chats"</p>
            {chat_list::list(app)}
            <div class="sidebar-foot">
                {move || match is_member.get() {
                    true => dialog_opener("Workflows", icons::LuWorkflow, app.navigation.is_library_open),
                    false => dialog_opener("Agents & Workflows", icons::LuBot, app.navigation.is_library_open),
                }}
                <ThemeSwitch />
                {user_menu::menu(app)}
            </div>
        </nav>
    }
    .into_any()
}

fn dialog_opener(label: &'static str, picture: Icon, is_open: RwSignal<bool>) -> AnyView {
    view! {
        <button
            type="button"
            class="nav-item"
            aria-haspopup="dialog"
            on:click=move |_| is_open.set(true)
        >
            {icon(picture)}
            {label}
        </button>
    }
    .into_any()
}
