//! A scripted model. It answers `re:` and the last message. To `hold` it writes `Hal` and then
//! waits; to `time?` it calls the function `current_time` first.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::sse::{Event, Sse};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::watch;

#[derive(Clone)]
pub struct Model {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    released: watch::Sender<bool>,
}

fn last_message(request: &Value) -> &str {
    request["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap()
}

impl Model {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
            released: watch::Sender::new(false),
        };
        let own = model.clone();
        let respond = move |axum::Json(request): axum::Json<Value>| {
            let (input, mut released) =
                (last_message(&request).to_owned(), own.released.subscribe());
            own.requests.lock().unwrap().push(request);
            let first = match input.as_str() {
                "hold" => json!({"content": "Hal"}),
                "time?" => {
                    json!({"tool_calls": [{"index": 0, "id": "call", "function": {"name": "current_time", "arguments": "{}"}}]})
                }
                _ => json!({"content": format!("re:{input}")}),
            };
            let last = async move {
                tokio::time::sleep(Duration::from_millis(20)).await;
                released
                    .wait_for(|released| *released || input != "hold")
                    .await
                    .unwrap();
                let text = if input == "hold" { "lo" } else { "" };
                json!({"choices": [{"delta": {"content": text}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 3, "completion_tokens": 2}})
            };
            let chunks = futures_util::stream::iter([json!({"choices": [{"delta": first}]})])
                .chain(futures_util::stream::once(last));
            async {
                Sse::new(
                    chunks
                        .map(|chunk| Ok::<_, Infallible>(Event::default().data(chunk.to_string()))),
                )
            }
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(respond)).into_future());
        model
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
