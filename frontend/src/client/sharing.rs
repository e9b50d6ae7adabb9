//! Copies and archives of the agents folder's files.

use baton_api::{Created, Import, ImportAction, NewCopy};
use web_sys::File;

use super::http::{self, Request};
use crate::model::route::{encode_path, query};

pub fn copy(copy: &NewCopy) -> Request<Created> {
    http::post("/api/copies").with(copy).once().giving()
}

/// For a link, as the browser does the download.
pub fn archive_address(id: &str) -> String {
    format!("/api/archives/{}", encode_path(id))
}

/// A link would hide the reason for a refusal, so this comes first.
pub fn check_export(id: &str) -> Request<()> {
    http::try_get(&archive_address(id))
}

/// `seen` is the revision of the preview that the action was chosen on.
pub fn import(archive: File, action: ImportAction, seen: Option<&str>) -> Request<Import> {
    let action = serde_json::to_value(action).unwrap_or_default();
    let address = format!(
        "/api/archives{}",
        query(&[("action", action.as_str()), ("seen", seen)])
    );
    let call = http::post(&address).with_file(archive);
    if seen.is_some() { call.once() } else { call }.giving()
}
