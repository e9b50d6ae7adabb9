//! Sends a request through async-openai, with our own retries, time limits and error messages.

use std::sync::OnceLock;
use std::time::Duration;

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use secrecy::SecretString;
use serde_json::Value;

use super::ModelConfig;
use super::error::ModelError;
use super::stream::{Chunks, Pace, error_in};
use crate::client::{body_within, cause, client_for_server};

const LONGEST_ERROR_BODY: usize = 64 << 10;
const LONGEST_WHOLE_BODY: usize = 16 << 20;
/// The statuses with which servers refuse a request for what it holds. An error in a chat template
/// is a 500 from llama.cpp, and a feature that a model lacks is a 404 from OpenRouter.
const COMPLAINTS: [u16; 5] = [400, 404, 422, 500, 501];

#[derive(Debug, Clone, Copy)]
pub struct RetryPolicy {
    pub attempts: u32,
    /// Doubled after each attempt, unless the provider says how long to wait.
    pub first_wait: Duration,
    /// A provider that asks for a longer wait is not tried again.
    pub longest_wait: Duration,
    /// How long a provider may say nothing, before or during a reply.
    pub silence: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            attempts: 3,
            first_wait: Duration::from_millis(500),
            longest_wait: Duration::from_secs(60),
            silence: Duration::from_secs(300),
        }
    }
}

impl RetryPolicy {
    /// How long to wait before trying again, if that is worth doing.
    pub(super) fn wait_after(&self, attempt: u32, failure: &Failure) -> Option<Duration> {
        let backoff = self.first_wait * 2u32.saturating_pow(attempt - 1);
        Some(failure.asked_wait.unwrap_or(backoff)).filter(|wait| {
            failure.may_pass && attempt < self.attempts && *wait <= self.longest_wait
        })
    }
}

/// Why a request was not taken.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub(super) struct Failure {
    pub error: ModelError,
    /// All that the server said against the request itself, in lower case.
    pub complaint: String,
    may_pass: bool,
    asked_wait: Option<Duration>,
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self {
            error,
            complaint: String::new(),
            may_pass: false,
            asked_wait: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Transport {
    pub retries: RetryPolicy,
    /// Made at the first call, as loading the system's certificates takes longer than a short run.
    client: OnceLock<reqwest::Result<reqwest::Client>>,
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

fn reported(error: &(dyn std::error::Error + 'static)) -> ModelError {
    ModelError::Reported(cause(error))
}

impl Transport {
    fn http(&self) -> Result<&reqwest::Client, ModelError> {
        let http = self.client.get_or_init(client_for_server).as_ref();
        http.map_err(|error| reported(error))
    }

    /// One attempt at a request whose reply is not streamed.
    pub async fn exchange(&self, config: &ModelConfig, body: &Value) -> Result<String, Failure> {
        let (http, url) = (self.http()?, config.url()?);
        let request = http.post(url.clone()).headers(config.headers(&url)?);
        let failed = |error: reqwest::Error| reported(&error.without_url());
        let request = request.json(body).build().map_err(failed)?;
        let response = send(http, request, self.retries.silence).await?;
        let body = body_within(response, LONGEST_WHOLE_BODY).await;
        Ok(body.map_err(failed)?.ok_or(ModelError::TooLong("16 MiB"))?)
    }

    /// One attempt, which has succeeded once the reply's first chunk is no error.
    pub async fn post(&self, config: &ModelConfig, body: &Value) -> Result<Chunks, Failure> {
        let (http, url) = (self.http()?.clone(), config.url()?);
        let endpoint = Endpoint {
            headers: config.headers(&url)?,
            url: url.into(),
            key: config.api_key.as_str().into(),
        };
        let (sender, pace, silence) = (http.clone(), Pace::default(), self.retries.silence);
        let paced = pace.clone();
        let service = tower::service_fn(move |factory: HttpRequestFactory| {
            let (sender, pace) = (sender.clone(), paced.clone());
            async move {
                match send(&sender, factory.build().await?, silence).await {
                    Ok(response) => Ok(pace.applied_to(response)),
                    Err(failure) => Err(OpenAIError::Boxed(Box::new(failure))),
                }
            }
        });
        let client = async_openai::Client::build(http, endpoint).with_http_service(service);
        let mut chunks = match client.chat().create_stream_byot(body).await {
            Ok(stream) => Chunks::new(stream, pace, silence),
            Err(OpenAIError::Boxed(error)) => {
                return Err(error
                    .downcast()
                    .map_or_else(|other| reported(&*other).into(), |own| *own));
            }
            Err(error) => return Err(reported(&error).into()),
        };
        chunks.ahead = chunks.next().await.map_err(|error| Failure {
            complaint: error.to_string().to_lowercase(),
            ..error.into()
        })?;
        Ok(chunks)
    }
}

async fn send(
    http: &reqwest::Client,
    request: reqwest::Request,
    silence: Duration,
) -> Result<Response, Failure> {
    let exchange = async {
        match http.execute(request).await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(refusal(response).await),
            Err(error) => Err(Failure {
                may_pass: true,
                ..ModelError::Unreachable(cause(&error.without_url())).into()
            }),
        }
    };
    let outcome = tokio::time::timeout(silence, exchange).await;
    outcome.unwrap_or_else(|_| Err(ModelError::Silent(silence).into()))
}

async fn refusal(response: Response) -> Failure {
    let (status, asked_wait) = (response.status(), retry_after(response.headers()));
    let body = body_within(response, LONGEST_ERROR_BODY).await;
    let body = body.ok().flatten().unwrap_or_default();
    let message = serde_json::from_str(&body)
        .ok()
        .and_then(|json| error_in(&json));
    let message = message.or(
        (!body.trim().is_empty() && !body.trim_start().starts_with('<'))
            .then(|| body.trim().to_owned()),
    );
    let is_complaint = message.is_some() && COMPLAINTS.contains(&status.as_u16());
    Failure {
        error: ModelError::Status {
            status,
            said: message,
        },
        complaint: if is_complaint {
            body.to_lowercase()
        } else {
            String::new()
        },
        may_pass: status.is_server_error()
            || status == StatusCode::REQUEST_TIMEOUT
            || status == StatusCode::TOO_MANY_REQUESTS && !body.contains("insufficient_quota"),
        asked_wait,
    }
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
