//! Chat messages, and their shape as records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::file::File;
use crate::value::{Record, Table, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: Arc<str>,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Arc<str>>,
    pub content: Vec<Content>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// A record, or Blank for none.
    #[serde(default, skip_serializing_if = "Value::is_blank")]
    pub metadata: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    Tool,
    System,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub kind: ContentKind,
    pub value: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media_type: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ContentKind {
    Text,
    ImageUrl,
    ImageFile,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::System => "system",
        }
    }

    /// Reads a role in any case. `agent` is the assistant.
    pub fn parse(text: &str) -> Option<Self> {
        [Self::User, Self::Assistant, Self::Tool, Self::System]
            .into_iter()
            .find(|role| role.as_str().eq_ignore_ascii_case(text))
            .or_else(|| {
                text.eq_ignore_ascii_case("agent")
                    .then_some(Self::Assistant)
            })
    }
}

impl ContentKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Text => "Text",
            Self::ImageUrl => "ImageUrl",
            Self::ImageFile => "ImageFile",
        }
    }

    /// Reads a kind in any case.
    pub fn parse(text: &str) -> Option<Self> {
        let kinds = [Self::Text, Self::ImageUrl, Self::ImageFile];
        kinds
            .into_iter()
            .find(|kind| kind.as_str().eq_ignore_ascii_case(text))
    }
}

impl Content {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self {
            kind: ContentKind::Text,
            value: text.into(),
            media_type: None,
        }
    }

    fn from_row(row: &Value) -> Self {
        let Value::Record(record) = row else {
            return Self::text(row.render());
        };
        let kind = text_field(record, &["Type", "type"]);
        let value = first_field(record, &["Value", "value", "text"]).unwrap_or(row);
        Self {
            kind: kind
                .and_then(|kind| ContentKind::parse(&kind))
                .unwrap_or(ContentKind::Text),
            value: rendered(value),
            media_type: text_field(record, &["MediaType", "mediaType"]),
        }
    }

    fn to_value(&self) -> Value {
        Value::Record(Record::of([
            ("Type", self.kind.as_str().into()),
            ("Value", self.value.clone().into()),
            ("MediaType", optional(&self.media_type)),
        ]))
    }
}

impl Message {
    /// A text message with an empty id.
    pub fn new(role: Role, text: &str) -> Self {
        Self {
            id: "".into(),
            role,
            author: None,
            content: vec![Content::text(text)],
            files: Vec::new(),
            metadata: Value::Blank,
        }
    }

    pub fn with_files(self, files: Vec<File>) -> Self {
        Self { files, ..self }
    }

    /// The text parts, joined with nothing between.
    pub fn text(&self) -> String {
        let parts = self
            .content
            .iter()
            .filter(|part| part.kind == ContentKind::Text);
        parts.map(|part| &*part.value).collect()
    }

    /// The record that formulas see.
    pub fn to_value(&self) -> Value {
        let text = match &self.content[..] {
            [only] if only.kind == ContentKind::Text => only.value.clone(),
            _ => self.text().into(),
        };
        let metadata = match &self.metadata {
            Value::Blank => Record::new().into(),
            other => other.clone(),
        };
        let mut record = Record::of([
            ("Id", self.id.clone().into()),
            ("Role", self.role.as_str().into()),
            ("Author", optional(&self.author)),
            ("Text", text.into()),
            ("Metadata", metadata),
            (
                "Content",
                Value::Table(self.content.iter().map(Content::to_value).collect()),
            ),
        ]);
        if !self.files.is_empty() {
            record.set("Files".into(), File::table(&self.files));
        }
        record.into()
    }

    /// The messages that a value stands for: text, a file, a message, a `{role, text}` or
    /// `{role, content}` record, or a table of those. Blank is none, and anything else is
    /// rendered into one user message.
    pub fn list_from(value: &Value) -> Vec<Message> {
        let mut messages = Vec::new();
        if collect(value, &mut messages) {
            messages
        } else {
            vec![Self::new(Role::User, &value.render())]
        }
    }

    fn from_record(record: &Record) -> Option<Self> {
        let role = role_of(record)?;
        let content = match first_field(record, &["Content", "content"]) {
            Some(Value::Table(parts)) if !parts.is_empty() => {
                parts.rows().iter().map(Content::from_row).collect()
            }
            Some(Value::Table(_)) | None => {
                let text = first_field(record, &["Text", "text"]);
                text.map(|text| Content::text(rendered(text)))
                    .into_iter()
                    .collect()
            }
            Some(other) => vec![Content::text(rendered(other))],
        };
        let metadata = match first_field(record, &["Metadata", "metadata"]) {
            Some(Value::Record(fields)) if !fields.is_empty() => fields.clone().into(),
            _ => Value::Blank,
        };
        Some(Self {
            id: text_field(record, &["Id", "id"]).unwrap_or_default(),
            role,
            author: text_field(record, &["Author", "author"]),
            content,
            files: first_field(record, &["Files", "files"]).map_or(Vec::new(), File::all_in),
            metadata,
        })
    }
}

/// Adds the messages in `value`. False if some part of it is not a message.
fn collect(value: &Value, messages: &mut Vec<Message>) -> bool {
    match value {
        Value::Blank => {}
        Value::Text(text) => messages.push(Message::new(Role::User, text)),
        _ if let Some(file) = File::from_value(value) => {
            messages.push(Message::new(Role::User, "").with_files(vec![file]))
        }
        Value::Record(record) => match Message::from_record(record) {
            Some(message) => messages.push(message),
            None => return false,
        },
        Value::Table(table) => {
            return table
                .rows()
                .iter()
                .all(|row| collect(&Table::item_of(row), messages));
        }
        _ => return false,
    }
    true
}

fn optional(text: &Option<Arc<str>>) -> Value {
    text.clone().map_or(Value::Blank, Value::Text)
}

fn rendered(value: &Value) -> Arc<str> {
    match value {
        Value::Text(text) => text.clone(),
        other => other.render().into(),
    }
}

fn first_field<'a>(record: &'a Record, names: &[&str]) -> Option<&'a Value> {
    names
        .iter()
        .filter_map(|name| record.get(name))
        .find(|value| !value.is_blank())
}

fn text_field(record: &Record, names: &[&str]) -> Option<Arc<str>> {
    first_field(record, names).map(rendered)
}

/// The role of a record that can stand for a message.
fn role_of(record: &Record) -> Option<Role> {
    let role = Role::parse(first_field(record, &["Role", "role"])?.as_text()?)?;
    let bodies = ["Text", "text", "Content", "content"];
    bodies
        .iter()
        .any(|name| record.get(name).is_some())
        .then_some(role)
}

/// Whether a record has the full shape that [`Message::to_value`] gives.
fn is_message(record: &Record) -> bool {
    ["Role", "Text", "Content"]
        .iter()
        .all(|name| record.get(name).is_some())
}

/// Whether a value is a message, or a table of nothing else.
pub(crate) fn is_messages(value: &Value) -> bool {
    match value {
        Value::Record(record) => is_message(record),
        Value::Table(table) => !table.is_empty() && table.rows().iter().all(is_messages),
        _ => false,
    }
}

/// A record's field. A message also answers to `role` and `text`.
pub(crate) fn field<'a>(record: &'a Record, name: &str) -> Option<&'a Value> {
    record.get(name).or_else(|| match name {
        "role" if is_message(record) => record.get("Role"),
        "text" if is_message(record) => record.get("Text"),
        _ => None,
    })
}

/// What the `MessageText` function gives.
pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::Record(record) => match first_field(record, &["Text", "text"]) {
            Some(text) => text.render().trim().into(),
            None => match Message::from_record(record) {
                Some(message) => message.text().trim().into(),
                None if is_message(record) => String::new(),
                None => value.render(),
            },
        },
        Value::Table(table) => {
            let texts = table.rows().iter().map(|row| text_of(&Table::item_of(row)));
            texts
                .filter(|text| !text.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
        }
        Value::Dynamic(dynamic) => text_of(&dynamic.to_plain()),
        other => other.render(),
    }
}
