//! Settings, for admins: the models that agents use, the tools and services that they may call, and the people.

mod audit;
mod connection_form;
mod connections;
mod first_admin;
mod mail;
mod model_form;
mod models;
mod people;
mod person_form;
mod tools;

use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::{Dialog, tabs};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Models,
    Tools,
    Connections,
    Mail,
    People,
    Audit,
}

/// Where nobody signs in, the last has nothing to show.
const PAGES: [(Page, &str); 6] = [
    (Page::Models, "Models"),
    (Page::Tools, "Tools"),
    (Page::Connections, "Connections"),
    (Page::Mail, "Mail"),
    (Page::People, "People"),
    (Page::Audit, "Audit"),
];

pub fn dialog(app: AppState) -> AnyView {
    let page = RwSignal::new(Page::Models);
    let content = move |own| {
        let is_shown = Signal::derive(move || page.get() == own);
        match own {
            Page::Models => models::page(app),
            Page::Tools => tools::page(app, is_shown),
            Page::Connections => connections::page(app, is_shown),
            Page::Mail => mail::page(app, is_shown),
            Page::People if app.viewer.is_signed_in() => people::page(app, is_shown),
            Page::People => first_admin::page(app),
            Page::Audit => audit::page(is_shown),
        }
    };
    let count = Memo::new(move |_| PAGES.len() - usize::from(!app.viewer.is_signed_in()));
    let pages = move || {
        let pages = &PAGES[..count.get()];
        untrack(|| tabs("Settings", pages, page, ().into_any(), content))
    };
    view! {
        <Dialog title="Settings" class="settings" on_close=move || app.navigation.is_settings_open.set(false)>
            {pages}
        </Dialog>
    }
    .into_any()
}
