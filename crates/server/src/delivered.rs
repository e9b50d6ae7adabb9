//! The body of a webhook's delivery, as data.

use std::convert::Infallible;

use axum::body::Bytes;
use baton_app::{Delivered, Error, FilePart, Result, off_thread};
use mime::Mime;
use serde_json::map::Entry;
use serde_json::{Map, Value};

/// A longer body is parsed where it holds up no other request.
const SHORT_BODY: usize = 64 << 10;

/// JSON as it is, a form as a record of texts, and anything else as text.
pub(crate) async fn read(content_type: &str, body: Bytes) -> Result<Delivered> {
    let kind = content_type.parse().unwrap_or(mime::TEXT_PLAIN);
    let body = match body.len() {
        0 => Value::Null,
        _ if may_have_files(content_type) => return parts(content_type, body).await,
        1..SHORT_BODY => whole(&kind, &body)?,
        _ => off_thread(move || whole(&kind, &body)).await??,
    };
    Ok(Delivered {
        body,
        files: Vec::new(),
    })
}

pub(crate) fn may_have_files(content_type: &str) -> bool {
    (content_type.parse()).is_ok_and(|kind: Mime| kind.essence_str() == mime::MULTIPART_FORM_DATA)
}

fn text<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    let text =
        str::from_utf8(bytes).map_err(|_| Error::Invalid(format!("{what} is not UTF-8 text")))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

fn whole(kind: &Mime, body: &[u8]) -> Result<Value> {
    let body = text(body, "the body")?;
    let is_form = kind.essence_str() == mime::APPLICATION_WWW_FORM_URLENCODED;
    // `curl -d` calls whatever it sends a form, and `fetch` calls it text.
    let may_be_json =
        (is_form || kind.essence_str() == mime::TEXT_PLAIN) && body.trim_start().starts_with('{');
    if may_be_json || kind.subtype() == mime::JSON || kind.suffix() == Some(mime::JSON) {
        match serde_json::from_str(body) {
            Ok(json) => return Ok(json),
            Err(_) if may_be_json && !is_form => {}
            Err(cause) => return Err(Error::Invalid(format!("the body is not JSON: {cause}"))),
        }
    }
    if !is_form {
        return Ok(body.into());
    }
    // The form's parser would put a mark in place of each letter that it cannot read.
    text(
        &Vec::from_iter(percent_encoding::percent_decode_str(body)),
        "the form",
    )?;
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(body.trim_end_matches(['\r', '\n']).as_bytes()) {
        add(&mut fields, name.into(), &value);
    }
    Ok(fields.into())
}

async fn parts(content_type: &str, body: Bytes) -> Result<Delivered> {
    let invalid =
        |cause| Error::Invalid(format!("the body is not a valid multipart form: {cause}"));
    let boundary = multer::parse_boundary(content_type).map_err(invalid)?;
    let once = futures_util::stream::iter([Ok::<_, Infallible>(body)]);
    let (mut form, mut fields) = (multer::Multipart::new(once, boundary), Map::new());
    let mut files = Vec::new();
    while let Some(part) = form.next_field().await.map_err(invalid)? {
        let name = part.name().unwrap_or_default().to_owned();
        let file_name = part.file_name().map(str::to_owned);
        let bytes = part.bytes().await.map_err(invalid)?;
        match file_name {
            // A browser sends this for a picker that was left empty.
            Some(file_name) if file_name.is_empty() && bytes.is_empty() => {}
            Some(file_name) => files.push(FilePart {
                field: name,
                name: file_name,
                bytes: bytes.into(),
            }),
            None => {
                let value = text(&bytes, &format!("the part `{name:.100}`"))?;
                add(&mut fields, name, value);
            }
        }
    }
    Ok(Delivered {
        body: fields.into(),
        files,
    })
}

/// A name that comes again has a list.
fn add(fields: &mut Map<String, Value>, name: String, value: &str) {
    match fields.entry(name) {
        Entry::Vacant(free) => drop(free.insert(value.into())),
        Entry::Occupied(taken) => match taken.into_mut() {
            Value::Array(values) => values.push(value.into()),
            first => *first = vec![first.take(), value.into()].into(),
        },
    }
}
