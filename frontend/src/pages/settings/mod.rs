//! Settings: the models that agents use, and the tools that they may call.

mod model_form;
mod models;
mod tools;

use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::{Dialog, tabs};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Models,
    Tools,
}

pub fn dialog(app: AppState) -> AnyView {
    let page = RwSignal::new(Page::Models);
    let content = move |own| match own {
        Page::Models => models::page(app),
        Page::Tools => tools::page(app, Signal::derive(move || page.get() == Page::Tools)),
    };
    view! {
        <Dialog title="Settings" class="settings" on_close=move || app.navigation.is_settings_open.set(false)>
            {tabs(
                "Settings",
                &[(Page::Models, "Models"), (Page::Tools, "Tools")],
                page,
                ().into_any(),
                content,
            )}
        </Dialog>
    }
    .into_any()
}
