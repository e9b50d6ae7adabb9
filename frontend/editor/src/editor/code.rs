//! The binding to the CodeMirror box in `script/field.ts`.

use std::ops::Range;

use baton_api::Diagnostic;
use baton_edit::positions::{to_bytes, to_units};
use leptos::html;
use leptos::prelude::*;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

type Host = Closure<dyn Fn(String, String, usize) -> String>;

#[wasm_bindgen(js_namespace = batonCode)]
extern "C" {
    #[derive(Clone)]
    pub type CodeField;

    #[wasm_bindgen(constructor)]
    fn new(parent: &web_sys::HtmlElement, options: &str, text: &str, host: &Host) -> CodeField;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &CodeField, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &CodeField, json: &str);
    #[wasm_bindgen(method)]
    pub fn spotlight(this: &CodeField, from: usize, to: usize, scroll: bool);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &CodeField, at: usize);
    #[wasm_bindgen(method)]
    pub fn caret(this: &CodeField) -> usize;
    #[wasm_bindgen(method)]
    pub fn insert(this: &CodeField, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &CodeField, from: usize, to: usize, text: &str);
    #[wasm_bindgen(method, js_name = redrawChips)]
    pub fn redraw_chips(this: &CodeField);
    #[wasm_bindgen(method)]
    fn destroy(this: &CodeField);
}

struct Mounted {
    field: CodeField,
    _host: Host,
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.field.destroy();
    }
}

/// Puts a box in the element. `answer` is given a topic, the box's text, and that up to the caret.
pub fn mount(
    parent: NodeRef<html::Div>,
    options: Value,
    text: String,
    answer: impl Fn(&str, &str, &str) -> Option<String> + Copy + 'static,
) -> RwSignal<Option<CodeField>, LocalStorage> {
    let handle = RwSignal::new_local(None);
    Effect::new(move |_| {
        let host = Host::new(move |topic: String, text: String, caret: usize| {
            let before = &text[..to_bytes(&text, caret)];
            let reply = (!handle.is_disposed()).then(|| untrack(|| answer(&topic, &text, before)));
            reply.flatten().unwrap_or_default()
        });
        let parent = parent.get()?;
        let field = CodeField::new(&parent, &options.to_string(), &text, &host);
        handle.set(Some(field.clone()));
        Some(Mounted { field, _host: host })
    });
    handle
}

/// An underline for these bytes of `text`.
pub fn underline(text: &str, range: Range<usize>, problem: &Diagnostic) -> Value {
    json!({
        "from": to_units(text, range.start),
        "to": to_units(text, range.end),
        "isError": problem.is_blocking(),
        "message": problem.explanation(),
    })
}
