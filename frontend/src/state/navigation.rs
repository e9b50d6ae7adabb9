//! Which page is on screen, and what is open over it.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::browser::focus_soon;
use crate::model::route::Route;

#[derive(Clone, Copy)]
pub struct Navigation {
    pub route: RwSignal<Route>,
    pub is_library_open: RwSignal<bool>,
    pub is_settings_open: RwSignal<bool>,
    pub is_keys_open: RwSignal<bool>,
    pub is_password_open: RwSignal<bool>,
    /// The agent whose form is open: its file id, unless it is new.
    pub agent_form: RwSignal<Option<Option<String>>>,
    /// Whether the sidebar is out, on a screen too narrow to keep it there.
    pub is_menu_open: RwSignal<bool>,
}

impl Navigation {
    pub(super) fn start() -> Self {
        let navigation = Self {
            route: RwSignal::new(current_route()),
            is_library_open: RwSignal::new(false),
            is_settings_open: RwSignal::new(false),
            is_keys_open: RwSignal::new(false),
            is_password_open: RwSignal::new(false),
            agent_form: RwSignal::new(None),
            is_menu_open: RwSignal::new(false),
        };
        navigation.listen();
        navigation
    }

    pub fn go_to(self, route: Route) {
        self.is_menu_open.set(false);
        if self.route.get_untracked() != route {
            if let Ok(history) = window().history() {
                let _ = history.push_state_with_url(&JsValue::NULL, "", Some(&route.address()));
            }
            self.route.set(route);
        }
    }

    /// As [`go_to`](Self::go_to), but Back skips the present page.
    pub fn replace_with(self, route: Route) {
        if let Ok(history) = window().history() {
            let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&route.address()));
        }
        self.route.set(route);
    }

    pub fn open_menu(self) {
        self.is_menu_open.set(true);
        focus_soon(".sidebar a");
    }

    /// Keeps the address bar and the page in step, so that links can be plain anchors.
    fn listen(self) {
        window_event_listener(ev::popstate, move |_| self.route.set(current_route()));
        window_event_listener(ev::click, move |event| {
            let wants_new_tab =
                event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
            let link = event_target::<Element>(&event)
                .closest("a[href]")
                .ok()
                .flatten();
            let link = link.filter(|link| !link.has_attribute("target"));
            let Some(address) = link.and_then(|link| link.get_attribute("href")) else {
                return;
            };
            // Any address that is not one of this app's pages is the browser's to follow.
            let route = Route::parse(&address);
            if !wants_new_tab && route.address() == address {
                event.prevent_default();
                self.go_to(route);
            }
        });
    }
}

fn current_route() -> Route {
    let location = window().location();
    Route::parse(
        &(location.pathname().unwrap_or_default() + &location.search().unwrap_or_default()),
    )
}
