//! The pages that only authors download: the editor, evaluations and costs.

#[cfg(target_arch = "wasm32")]
mod address;
#[cfg(target_arch = "wasm32")]
mod costs;
#[cfg(target_arch = "wasm32")]
mod editor;
#[cfg(target_arch = "wasm32")]
mod evaluations;
#[cfg(target_arch = "wasm32")]
mod frame;
#[cfg(target_arch = "wasm32")]
mod picker;

fn main() {
    #[cfg(target_arch = "wasm32")]
    baton_frontend::ui::mount(|| {
        let path = leptos::prelude::window()
            .location()
            .pathname()
            .unwrap_or_default();
        match path.strip_prefix("/evaluations/") {
            Some(id) => evaluations::page(baton_frontend::model::route::decode(id)),
            None if path == "/costs" => costs::page(),
            None => editor::page(),
        }
    });
}
