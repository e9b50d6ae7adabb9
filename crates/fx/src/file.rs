//! Files, as the records that stand for them. Their bytes are kept elsewhere.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::{Record, Table, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct File {
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub media_type: Arc<str>,
    pub size: u64,
}

impl File {
    pub fn to_value(&self) -> Value {
        Value::Record(Record::of([
            ("Id", self.id.clone().into()),
            ("Name", self.name.clone().into()),
            ("MediaType", self.media_type.clone().into()),
            ("Size", Value::Decimal(self.size.into())),
        ]))
    }

    pub fn from_value(value: &Value) -> Option<Self> {
        let Value::Record(record) = value else {
            return None;
        };
        let text = |name| match record.get(name)? {
            Value::Text(text) => Some(text.clone()),
            _ => None,
        };
        Some(Self {
            id: text("Id").filter(|id| is_ours(id))?,
            name: text("Name")?,
            media_type: text("MediaType")?,
            size: record.get("Size")?.as_f64()? as u64,
        })
    }

    /// The files anywhere in a value.
    pub fn all_in(value: &Value) -> Vec<Self> {
        match value {
            _ if let Some(file) = Self::from_value(value) => vec![file],
            Value::Record(record) => (record.iter())
                .flat_map(|(_, field)| Self::all_in(field))
                .collect(),
            Value::Table(table) => table.rows().iter().flat_map(Self::all_in).collect(),
            _ => Vec::new(),
        }
    }

    pub fn table(files: &[Self]) -> Value {
        files.iter().map(Self::to_value).collect::<Table>().into()
    }

    /// An answer is text, so one that is a file is its record in JSON.
    pub fn to_answer(&self) -> String {
        self.to_value().to_json().to_string()
    }

    pub fn in_answer(answer: &str) -> Option<Self> {
        let is_record = answer.trim_start().starts_with('{');
        let file = serde_json::from_str::<Self>(answer).ok();
        file.filter(|file| is_record && is_ours(&file.id))
    }
}

/// Another system's record may have the same four fields.
fn is_ours(id: &str) -> bool {
    id.strip_prefix("file_")
        .is_some_and(|rest| rest.len() == 32)
}

#[test]
fn a_record_with_the_same_fields_is_no_file() {
    let text = r#"{"Id": "42", "Name": "a.pdf", "MediaType": "application/pdf", "Size": 1}"#;
    let record = Value::from_json(&serde_json::from_str(text).unwrap());
    assert_eq!(
        [File::from_value(&record), File::in_answer(text)],
        [None, None]
    );
}
