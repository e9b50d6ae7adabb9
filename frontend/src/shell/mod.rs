//! The frame around the pages: the sidebar, and the page or dialog that is open.

mod chat_list;
mod sidebar;
mod user_menu;

use leptos::prelude::*;

use crate::agent_form;
use crate::model::route::Route;
use crate::pages::{account, chat, inbox, knowledge, library, runs, settings};
use crate::state::AppState;
use crate::ui::{icon, icons};

pub fn shell() -> AnyView {
    let app = AppState::start();
    provide_context(app.navigation);
    provide_context(app.viewer);
    // A page stays as it is when only its filter, or its knowledge base, changes.
    let page = Memo::new(move |_| match app.navigation.route.get() {
        Route::Runs(_) => Route::Runs(Default::default()),
        Route::Knowledge(_) => Route::Knowledge(None),
        other => other,
    });
    let content = move |page| match page {
        Route::NewChat => chat::new_chat_page(app),
        Route::Chat(id) => chat::chat_page(app, id),
        Route::Inbox => inbox::inbox_page(app),
        Route::Question(run, key) => inbox::question_page(app, run, key),
        Route::Knowledge(_) => knowledge::page(app),
        Route::Runs(_) => runs::history_page(app),
        Route::Run(id) => runs::run_page(app, id, Default::default()),
        Route::RunAmong(id, filter) => runs::run_page(app, id, filter),
    };
    let host = agent_form::Host {
        library: app.library,
        stream: app.session.stream,
        on_saved: Callback::new(move |_| app.library.files.reload()),
        on_close: Callback::new(move |()| app.navigation.agent_form.set(None)),
    };
    view! {
        <div class="shell" class:menu-open=app.navigation.is_menu_open>
            {sidebar::sidebar(app)}
            <div class="shell-scrim" on:click=move |_| app.navigation.is_menu_open.set(false)></div>
            <main>
                <div role="status">
                    <Show when=move || app.session.stream.is_lost.get()>
                        <p class="connection">
                            {icon(icons::LuWifiOff)} "Connection lost. Reconnecting…"
                        </p>
                    </Show>
                </div>
                <For each=move || [page.get()] key=Route::address children=content />
            </main>
        </div>
        {library::dialogs(app)}
        {account::dialogs(app)}
        <Show when=move || app.navigation.is_settings_open.get()>{settings::dialog(app)}</Show>
        {move || app.navigation.agent_form.get().map(|id| untrack(|| agent_form::dialog(host, id)))}
    }
    .into_any()
}
