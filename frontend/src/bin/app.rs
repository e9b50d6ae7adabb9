//! The entry point of the chat and runs pages.

fn main() {
    #[cfg(target_arch = "wasm32")]
    baton_frontend::ui::mount(baton_frontend::shell::shell);
}
