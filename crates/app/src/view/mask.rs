//! Hides a run's secrets, by name and by value, and cuts what is long with a marker that says so.

use baton_api::{PartialReply, Question};
use baton_engine::Redactor;
use baton_fx::{Name, Table, Value};
use baton_lang::{MASK, is_secret_name, mask_text};
use serde_json::{Map, Value as Json};

const LONGEST_TEXT: usize = 20_000;
const LONGEST_TEXT_IN_A_VALUE: usize = 2_000;
pub(super) const MOST_ITEMS: usize = 100;
/// For one value, over all its depth.
const MOST_NODES: usize = 5_000;

/// The default one knows no values. It serves for what the engine has masked already.
#[derive(Default)]
pub(super) struct Mask(pub Redactor);

/// A reply that is not for the user is data about a step, so it is masked as the step's log is.
pub(super) fn visible_draft(draft: &PartialReply, from: usize) -> PartialReply {
    let text = match draft.shown {
        true => draft.text[from..].to_owned(),
        false => Mask::default().text(&draft.text),
    };
    PartialReply { text, ..*draft }
}

impl Mask {
    pub fn text(&self, text: &str) -> String {
        self.cut(text, LONGEST_TEXT)
    }

    /// Secrets go first, so that the cut cannot leave half of one.
    pub fn cut(&self, text: &str, limit: usize) -> String {
        let text = self.0.text(text);
        let (shown, rest) = text.split_at(text.floor_char_boundary(limit));
        let marker = if rest.is_empty() {
            String::new()
        } else {
            format!("… [cut: {} more bytes]", rest.len())
        };
        mask_text(shown) + &marker
    }

    /// The value found at this path.
    pub fn value(&self, path: &[Name], value: &Value) -> Json {
        let is_secret = path.iter().any(|name| is_secret_name(name));
        self.shown(value, is_secret, &mut MOST_NODES.clone())
    }

    pub fn json(&self, json: &Json) -> Json {
        self.value(&[], &Value::from_json(json))
    }

    fn shown(&self, value: &Value, is_secret: bool, allowance: &mut usize) -> Json {
        *allowance = allowance.saturating_sub(1);
        match value {
            Value::Text(text) if !is_secret => self.cut(text, LONGEST_TEXT_IN_A_VALUE).into(),
            Value::Record(record) if !is_secret => {
                let mut fields = Map::new();
                for (name, field) in record.iter() {
                    if *allowance == 0 {
                        fields.insert(
                            "…".to_owned(),
                            format!("[cut: {} more fields]", record.len() - fields.len()).into(),
                        );
                        break;
                    }
                    let field = self.shown(field, is_secret_name(name), allowance);
                    fields.insert(name.to_string(), field);
                }
                fields.into()
            }
            Value::Table(table) if !is_secret => {
                let mut rows = Vec::new();
                for row in table.rows() {
                    if *allowance == 0 || rows.len() == MOST_ITEMS {
                        rows.push(
                            format!("… [cut: {} more rows]", table.len() - rows.len()).into(),
                        );
                        break;
                    }
                    rows.push(self.shown(&Table::item_of(row), false, allowance));
                }
                rows.into()
            }
            other => self.0.value(other, is_secret).to_json(),
        }
    }

    /// Masks and does not cut, for programs. Names count in text only if it is JSON.
    pub fn whole(&self, json: &mut Json) {
        match json {
            Json::Object(fields) => fields.iter_mut().for_each(|(name, field)| match field {
                Json::Null | Json::Bool(_) => {}
                _ if is_secret_name(name) => *field = MASK.into(),
                _ => self.whole(field),
            }),
            Json::Array(items) => items.iter_mut().for_each(|item| self.whole(item)),
            Json::String(text) if text.trim_start().starts_with(['{', '[', '`']) => {
                *text = mask_text(&self.0.text(text))
            }
            Json::String(text) => *text = self.0.text(text).into_owned(),
            other => self.0.json(other),
        }
    }

    /// A person who approves a call sees all of its arguments, so they are not cut.
    pub fn question(&self, question: &mut Question) {
        question
            .details
            .iter_mut()
            .for_each(|details| self.whole(details));
    }
}
