//! A scripted model. It answers `re:` and the last message. To `hold` it writes `Hal` and then
//! waits; to `time?` it calls the function `current_time` first, and to `call NAME ARGUMENTS` it
//! says so and calls that one. To `long` it is cut off, and to `refuse STATUS` it gives that error.
//! To `drip` it writes `Hal`, and once released the digits in quick succession, and never ends.
//! It refuses each message that starts with `flaky` once. Replies that a test gives it go first.

use std::collections::{HashSet, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{StatusCode, Uri};
use axum::response::sse::{Event, Sse};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::watch;

#[derive(Clone)]
pub struct Model {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    replies: Arc<Mutex<VecDeque<String>>>,
    released: watch::Sender<bool>,
}

/// How often a request may have the word `bulky`. From three on, a reply `at length` has no room.
const WINDOW: usize = 7;

fn last_message(request: &Value) -> &str {
    let content = &request["messages"].as_array().unwrap().last().unwrap()["content"];
    content.as_str().or(content[0]["text"].as_str()).unwrap()
}

fn call(name: &str, arguments: &str) -> Value {
    json!([{"index": 0, "id": "call", "function": {"name": name, "arguments": arguments}}])
}

impl Model {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
            replies: Arc::default(),
            released: watch::Sender::new(false),
        };
        let (own, refused) = (model.clone(), Arc::new(Mutex::new(HashSet::new())));
        let respond = move |uri: Uri, axum::Json(request): axum::Json<Value>| {
            let (input, mut released) =
                (last_message(&request).to_owned(), own.released.subscribe());
            let bulk = request["messages"].to_string().matches("bulky").count();
            own.requests.lock().unwrap().push(request);
            let is_first =
                input.starts_with("flaky") && refused.lock().unwrap().insert(input.clone());
            let refusal = input
                .strip_prefix("refuse ")
                .map(|status| status.parse::<StatusCode>().unwrap())
                .or(is_first.then_some(StatusCode::BAD_REQUEST))
                .or((input == "at length or not at all" && bulk <= 2)
                    .then_some(StatusCode::UNAUTHORIZED));
            let given = own.replies.lock().unwrap().pop_front();
            let first = match input.splitn(3, ' ').collect::<Vec<_>>()[..] {
                _ if given.is_some() => json!({"content": given}),
                ["hold" | "drip"] => json!({"content": "Hal"}),
                ["time?"] => json!({"tool_calls": call("current_time", "{}")}),
                ["call", name, arguments] => {
                    json!({"content": "<think>A tool!</think> Calling. ", "tool_calls": call(name, arguments)})
                }
                _ => json!({"content": format!("re:{input}")}),
            };
            let (drips, gate) = (input == "drip", released.clone());
            let digits =
                futures_util::stream::iter(0..if drips { 10 } else { 0 }).then(move |digit| {
                    let mut gate = gate.clone();
                    async move {
                        gate.wait_for(|released| *released).await.unwrap();
                        tokio::time::sleep(Duration::from_millis(1)).await;
                        json!({"choices": [{"delta": {"content": digit.to_string()}}]})
                    }
                });
            let last = async move {
                tokio::time::sleep(Duration::from_millis(20)).await;
                released
                    .wait_for(|released| !drips && (*released || input != "hold"))
                    .await
                    .unwrap();
                let text = if input == "hold" { "lo" } else { "" };
                let reason = if input == "long" || input.starts_with("at length") && bulk > 2 {
                    "length"
                } else {
                    "stop"
                };
                json!({"choices": [{"delta": {"content": text}, "finish_reason": reason}], "usage": {"prompt_tokens": 3, "completion_tokens": 2}})
            };
            let chunks = futures_util::stream::iter([json!({"choices": [{"delta": first}]})])
                .chain(digits)
                .chain(futures_util::stream::once(last));
            let events =
                chunks.map(|chunk| Ok::<_, Infallible>(Event::default().data(chunk.to_string())));
            std::future::ready(match refusal {
                _ if bulk > WINDOW => Err((
                    StatusCode::BAD_REQUEST,
                    "This exceeds the context length.".to_owned(),
                )),
                Some(status) => Err((status, format!("no, not at {uri}"))),
                None => Ok(Sse::new(events)),
            })
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(respond)).into_future());
        model
    }

    pub fn reply_with(&self, replies: &[&str]) {
        *self.replies.lock().unwrap() = replies.iter().map(ToString::to_string).collect();
    }

    pub fn release(&self) {
        self.released.send_replace(true);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    pub fn inputs(&self) -> Vec<String> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .map(|request| last_message(request).to_owned())
            .collect()
    }
}
