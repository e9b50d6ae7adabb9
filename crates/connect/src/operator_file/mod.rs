//! The operator's JSON files. They are written by hand as well as by Baton, and may hold keys.

mod edit;
mod error;

use std::io::{self, Write};
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_path_to_error::Segment;

use error::Fault;
pub use error::FileError;

/// Comments and trailing commas are taken. JSON5's escapes are not, as with them the backslashes
/// of a Windows path would vanish.
fn syntax() -> ParseOptions {
    ParseOptions {
        allow_extended_string_escapes: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    }
}

/// A value that a program is given as text, though the file may have a number or a Boolean.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Text(pub String);

impl TryFrom<Value> for Text {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            _ => Err("invalid type, expected a string"),
        }
    }
}

/// A file that does not exist is empty.
fn text_of(path: &Path) -> Result<String, Fault> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => Err(Fault::NotUtf8(line_at(
            &text,
            text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        ))),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

pub(crate) fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, FileError> {
    text_of(path)
        .and_then(|text| parse(&text))
        .map_err(|cause| FileError::Unreadable(path.to_owned(), cause))
}

fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<T, Fault> {
    // The parser would take the rest of such a file for part of its first comment.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &syntax());
    let parsed = parsed.map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        let cause = error.kind().to_string().to_lowercase();
        match text[..error.range().start].trim().is_empty() {
            true => Fault::NoStart(line),
            false => Fault::Syntax {
                line,
                column,
                cause,
            },
        }
    })?;
    let Some(root) = parsed.value else {
        return Ok(T::default());
    };
    let mut json = Value::from(root.clone());
    drop_nulls(&mut json);
    if json.as_object().is_some_and(|fields| fields.is_empty()) {
        return Ok(T::default());
    }
    serde_path_to_error::deserialize(json).map_err(|error| {
        let line = line_at(text, node_at(&root, error.path()).start());
        let place = match error.path().iter().len() {
            0 => "the file".to_owned(),
            _ => format!("`{}`", error.path()),
        };
        let wanted = fault(&error.inner().to_string());
        Fault::Shape {
            line,
            place,
            wanted,
        }
    })
}

/// A field that is null is absent.
fn drop_nulls(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn node_at<'a>(root: &'a ast::Value<'a>, path: &serde_path_to_error::Path) -> &'a ast::Value<'a> {
    let child = |node: &'a ast::Value<'a>, segment: &Segment| match segment {
        Segment::Seq { index } => node.as_array()?.elements.get(*index),
        Segment::Map { key } => Some(&node.as_object()?.get(key)?.value),
        _ => None,
    };
    path.iter()
        .fold(root, |node, segment| child(node, segment).unwrap_or(node))
}

/// Of serde's message, only the part that says what is wanted.
fn fault(message: &str) -> String {
    if let Some(name) = message.strip_prefix("missing field ") {
        return format!("needs {name}");
    }
    let wanted = match message.rsplit_once(", expected ") {
        Some((_, "a string" | "path string" | "string or map")) => "text in quotes",
        Some((_, "a sequence")) => "a list in square brackets",
        Some((_, "a boolean")) => "true or false",
        Some((_, wanted)) if wanted == "a map" || wanted.starts_with("struct ") => {
            "an object in braces"
        }
        Some((_, wanted)) => wanted,
        None => return "is given twice, or has the wrong shape".to_owned(),
    };
    format!("must be {wanted}")
}

/// Changes only what differs, so that comments, layout and keys unknown to Baton stay.
pub(crate) fn write(path: &Path, content: &impl Serialize) -> Result<(), FileError> {
    let write = || {
        let content = serde_json::to_value(content)?;
        let text = edit::updated(&text_of(path)?, &content)?;
        Ok(write_atomically(path, text.as_bytes(), None)?)
    };
    write().map_err(|cause| FileError::Unwritable(path.to_owned(), cause))
}

/// Leaves either the old file or the whole new one. Without `permissions`, only its owner can read it.
pub fn write_atomically(
    path: &Path,
    bytes: &[u8],
    permissions: Option<std::fs::Permissions>,
) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| {
        file.as_file().set_permissions(permissions)
    })?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
