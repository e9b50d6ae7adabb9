//! Files on their way to the server, and from it.

use baton_api::Created;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{File, FormData, ProgressEvent, XmlHttpRequest};

use super::http::{self, Result};
use crate::model::route::encode;

/// Where a file goes that is for a run.
pub const UPLOADS: &str = "/api/uploads";

/// Dropping it breaks the upload off.
pub struct Uploading {
    request: XmlHttpRequest,
    _listeners: [Closure<dyn Fn(ProgressEvent)>; 2],
}

impl Drop for Uploading {
    fn drop(&mut self) {
        self.request.set_onloadend(None);
        let _ = (self.request.upload()).map(|upload| upload.set_onprogress(None));
        let _ = self.request.abort();
    }
}

/// `fetch` cannot tell how much has been sent. `on_progress` is given that, from 0 to 1.
pub fn upload(
    address: &str,
    file: &File,
    on_progress: impl Fn(f64) + 'static,
    on_end: impl Fn(Result<Created>) + 'static,
) -> Option<Uploading> {
    let (request, form) = (XmlHttpRequest::new().ok()?, FormData::new().ok()?);
    form.append_with_blob("file", file).ok()?;
    let own = request.clone();
    let listeners = [
        Closure::new(move |sent: ProgressEvent| on_progress(sent.loaded() / sent.total().max(1.0))),
        Closure::new(move |_: ProgressEvent| {
            let body = own.response_text().ok().flatten().unwrap_or_default();
            on_end(match own.status().unwrap_or(0) {
                0 => Err(http::no_answer()),
                200..300 => http::parse(&body),
                status => Err(http::refusal(status, &body)),
            })
        }),
    ];
    let [progress, end] = listeners
        .each_ref()
        .map(|listener| listener.as_ref().unchecked_ref());
    request.upload().ok()?.set_onprogress(Some(progress));
    request.set_onloadend(Some(end));
    request.open("POST", address).ok()?;
    request.send_with_opt_form_data(Some(&form)).ok()?;
    Some(Uploading {
        request,
        _listeners: listeners,
    })
}

/// With a question's key, as its assignees may have the file.
pub fn download_address(run: &str, question: Option<&str>, file: &str) -> String {
    let question = question.map(|key| format!("/questions/{}", encode(key)));
    let (run, question) = (encode(run), question.unwrap_or_default());
    format!("/api/runs/{run}{question}/files/{}", encode(file))
}
