//! Copies and archives of the agents folder's files.

use baton_api::{Created, Import, ImportAction, NewCopy};
use web_sys::File;

use super::http::{self, Request};
use crate::model::route::encode_path;

pub fn copy(copy: &NewCopy) -> Request<Created> {
    http::post("/api/copies").with(copy).giving()
}

/// For a link, as the browser does the download.
pub fn archive_address(id: &str) -> String {
    format!("/api/archives/{}", encode_path(id))
}

/// A link would hide the reason for a refusal, so this comes first.
pub fn check_export(id: &str) -> Request<()> {
    http::try_get(&archive_address(id))
}

pub fn import(archive: File, action: ImportAction) -> Request<Import> {
    let action = serde_json::to_value(action).unwrap_or_default();
    let address = format!("/api/archives?action={}", action.as_str().unwrap_or(""));
    http::post(&address).with_file(archive).giving()
}
