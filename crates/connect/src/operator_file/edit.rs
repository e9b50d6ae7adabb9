//! Bringing a file's text up to date with the least change to it.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

use super::error::Fault;

pub(super) fn updated(text: &str, content: &Value) -> Result<String, Fault> {
    let text = match text.contains('\n') {
        true => text.to_owned(),
        false => text.replace('\r', "\n"),
    };
    let root = CstRootNode::parse(&text, &super::syntax())
        .map_err(|error| Fault::NotJson(error.line_display()))?;
    if !root.value().is_some_and(|node| update(&node, content)) {
        root.set_value(input(content));
    }
    Ok(root.to_string())
}

/// False if the node cannot be made to hold the value, and has to be replaced.
fn update(node: &CstNode, value: &Value) -> bool {
    match (node.as_object(), node.as_array(), value) {
        (Some(object), _, Value::Object(fields)) => {
            for (name, value) in fields {
                // Of a key that is written twice, it is the last that is read.
                let mut written = object.properties().into_iter();
                match written.rfind(|field| field.decoded_name().as_ref() == Some(name)) {
                    None => drop(object.append(name, input(value))),
                    Some(field) if field.value().is_some_and(|node| update(&node, value)) => {}
                    Some(field) => field.set_value(input(value)),
                }
            }
            true
        }
        (_, Some(array), Value::Array(items)) => {
            update_list(&array, items);
            true
        }
        _ => node.to_serde_value().as_ref() == Some(value),
    }
}

/// An item keeps its element, and the comments around it, when it is changed or moved.
fn update_list(array: &CstArray, items: &[Value]) {
    let elements = array.elements();
    let mut pairs = Vec::new();
    for (from, element) in elements.iter().enumerate() {
        let old = element.to_serde_value().unwrap_or_default();
        let likenesses = items.iter().map(|item| likeness(&old, item));
        pairs.extend(likenesses.enumerate().map(|(to, like)| (like, from, to)));
    }
    pairs.sort_by_key(|(like, ..)| std::cmp::Reverse(*like));
    let mut places = vec![None; elements.len()];
    for (like, from, to) in pairs {
        if like > 0 && places[from].is_none() && !places.contains(&Some(to)) {
            update(&elements[from], &items[to]);
            places[from] = Some(to);
        }
    }
    let dropped = elements.into_iter().zip(&places);
    dropped
        .filter(|(_, place)| place.is_none())
        .for_each(|(element, _)| element.remove());
    let mut places: Vec<usize> = places.into_iter().flatten().collect();
    for (place, item) in items.iter().enumerate() {
        if !places.contains(&place) {
            array.append(input(item));
            places.push(place);
        }
    }
    if !places.is_sorted() {
        let place = |element: &CstNode| element.element_index().map(|index| places[index]);
        array.sort_elements().by_key(place);
    }
}

/// How surely the new item is the old one: by its name, or else by most of its other fields.
fn likeness(old: &Value, new: &Value) -> usize {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else {
        return usize::from(old == new);
    };
    let is_kept = |name: &str| old.get(name).is_some() && old.get(name) == new.get(name);
    match old.keys().filter(|name| is_kept(name)).count() {
        kept if is_kept("name") => kept + new.len(),
        kept if kept * 2 > old.len() => kept,
        _ => 0,
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| (name.clone(), input(value));
            CstInputValue::Object(fields.iter().map(field).collect())
        }
    }
}
