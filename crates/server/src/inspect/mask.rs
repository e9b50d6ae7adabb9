//! Hides values under secret-looking names, and cuts long ones with a marker that says so.

use baton_api::Question;
use baton_fx::{Name, Table, Value};
use baton_lang::{MASK, is_secret_name, mask_text};
use serde_json::{Map, Value as Json};

const LONGEST_TEXT: usize = 20_000;
const LONGEST_TEXT_IN_A_VALUE: usize = 2_000;
const MOST_ITEMS: usize = 100;
/// For one value, over all its depth.
const MOST_NODES: usize = 5_000;

pub(crate) fn text(text: &str) -> String {
    cut(text, LONGEST_TEXT)
}

fn cut(text: &str, limit: usize) -> String {
    let (shown, rest) = text.split_at(text.floor_char_boundary(limit));
    let marker = if rest.is_empty() {
        String::new()
    } else {
        format!("… [cut: {} more bytes]", rest.len())
    };
    mask_text(shown) + &marker
}

/// The value found at this path.
pub(crate) fn value(path: &[Name], value: &Value) -> Json {
    if path.iter().any(|name| is_secret_name(name)) && !value.is_blank() {
        return MASK.into();
    }
    shown(value, &mut MOST_NODES.clone())
}

pub(crate) fn json(json: &Json) -> Json {
    value(&[], &Value::from_json(json))
}

fn shown(value: &Value, allowance: &mut usize) -> Json {
    *allowance = allowance.saturating_sub(1);
    match value {
        Value::Text(text) => cut(text, LONGEST_TEXT_IN_A_VALUE).into(),
        Value::Record(record) => {
            let mut fields = Map::new();
            for (name, field) in record.iter() {
                if *allowance == 0 {
                    fields.insert(
                        "…".to_owned(),
                        format!("[cut: {} more fields]", record.len() - fields.len()).into(),
                    );
                    break;
                }
                fields.insert(
                    name.to_string(),
                    if is_secret_name(name) {
                        MASK.into()
                    } else {
                        shown(field, allowance)
                    },
                );
            }
            fields.into()
        }
        Value::Table(table) => {
            let mut rows = Vec::new();
            for row in table.rows() {
                if *allowance == 0 || rows.len() == MOST_ITEMS {
                    rows.push(format!("… [cut: {} more rows]", table.len() - rows.len()).into());
                    break;
                }
                rows.push(shown(&Table::item_of(row), allowance));
            }
            rows.into()
        }
        other => {
            let mut json = other.to_json();
            whole(&mut json);
            json
        }
    }
}

/// Masks and does not cut, for programs. Text is left as it is, unless it is JSON.
pub(crate) fn whole(json: &mut Json) {
    match json {
        Json::Object(fields) => fields.iter_mut().for_each(|(name, field)| {
            if is_secret_name(name) {
                *field = MASK.into()
            } else {
                whole(field)
            }
        }),
        Json::Array(items) => items.iter_mut().for_each(whole),
        Json::String(text) if text.trim_start().starts_with(['{', '[', '`']) => {
            *text = mask_text(text)
        }
        _ => {}
    }
}

/// A person who approves a call sees all of its arguments, so they are not cut.
pub(crate) fn question(question: &mut Question) {
    question.details.iter_mut().for_each(whole);
}
