//! A file as a download.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_app::Download;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Whatever it holds, no browser takes it for a page or a script of ours.
pub(crate) fn attachment(Download { file, pieces }: Download) -> Response {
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
