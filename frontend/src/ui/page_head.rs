use leptos::prelude::*;

use super::button::IconButton;
use super::icon::icons;
use crate::state::Navigation;

/// The bar at the top of a page. Its title also names the tab.
#[component]
pub fn PageHead(
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let navigation = expect_context::<Navigation>();
    Effect::new(move || document().set_title(&format!("{} · Baton", title.get())));
    view! {
        <div class="page-head">
            <IconButton
                label="Menu"
                icon=icons::LuMenu
                look="menu-button"
                on_press=move || navigation.open_menu()
            />
            <h1>{title}</h1>
            {children.map(|children| children())}
        </div>
    }
}
