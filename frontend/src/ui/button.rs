use leptos::prelude::*;

use super::icon::Icon;

#[component]
pub fn Button(
    #[prop(into)] label: String,
    #[prop(optional)] icon: Option<Icon>,
    /// Any of `primary`, `danger`, `quiet`, `small` and `repeatable`, which takes a double click as two.
    #[prop(optional)]
    look: &'static str,
    #[prop(into, optional)] disabled: Signal<bool>,
    #[prop(into)] on_press: Callback<()>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class=format!("button {look}")
            disabled=disabled
            on:click=move |_| on_press.run(())
        >
            {icon.map(super::icon::icon)}
            {label}
        </button>
    }
}

#[component]
pub fn IconButton(
    #[prop(into)] label: String,
    icon: Icon,
    #[prop(optional)] look: &'static str,
    #[prop(into, optional)] disabled: Signal<bool>,
    /// Makes it a toggle.
    #[prop(into, optional)]
    pressed: Option<Signal<bool>>,
    #[prop(into)] on_press: Callback<()>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class=format!("icon-button {look}")
            title=label.clone()
            aria-label=label
            aria-pressed=move || pressed.map(|pressed| pressed.get().to_string())
            disabled=disabled
            on:click=move |_| on_press.run(())
        >
            {super::icon::icon(icon)}
        </button>
    }
}
