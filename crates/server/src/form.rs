//! A multipart form with one file in it.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::header;
use baton_api::LARGEST_UPLOAD;
use baton_app::{Error, Result};
use futures_util::{Stream, stream};

/// With room for the form around the file.
const LONGEST_FORM: u64 = LARGEST_UPLOAD + (64 << 10);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// The name of the file in the field `file`, and its bytes as they come.
pub(crate) async fn file_in(
    request: Request,
) -> Result<(String, impl Stream<Item = Result<Bytes>>)> {
    let (head, body) = request.into_parts();
    let text = |name| head.headers.get(name)?.to_str().ok();
    let length = text(header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
    if length > Some(LONGEST_FORM) {
        return Err(Error::FileTooLarge);
    }
    let boundary = multer::parse_boundary(text(header::CONTENT_TYPE).unwrap_or(""));
    let limit = multer::SizeLimit::new().whole_stream(LONGEST_FORM);
    let mut form = multer::Multipart::with_constraints(
        body.into_data_stream(),
        boundary.map_err(refusal)?,
        multer::Constraints::new().size_limit(limit),
    );
    let part = loop {
        match in_time(form.next_field()).await? {
            Some(part) if part.name() == Some("file") => break part,
            Some(_) => {}
            None => return Err(Error::Invalid("the form has no field `file`".to_owned())),
        }
    };
    // Some browsers send the whole path.
    let name = part
        .file_name()
        .and_then(|path| path.rsplit(['/', '\\']).next());
    let name = name.unwrap_or_default().to_owned();
    let body = stream::try_unfold(part, |mut part| async move {
        Ok(in_time(part.chunk()).await?.map(|bytes| (bytes, part)))
    });
    Ok((name, body))
}

fn refusal(cause: multer::Error) -> Error {
    match cause {
        multer::Error::StreamSizeExceeded { .. } => Error::FileTooLarge,
        cause => Error::Invalid(format!("the body is not a whole multipart form: {cause}")),
    }
}

async fn in_time<T>(read: impl Future<Output = multer::Result<T>>) -> Result<T> {
    let stalled = |_| Error::Invalid("nothing more of the upload came for a minute".to_owned());
    let read = tokio::time::timeout(LONGEST_SILENCE, read).await;
    read.map_err(stalled)?.map_err(refusal)
}
