//! Requests, and their failures as sentences.

use std::pin::Pin;

use baton_api::ErrorBody;
use gloo_net::http::RequestBuilder;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use gloo_net::http::Method;

use crate::model::route::encode;

#[derive(Clone, Default, PartialEq)]
pub struct Failure {
    /// Absent if no answer came.
    pub status: Option<u16>,
    /// Fit to show to a person.
    pub message: String,
    /// The calls with side effects for which a rerun was refused.
    pub repeats: Vec<String>,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn is_not_found(&self) -> bool {
        self.status == Some(404)
    }
}

/// `rest` is empty, or starts with a slash.
pub fn run_address(id: &str, rest: &str) -> String {
    format!("/api/runs/{}{rest}", encode(id))
}

pub fn file_address(id: &str) -> String {
    format!("/api/files/{}", crate::model::route::encode_path(id))
}

/// Reads the JSON at an address.
pub async fn get<T: DeserializeOwned>(address: &str) -> Result<T> {
    parse(&call(Method::GET, address).await?)
}

/// Posts JSON, and reads the JSON that comes back.
pub async fn post<T: DeserializeOwned>(address: &str, body: &impl Serialize) -> Result<T> {
    parse(&send(Method::POST, address, body).await?)
}

pub fn chat_address(id: &str, rest: &str) -> String {
    format!("/api/chats/{}{rest}", encode(id))
}

/// Gives the body of the answer.
pub async fn send(method: Method, address: &str, body: &impl Serialize) -> Result<String> {
    exchange(method, address, serde_json::to_string(body).ok()).await
}

/// A request with no body. Gives the body of the answer.
pub async fn call(method: Method, address: &str) -> Result<String> {
    exchange(method, address, None).await
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    // Each container of a graph is four levels of JSON, so the default refuses legal workflows.
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| Failure {
        message: format!("This page cannot read the server's answer ({error}). Try reloading it."),
        ..Failure::default()
    })
}

/// Runs a request in the background, and raises a toast if it fails.
///
/// The screen that asked may be gone by the time of the answer, so after an `await`, `work` may
/// write to that screen's signals but not read them.
pub fn attempt(work: impl Future<Output = Result<()>> + 'static) {
    fn start(work: Pin<Box<dyn Future<Output = Result<()>>>>) {
        leptos::task::spawn_local(async move {
            if let Err(failure) = work.await {
                crate::ui::toast(failure.message);
            }
        });
    }
    start(Box::pin(work));
}

/// A run that this browser starts takes its dates and times from here.
fn time_zone() -> Option<String> {
    let format = js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &js_sys::Object::new());
    let zone = js_sys::Reflect::get(&format.resolved_options(), &"timeZone".into()).ok()?;
    zone.as_string().filter(|name| name != "Etc/Unknown")
}

async fn exchange(method: Method, address: &str, json: Option<String>) -> Result<String> {
    let unreachable = |_| Failure {
        message: "Baton cannot be reached. Check that it is running.".to_owned(),
        ..Failure::default()
    };
    let mut request = RequestBuilder::new(address).method(method.clone());
    if method == Method::POST
        && let Some(zone) = time_zone()
    {
        request = request.header("time-zone", &zone);
    }
    let request = match json {
        Some(json) => request
            .header("content-type", "application/json")
            .body(json),
        None => request.build(),
    };
    let response = request
        .map_err(unreachable)?
        .send()
        .await
        .map_err(unreachable)?;
    let body = response.text().await.map_err(unreachable)?;
    if response.ok() {
        return Ok(body);
    }
    let status = response.status();
    let failure = parse(&body).map(explain).unwrap_or_else(|_| Failure {
        message: format!("The server refused, with status {status}."),
        ..Failure::default()
    });
    Err(Failure {
        status: Some(status),
        ..failure
    })
}

fn explain(
    ErrorBody {
        mut error,
        diagnostics,
        repeats,
    }: ErrorBody,
) -> Failure {
    for problem in diagnostics
        .iter()
        .filter(|problem| problem.is_blocking())
        .take(3)
    {
        if !error.contains(&problem.message) {
            error += &format!("\n{}", problem.message);
        }
    }
    Failure {
        status: None,
        message: error,
        repeats,
    }
}
