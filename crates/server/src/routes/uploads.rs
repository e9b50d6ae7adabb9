//! Files into runs, and out of them.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_api::{Created, ErrorBody, LARGEST_UPLOAD};
use baton_app::{Download, Error, RunId};
use futures_util::stream;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use utoipa_axum::routes;

use super::{Routes, Started};
use crate::error::ApiResult;
use crate::extract::{AppState, Caller, InPath};

/// With room for the form around the file.
const LONGEST_FORM: u64 = LARGEST_UPLOAD + (64 << 10);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upload))
        .routes(routes!(download))
        .routes(routes!(download_for_question))
}

/// Store a file of up to 50 MiB. Within a day, give it to a run as `{"upload": id}`.
#[utoipa::path(post, path = "/api/uploads",
    request_body(content_type = "multipart/form-data", description = "A form whose field `file` is the file."),
    responses((status = 201, body = Created), (status = 409, body = ErrorBody), (status = 413, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn upload(
    State(app): AppState,
    Caller(actor): Caller,
    request: Request,
) -> ApiResult<Started> {
    let (head, body) = request.into_parts();
    let text = |name| head.headers.get(name)?.to_str().ok();
    let length = text(header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
    if length > Some(LONGEST_FORM) {
        return Err(Error::FileTooLarge.into());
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
            None => return Err(Error::Invalid("the form has no field `file`".to_owned()).into()),
        }
    };
    let name = part.file_name().unwrap_or_default().to_owned();
    let body = stream::try_unfold(part, |mut part| async move {
        Ok(in_time(part.chunk()).await?.map(|bytes| (bytes, part)))
    });
    let id = app.uploads.receive(&actor, &name, body).await?;
    Ok((StatusCode::CREATED, Json(Created { id })))
}

fn refusal(cause: multer::Error) -> Error {
    match cause {
        multer::Error::StreamSizeExceeded { .. } => Error::FileTooLarge,
        cause => Error::Invalid(format!("the body is not a whole multipart form: {cause}")),
    }
}

async fn in_time<T>(read: impl Future<Output = multer::Result<T>>) -> Result<T, Error> {
    let stalled = |_| Error::Invalid("nothing more of the upload came for a minute".to_owned());
    let read = tokio::time::timeout(LONGEST_SILENCE, read).await;
    read.map_err(stalled)?.map_err(refusal)
}

/// One of a run's files, by its `Id`.
#[utoipa::path(get, path = "/api/runs/{id}/files/{file}", params(("id" = String, Path), ("file" = String, Path)),
    responses((status = 200, content_type = "application/octet-stream"), (status = 404, body = ErrorBody)))]
async fn download(
    State(app): AppState,
    Caller(actor): Caller,
    InPath((id, file)): InPath<(RunId, String)>,
) -> ApiResult<Response> {
    let run = app.access.run(&actor, &id).await?;
    Ok(attachment(app.view.download(&run, &file).await?))
}

/// A file that a run has shown to those whom it asks.
#[utoipa::path(get, path = "/api/runs/{id}/questions/{key}/files/{file}",
    params(("id" = String, Path), ("key" = String, Path), ("file" = String, Path)),
    responses((status = 200, content_type = "application/octet-stream"), (status = 404, body = ErrorBody)))]
async fn download_for_question(
    State(app): AppState,
    Caller(actor): Caller,
    InPath((id, key, file)): InPath<(RunId, String, String)>,
) -> ApiResult<Response> {
    let question = app.access.question(&actor, &id, &key).await?;
    Ok(attachment(app.view.download_for(&question, &file).await?))
}

/// Whatever it holds, no browser takes it for a page or a script of ours.
fn attachment(Download { file, pieces }: Download) -> Response {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let plain = (file.name).replace(
        |letter: char| !matches!(letter, ' '..='~') || "\"\\%".contains(letter),
        "_",
    );
    let exact = utf8_percent_encode(&file.name, ESCAPED);
    let disposition = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}");
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_LENGTH, file.size.to_string()),
        (
            header::CONTENT_SECURITY_POLICY,
            "sandbox; default-src 'none'".to_owned(),
        ),
    ];
    (headers, Body::from_stream(pieces)).into_response()
}
