//! A JSON value as a tree. Only what is open is drawn, and it stays open when the value changes.

use std::collections::HashSet;

use leptos::prelude::*;
use serde_json::Value;

use super::button::Button;
use super::icon::{icon, icons};
use crate::model::format::count;

const PAGE: usize = 100;

#[component]
pub fn ValueTree(
    #[prop(into)] name: String,
    #[prop(into)] value: Signal<Value>,
    is_open: bool,
) -> impl IntoView {
    let open = RwSignal::new(HashSet::from_iter(is_open.then(Vec::new)));
    view! { <div class="tree">{row(Tree { root: value, open }, Vec::new(), name)}</div> }
}

#[derive(Clone, Copy)]
struct Tree {
    root: Signal<Value>,
    open: RwSignal<HashSet<Vec<String>>>,
}

#[derive(Clone, PartialEq)]
enum Shape {
    /// A class, and the value as text.
    Leaf(&'static str, String),
    Branch,
}

impl Tree {
    fn with<T>(self, path: &[String], read: impl FnOnce(&Value) -> T) -> T {
        self.root.with(|root| {
            let found = path.iter().try_fold(root, |value, key| match value {
                Value::Array(items) => items.get(key.parse::<usize>().ok()?),
                other => other.get(key),
            });
            read(found.unwrap_or(&Value::Null))
        })
    }
}

fn shape(value: &Value) -> Shape {
    match value {
        Value::Null => Shape::Leaf("blank", "blank".to_owned()),
        Value::String(text) => Shape::Leaf("text", format!("\"{text}\"")),
        Value::Number(_) | Value::Bool(_) => Shape::Leaf("number", value.to_string()),
        _ if length(value) == 0 => Shape::Leaf("blank", "empty".to_owned()),
        _ => Shape::Branch,
    }
}

fn length(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Object(fields) => fields.len(),
        _ => 0,
    }
}

fn keys(value: &Value, limit: usize) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.keys().take(limit).cloned().collect(),
        other => (0..length(other).min(limit))
            .map(|index| index.to_string())
            .collect(),
    }
}

fn row(tree: Tree, path: Vec<String>, name: String) -> AnyView {
    let path = StoredValue::new(path);
    let shape = Memo::new(move |_| tree.with(&path.read_value(), shape));
    (move || match shape.get() {
        Shape::Branch => branch(tree, path, name.clone()),
        Shape::Leaf(class, text) => view! {
            <div class="tree-row">
                <span class="tree-name">{name.clone()}</span>
                <span class=format!("tree-value {class}")>{text}</span>
            </div>
        }
        .into_any(),
    })
    .into_any()
}

fn branch(tree: Tree, path: StoredValue<Vec<String>>, name: String) -> AnyView {
    let is_open = Memo::new(move |_| tree.open.read().contains(&*path.read_value()));
    let toggle = move |_| {
        let mut open = tree.open.write();
        if !open.insert(path.get_value()) {
            open.remove(&*path.read_value());
        }
    };
    let summary = move || {
        let noun = |value: &Value| if value.is_array() { "item" } else { "field" };
        tree.with(&path.read_value(), |value| {
            count(length(value) as u64, noun(value))
        })
    };
    let limit = RwSignal::new(PAGE);
    let shown = move || {
        let limit = if is_open.get() { limit.get() } else { 0 };
        tree.with(&path.read_value(), |value| keys(value, limit))
    };
    let has_more = move || is_open.get() && tree.with(&path.read_value(), length) > limit.get();
    let child = move |key: String| row(tree, [path.get_value(), vec![key.clone()]].concat(), key);
    view! {
        <button
            type="button"
            class="tree-row"
            aria-expanded=move || is_open.get().to_string()
            on:click=toggle
        >
            {icon(icons::LuChevronRight)}
            <span class="tree-name">{name}</span>
            <span class="tree-value blank">{summary}</span>
        </button>
        <div class="tree-children">
            <For each=shown key=String::clone children=child />
            <Show when=has_more>
                <Button
                    label="Show more"
                    look="quiet small"
                    on_press=move || *limit.write() += PAGE
                />
            </Show>
        </div>
    }
    .into_any()
}
