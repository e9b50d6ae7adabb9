//! Sends a request through async-openai, with our own retries, time limits and error messages.

use std::sync::OnceLock;
use std::time::Duration;

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use async_openai::types::stream::StreamResponse;
use futures_util::StreamExt;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Response, StatusCode};
use secrecy::SecretString;
use serde_json::Value;

use super::ModelConfig;
use crate::client::{body_within, cause, http_client};

const LONGEST_ERROR_BODY: usize = 64 << 10;
const LONGEST_REPLY: usize = 16 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Patience {
    pub attempts: u32,
    /// Doubled after each attempt, unless the provider says how long to wait.
    pub first_wait: Duration,
    /// A provider that asks for a longer wait is not tried again.
    pub longest_wait: Duration,
    /// How long a provider may say nothing, before or during a reply.
    pub silence: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            attempts: 3,
            first_wait: Duration::from_millis(500),
            longest_wait: Duration::from_secs(60),
            silence: Duration::from_secs(300),
        }
    }
}

#[derive(Default)]
pub(super) struct Transport {
    pub patience: Patience,
    /// Made at the first call, as loading the system's certificates takes longer than a short run.
    client: OnceLock<Result<reqwest::Client, String>>,
}

/// async-openai's own configurations read `OPENAI_*` variables, and send that key to any address.
struct Endpoint {
    url: String,
    headers: HeaderMap,
    key: SecretString,
}

impl Config for Endpoint {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    /// Both protocols are a POST of JSON answered by events. Using the chat client for both, with
    /// lenient types, spares the build the library's very large typed Responses API.
    fn url(&self, _: &str) -> String {
        self.url.clone()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        &self.url
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}

pub(super) struct Chunks {
    stream: StreamResponse<Value>,
    silence: Duration,
}

impl Transport {
    pub async fn post(
        &self,
        config: &ModelConfig,
        path: &str,
        body: Value,
    ) -> Result<Chunks, String> {
        let build = || {
            http_client()
                .connect_timeout(Duration::from_secs(15))
                .build()
                .map_err(|error| cause(&error))
        };
        let (http, patience) = (self.client.get_or_init(build).clone()?, self.patience);
        let url = format!("{}{path}", config.base_url.trim().trim_end_matches('/'));
        if !url::Url::parse(&url).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
            return Err("its address does not start with http:// or https://".to_owned());
        }
        let mut headers = HeaderMap::new();
        if !config.api_key.trim().is_empty() {
            let mut bearer = HeaderValue::try_from(format!("Bearer {}", config.api_key.trim()))
                .map_err(|_| "its key holds a character that a key cannot have")?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let endpoint = Endpoint {
            url,
            headers,
            key: config.api_key.as_str().into(),
        };
        let sender = http.clone();
        let service = tower::service_fn(move |factory| send(sender.clone(), factory, patience));
        let client = async_openai::Client::build(http, endpoint).with_http_service(service);
        let stream = client
            .chat()
            .create_stream_byot(body)
            .await
            .map_err(|error| error.to_string())?;
        Ok(Chunks {
            stream,
            silence: patience.silence,
        })
    }
}

impl Chunks {
    /// `written` is the length of the reply so far.
    pub async fn next(&mut self, written: usize) -> Result<Option<Value>, String> {
        if written > LONGEST_REPLY {
            return Err("its reply is longer than the limit of 16 MiB".to_owned());
        }
        match tokio::time::timeout(self.silence, self.stream.next())
            .await
            .map_err(|_| silent(self.silence))?
        {
            Some(Ok(chunk)) => error_in(&chunk).map_or(Ok(Some(chunk)), Err),
            Some(Err(OpenAIError::JSONDeserialize(_, data))) if data.trim().is_empty() => {
                Ok(Some(Value::Null))
            }
            Some(Err(OpenAIError::JSONDeserialize(..))) => {
                Err("it sent something that is not JSON".to_owned())
            }
            Some(Err(_)) => Err(BROKE_OFF.to_owned()),
            None => Ok(None),
        }
    }
}

pub(super) const BROKE_OFF: &str = "its reply broke off before the end";

fn silent(silence: Duration) -> String {
    format!("it said nothing for {} seconds", silence.as_secs_f32())
}

/// Gemini wraps an error in an array, and some servers give it as plain text.
fn error_in(body: &Value) -> Option<String> {
    let error = body
        .get(0)
        .unwrap_or(body)
        .get("error")
        .filter(|error| !error.is_null())?;
    Some(
        error["message"]
            .as_str()
            .or(error.as_str())
            .map_or_else(|| error.to_string(), str::to_owned),
    )
}

async fn send(
    http: reqwest::Client,
    factory: HttpRequestFactory,
    patience: Patience,
) -> Result<Response, OpenAIError> {
    let mut attempt = 1;
    loop {
        let backoff = patience.first_wait * 2u32.saturating_pow(attempt - 1);
        let (problem, wait) = match tokio::time::timeout(
            patience.silence,
            http.execute(factory.build().await?),
        )
        .await
        {
            Ok(Ok(response)) if response.status().is_success() => return Ok(response),
            Ok(Ok(response)) => refusal(response, backoff).await,
            Ok(Err(error)) => (
                format!("it cannot be reached: {}", cause(&error)),
                Some(backoff),
            ),
            Err(_) => (silent(patience.silence), None),
        };
        match wait.filter(|wait| attempt < patience.attempts && *wait <= patience.longest_wait) {
            Some(wait) => tokio::time::sleep(wait).await,
            None => return Err(OpenAIError::Boxed(problem.into())),
        }
        attempt += 1;
    }
}

/// What to report, and how long to wait if another attempt may help.
async fn refusal(response: Response, backoff: Duration) -> (String, Option<Duration>) {
    let (status, asked) = (response.status(), retry_after(response.headers()));
    let body = body_within(response, LONGEST_ERROR_BODY)
        .await
        .ok()
        .flatten()
        .unwrap_or_default();
    let message = serde_json::from_str(&body)
        .ok()
        .and_then(|json| error_in(&json));
    let message = message.or(
        (!body.trim().is_empty() && !body.trim_start().starts_with('<'))
            .then(|| body.trim().to_owned()),
    );
    let is_passing = status.is_server_error()
        || status == StatusCode::REQUEST_TIMEOUT
        || status == StatusCode::TOO_MANY_REQUESTS && !body.contains("insufficient_quota");
    let problem = message.map_or(format!("HTTP {status}"), |message| {
        format!("HTTP {status}: {message:.500}")
    });
    (problem, is_passing.then(|| asked.unwrap_or(backoff)))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str| text(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(text("retry-after")?).ok()?;
        Some(
            date.timestamp()
                .duration_since(jiff::Timestamp::now())
                .as_secs_f64()
                .max(0.0),
        )
    };
    let seconds = number("retry-after-ms")
        .map(|ms| ms / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Duration::try_from_secs_f64(seconds).ok()
}
