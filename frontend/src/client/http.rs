//! Requests, and their failures as sentences.

use std::pin::Pin;

use baton_api::ErrorBody;
use gloo_net::http::{Method, RequestBuilder};
use send_wrapper::SendWrapper;
use serde::Serialize;
use serde::de::DeserializeOwned;
use web_sys::{AbortSignal, File};

use super::unanswered::Unanswered;
use crate::browser::random_id;

#[derive(Clone, Default, PartialEq)]
pub struct Failure {
    /// Absent if no answer came.
    status: Option<u16>,
    /// Fit to show to a person.
    pub message: String,
    /// The calls with side effects for which a rerun was refused.
    pub repeats: Vec<String>,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self {
            message,
            ..Self::default()
        }
    }
}

impl Failure {
    /// Whether the server may have done what it was asked, for all that is known.
    pub fn is_in_doubt(&self) -> bool {
        self.status.is_none_or(|status| status >= 500)
    }

    pub fn is_signed_out(&self) -> bool {
        self.status == Some(401)
    }

    pub fn is_not_found(&self) -> bool {
        self.status == Some(404)
    }

    /// For a deletion, which has nothing to do if somebody else was first.
    pub fn unless_gone(self) -> Result<()> {
        if self.is_not_found() {
            Ok(())
        } else {
            Err(self)
        }
    }

    pub fn is_conflict(&self) -> bool {
        self.status == Some(409)
    }

    pub fn is_invalid(&self) -> bool {
        self.status == Some(422)
    }
}

/// A request whose answer is a `T`. Awaiting it sends it.
#[must_use]
pub struct Request<T> {
    pub call: Call,
    read: fn(&str) -> Result<T>,
}

/// The part of a [`Request`] that is the same for every type, and so is compiled once.
#[derive(Clone)]
pub struct Call {
    method: Method,
    address: String,
    json: Option<String>,
    file: Option<SendWrapper<File>>,
    is_once: bool,
    abort: Option<SendWrapper<AbortSignal>>,
}

/// A file is sent, and never compared.
impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        (&self.method, &self.address, &self.json) == (&other.method, &other.address, &other.json)
    }
}

impl Call {
    fn new(method: Method, address: &str) -> Self {
        Self {
            method,
            address: address.to_owned(),
            json: None,
            file: None,
            is_once: false,
            abort: None,
        }
    }

    /// Gives it an `Idempotency-Key`, which a resend keeps until the server has answered.
    pub(super) fn once(mut self) -> Self {
        self.is_once = true;
        self
    }

    pub(super) fn with(mut self, body: &impl Serialize) -> Self {
        self.json = serde_json::to_string(body).ok();
        self
    }

    pub(super) fn with_file(mut self, file: File) -> Self {
        self.file = Some(SendWrapper::new(file));
        self
    }

    pub(super) fn giving<T: DeserializeOwned>(self) -> Request<T> {
        Request {
            call: self,
            read: parse,
        }
    }

    /// For a route whose answer says nothing that a page needs.
    pub(super) fn giving_nothing(self) -> Request<()> {
        Request {
            call: self,
            read: |_| Ok(()),
        }
    }

    /// Whether the same was sent before, and never answered.
    pub fn is_resend(&self) -> bool {
        self.unanswered().recall().is_some()
    }

    fn unanswered(&self) -> Unanswered {
        let file = self.file.as_ref();
        let file = file.map(|file| (file.name(), file.last_modified().to_bits()));
        Unanswered::new(&self.address, (&self.json, file))
    }

    /// Gives the body of the answer.
    pub async fn send(&self) -> Result<String> {
        if !self.is_once {
            return exchange(self, None).await;
        }
        let unanswered = self.unanswered();
        let key = unanswered.recall().unwrap_or_else(random_id);
        unanswered.keep(&key);
        let answer = exchange(self, Some(&key)).await;
        if !answer.as_ref().is_err_and(Failure::is_in_doubt) {
            unanswered.forget();
        }
        answer
    }
}

impl<T> Request<T> {
    /// The signal breaks the connection, and the request then fails as if it had been lost.
    pub fn until(mut self, abort: AbortSignal) -> Self {
        self.call.abort = Some(SendWrapper::new(abort));
        self
    }
}

impl<T: 'static> IntoFuture for Request<T> {
    type Output = Result<T>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<T>>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { (self.read)(&self.call.send().await?) })
    }
}

pub(super) fn get<T: DeserializeOwned>(address: &str) -> Request<T> {
    Call::new(Method::GET, address).giving()
}

pub(super) fn try_get(address: &str) -> Request<()> {
    Call::new(Method::GET, address).giving_nothing()
}

pub(super) fn post(address: &str) -> Call {
    Call::new(Method::POST, address)
}

pub(super) fn put(address: &str) -> Call {
    Call::new(Method::PUT, address)
}

pub(super) fn patch(address: &str) -> Call {
    Call::new(Method::PATCH, address)
}

pub(super) fn delete(address: &str) -> Request<()> {
    Call::new(Method::DELETE, address).giving_nothing()
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    // Each container of a graph is four levels of JSON, so the default refuses legal workflows.
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| {
        format!("This page cannot read the server's answer ({error}). Try reloading it.").into()
    })
}

/// A run that this browser starts takes its dates and times from here.
pub fn time_zone() -> Option<String> {
    let format = js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &js_sys::Object::new());
    let zone = js_sys::Reflect::get(&format.resolved_options(), &"timeZone".into()).ok()?;
    zone.as_string().filter(|name| name != "Etc/Unknown")
}

async fn exchange(
    Call {
        method,
        address,
        json,
        file,
        abort,
        ..
    }: &Call,
    key: Option<&str>,
) -> Result<String> {
    let unreachable = |_| no_answer();
    let mut request = RequestBuilder::new(address).method(method.clone());
    request = request.abort_signal(abort.as_deref());
    if *method == Method::POST
        && let Some(zone) = time_zone()
    {
        request = request.header("time-zone", &zone);
    }
    if let Some(key) = key {
        request = request.header("idempotency-key", key);
    }
    let request = match (json, file) {
        (Some(json), _) => request
            .header("content-type", "application/json")
            .body(json.as_str()),
        (_, Some(file)) => request.body(&**file),
        (None, None) => request.build(),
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
    Err(refusal(response.status(), &body))
}

pub(super) fn no_answer() -> Failure {
    "Baton cannot be reached. Check that it is running."
        .to_owned()
        .into()
}

pub(super) fn refusal(status: u16, body: &str) -> Failure {
    let failure = parse(body)
        .map(explain)
        .unwrap_or_else(|_| format!("The server refused, with status {status}.").into());
    Failure {
        status: Some(status),
        ..failure
    }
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
