//! From one run's page to the next, in the list that led there.

use baton_api::Neighbours;
use leptos::prelude::*;

use crate::browser::{focus_soon, recall_in_tab, remember_in_tab};
use crate::client;
use crate::model::route::{Route, RunFilter};
use crate::state::{AppState, Remote};
use crate::ui::{Icon, icon, icons};

/// The button that led to this page. It keeps the focus, so that Enter goes on the same way.
const PRESSED: &str = "baton.neighbour";

pub fn buttons(app: AppState, id: String, filter: RunFilter) -> AnyView {
    let filter = StoredValue::new(filter);
    let neighbours = Remote::<Neighbours>::new(move || {
        app.session.stream.track_history();
        Some(client::runs::neighbours(&id, &filter.read_value()))
    });
    if let Some(label) = recall_in_tab(PRESSED) {
        remember_in_tab(PRESSED, None);
        focus_soon(format!(".neighbours [aria-label='{label}']"));
    }
    let button = move |label: &'static str, glyph: Icon, side: fn(Neighbours) -> Option<String>| {
        let target = Memo::new(move |_| neighbours.value.get().and_then(side));
        let go = move |_| {
            if let Some(id) = target.get_untracked() {
                remember_in_tab(PRESSED, Some(label));
                app.navigation
                    .go_to(Route::run_among(id, filter.get_value()));
            }
        };
        view! {
            <button
                type="button"
                class="icon-button repeatable"
                title=label
                aria-label=label
                aria-disabled=move || target.read().is_none().to_string()
                on:click=go
            >
                {icon(glyph)}
            </button>
        }
    };
    view! {
        <div class="neighbours">
            {button("Newer run", icons::LuChevronUp, |sides| sides.newer)}
            {button("Older run", icons::LuChevronDown, |sides| sides.older)}
        </div>
    }
    .into_any()
}
