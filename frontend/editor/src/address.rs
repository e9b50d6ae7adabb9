use baton_frontend::model::route::decode;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

/// A parameter of the page's address.
pub fn parameter(name: &str) -> Option<String> {
    let query = window().location().search().ok()?;
    let mut pairs = query.trim_start_matches('?').split('&');
    pairs.find_map(|pair| Some(decode(pair.strip_prefix(name)?.strip_prefix('=')?)))
}

/// Changes what a reload opens.
pub fn replace(address: &str) {
    if let Ok(history) = window().history() {
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(address));
    }
}
