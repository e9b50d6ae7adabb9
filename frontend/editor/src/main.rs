//! The editor's page: a diagram, a form and YAML, as three views of one text.

#[cfg(target_arch = "wasm32")]
mod editor;

fn main() {
    #[cfg(target_arch = "wasm32")]
    baton_frontend::ui::mount(editor::page);
}
