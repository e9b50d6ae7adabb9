//! The files of a delivery.

use baton_api::{InputField, InputType};
use baton_store::StoredFile;
use futures_util::stream;
use serde_json::Value;

use super::{Delivered, FilePart};
use crate::error::{Error, Result};
use crate::uploads::Uploads;

const MOST_FILES: usize = 100;

/// Gives the body with each file's value in it. `stored` gets the files, even if a later one fails.
pub(super) async fn store_parts(
    uploads: &Uploads,
    Delivered { mut body, files }: Delivered,
    declared: &[InputField],
    stored: &mut Vec<StoredFile>,
) -> Result<Value> {
    if files.len() > MOST_FILES {
        return Err(Error::invalid("a delivery has a limit of 100 files"));
    }
    for FilePart { field, name, bytes } in files {
        let input = declared.iter().find(|input| input.name == field);
        let value = match input.map(|input| input.value_type) {
            None | Some(InputType::File | InputType::Array) => {
                let file = uploads
                    .store(None, &name, stream::iter([Ok(bytes)]))
                    .await?;
                let value = file.file.to_value().to_json();
                stored.push(file);
                value
            }
            // As `curl -F notes=@notes.txt` means it.
            Some(_) => {
                let refusal = |_| Error::invalid(format!("the part `{field}` is not UTF-8 text"));
                let text = str::from_utf8(&bytes).map_err(refusal)?;
                text.trim_start_matches('\u{feff}').into()
            }
        };
        match &mut body[&field] {
            free @ Value::Null => *free = value,
            Value::Array(values) => values.push(value),
            first => *first = vec![first.take(), value].into(),
        }
    }
    Ok(body)
}
