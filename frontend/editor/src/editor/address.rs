use baton_frontend::model::route::decode;
use leptos::prelude::*;

/// A parameter of the page's address.
pub fn parameter(name: &str) -> Option<String> {
    let query = window().location().search().ok()?;
    let mut pairs = query.trim_start_matches('?').split('&');
    pairs.find_map(|pair| Some(decode(pair.strip_prefix(name)?.strip_prefix('=')?)))
}
