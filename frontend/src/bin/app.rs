//! The entry point of the chat and runs pages.

fn main() {
    #[cfg(target_arch = "wasm32")]
    leptos::mount::mount_to_body(|| "Baton");
}
