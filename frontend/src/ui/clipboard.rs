use leptos::prelude::*;

use super::toast::toast;

pub fn copy_text(text: &str) {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return toast("The browser allows copying only over HTTPS.");
    }
    let written = clipboard.write_text(text);
    leptos::task::spawn_local(async move {
        let is_copied = written.await.is_ok();
        toast(if is_copied {
            "Copied."
        } else {
            "The browser did not allow copying."
        });
    });
}
