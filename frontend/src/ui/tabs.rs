//! Tabs, which the arrow keys move between.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::browser::{arrow_direction, focus_soon, unique_id};

/// Every panel stays mounted, so that it keeps its place and what is open in it. `beside` goes at
/// the end of the row of tabs.
pub fn tabs<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    tabs: &'static [(T, &'static str)],
    current: RwSignal<T>,
    beside: AnyView,
    content: impl Fn(T) -> AnyView,
) -> AnyView {
    let prefix = StoredValue::new(unique_id());
    let id = move |place: usize| format!("{}-{place}", prefix.read_value().as_str());
    let button = move |(place, &(own, name)): (usize, &(T, &'static str))| {
        let on_key = move |event: KeyboardEvent| {
            if let Some(direction) = arrow_direction(&event).filter(|direction| direction.x != 0.0)
            {
                let next =
                    (place + tabs.len()).saturating_add_signed(direction.x as isize) % tabs.len();
                current.set(tabs[next].0);
                focus_soon(format!("#{}", id(next)));
            }
        };
        view! {
            <button
                type="button"
                role="tab"
                id=id(place)
                aria-selected=move || (current.get() == own).to_string()
                tabindex=move || if current.get() == own { "0" } else { "-1" }
                on:click=move |_| current.set(own)
                on:keydown=on_key
            >
                {name}
            </button>
        }
    };
    let panel = move |(place, &(own, _)): (usize, &(T, &str))| {
        view! {
            <div
                class="panel"
                role="tabpanel"
                tabindex="0"
                aria-labelledby=id(place)
                hidden=move || current.get() != own
            >
                {content(own)}
            </div>
        }
    };
    view! {
        <div class="tab-row">
            <div class="tabs" role="tablist" aria-label=label>
                {tabs.iter().enumerate().map(button).collect_view()}
            </div>
            {beside}
        </div>
        {tabs.iter().enumerate().map(panel).collect_view()}
    }
    .into_any()
}
