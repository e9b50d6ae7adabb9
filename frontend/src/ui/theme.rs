use leptos::prelude::*;

use super::icon::{Icon, icon, icons};
use crate::browser::{recall, remember};

/// `public/theme.js` reads this too.
const STORAGE_KEY: &str = "baton.theme";

/// Goes from the system's theme to light, to dark, and back.
#[component]
pub fn ThemeSwitch() -> impl IntoView {
    let themes: [(&str, Icon); 3] = [
        ("system", icons::LuSunMoon),
        ("light", icons::LuSun),
        ("dark", icons::LuMoon),
    ];
    let stored = recall(STORAGE_KEY);
    let place = themes
        .iter()
        .position(|(name, _)| stored.as_deref() == Some(name));
    let place = RwSignal::new(place.unwrap_or_default());
    let switch = move |_| {
        place.update(|place| *place = (*place + 1) % themes.len());
        let (name, _) = themes[place.get_untracked()];
        remember(STORAGE_KEY, Some(name));
        if let Some(root) = document().document_element() {
            let _ = root.set_attribute("data-theme", name);
        }
    };
    let label = move || format!("Theme: {}", themes[place.get()].0);
    view! {
        <button type="button" class="icon-button repeatable" title=label aria-label=label on:click=switch>
            {move || icon(themes[place.get()].1)}
        </button>
    }
}
