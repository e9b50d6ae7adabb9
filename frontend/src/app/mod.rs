//! The frame around the pages: sidebar, routing, and the state that they share.

mod chat_list;
mod router;
mod sidebar;
mod state;

use leptos::prelude::*;

pub(crate) use state::App;

use crate::model::route::Route;
use crate::ui::{IconButton, icon, icons};
use crate::{agent, chat, jobs, library, settings};

pub fn shell() -> AnyView {
    let app = App::new();
    provide_context(app);
    router::install(app);
    // The history page stays as it is when only its filter changes.
    let page = Memo::new(move |_| match app.route.get() {
        Route::Runs(_) => Route::Runs(Default::default()),
        other => other,
    });
    let content = move |page| match page {
        Route::NewChat => chat::new_chat_page(),
        Route::Chat(id) => chat::chat_page(id),
        Route::Runs(_) => jobs::history_page(),
        Route::Run(id) => jobs::run_page(id),
    };
    view! {
        <div class="shell" class:menu-open=app.is_menu_open>
            {sidebar::sidebar(app)}
            <div class="shell-scrim" on:click=move |_| app.is_menu_open.set(false)></div>
            <main>
                <div role="status">
                    <Show when=move || app.stream.is_lost.get()>
                        <p class="connection">
                            {icon(icons::LuWifiOff)} "Connection lost. Reconnecting…"
                        </p>
                    </Show>
                </div>
                <For each=move || [page.get()] key=Route::address children=content />
            </main>
        </div>
        {library::dialogs(app)}
        <Show when=move || app.is_settings_open.get()>{settings::dialog(app)}</Show>
        {move || app.agent_form.get().map(|id| untrack(|| agent::dialog(app, id)))}
    }
    .into_any()
}

/// The bar at the top of a page. Its title also names the tab.
#[component]
pub(crate) fn PageHead(
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let app = App::get();
    Effect::new(move || document().set_title(&format!("{} · Baton", title.get())));
    view! {
        <div class="page-head">
            <IconButton
                label="Menu"
                icon=icons::LuMenu
                look="menu-button"
                on_press=move || app.open_menu()
            />
            <h1>{title}</h1>
            {children.map(|children| children())}
        </div>
    }
}
