use baton_frontend::browser::{recall, remember, screen_size};
use baton_frontend::model::geometry::Point;
use baton_frontend::ui::DragHandle;
use leptos::prelude::*;

/// The size of a pane, which the browser remembers, and the handle before it.
pub fn boundary(
    label: &'static str,
    key: &'static str,
    usual: f64,
    is_level: bool,
) -> (Signal<String>, AnyView) {
    let size = RwSignal::new(
        recall(key)
            .and_then(|size| size.parse().ok())
            .unwrap_or(usual),
    );
    let on_move = move |by: Point| {
        let (by, room) = if is_level {
            (by.y, screen_size().height)
        } else {
            (by.x, screen_size().width)
        };
        size.update(|size| *size = (*size - by).min(room * 0.7).max(180.0));
        remember(key, Some(&size.get_untracked().to_string()));
    };
    let class = if is_level {
        "editor-boundary level"
    } else {
        "editor-boundary"
    };
    (
        Signal::derive(move || format!("{}px", size.get())),
        view! { <DragHandle label class on_move /> }.into_any(),
    )
}
