//! Keeps the address bar and the page in step, so that links can be plain anchors.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::App;
use crate::model::route::Route;

pub fn current() -> Route {
    let location = window().location();
    Route::parse(
        &(location.pathname().unwrap_or_default() + &location.search().unwrap_or_default()),
    )
}

pub fn push(route: &Route) {
    if let Ok(history) = window().history() {
        let _ = history.push_state_with_url(&JsValue::NULL, "", Some(&route.address()));
    }
}

pub fn install(app: App) {
    window_event_listener(ev::popstate, move |_| app.route.set(current()));
    window_event_listener(ev::click, move |event| {
        let wants_new_tab =
            event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
        let link = event_target::<Element>(&event)
            .closest("a[href]")
            .ok()
            .flatten();
        let Some(address) = link.and_then(|link| link.get_attribute("href")) else {
            return;
        };
        // Any address that is not one of this app's pages is the browser's to follow.
        let route = Route::parse(&address);
        if !wants_new_tab && route.address() == address {
            event.prevent_default();
            app.go_to(route);
        }
    });
}
