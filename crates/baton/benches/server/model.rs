//! A scripted model on loopback. The user's message chooses its pace.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use axum::response::sse::{Event, Sse};
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

pub const FIRST: &str = "word0";

pub struct Model {
    pub url: String,
    most_at_once: Arc<AtomicUsize>,
    client: reqwest::Client,
}

impl Model {
    pub async fn start() -> Result<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let model = Self {
            url: format!("http://{}/v1", listener.local_addr()?),
            most_at_once: Arc::default(),
            client: baton_connect::http_client().no_proxy().build()?,
        };
        let (most, open) = (model.most_at_once.clone(), Arc::new(AtomicUsize::new(0)));
        let respond = move |axum::Json(request): axum::Json<Value>| {
            let last = request["messages"]
                .as_array()
                .and_then(|messages| messages.last());
            let (words, gap) = match last.and_then(|message| message["content"].as_str()) {
                Some("long") => (200, Duration::from_millis(100)),
                Some("soon") => (2, Duration::from_millis(5)),
                _ => (2, Duration::ZERO),
            };
            most.fetch_max(open.fetch_add(1, Ordering::Relaxed) + 1, Ordering::Relaxed);
            let open = open.clone();
            let chunks = stream::iter(0..words).then(move |number| {
                let open = open.clone();
                async move {
                    if number > 0 && !gap.is_zero() {
                        tokio::time::sleep(gap).await;
                    }
                    let reason = (number + 1 == words).then_some("stop");
                    open.fetch_sub(usize::from(reason.is_some()), Ordering::Relaxed);
                    let delta = json!({"content": format!("word{number} ")});
                    let chunk = json!({"choices": [{"delta": delta, "finish_reason": reason}]});
                    Ok::<_, Infallible>(Event::default().data(chunk.to_string()))
                }
            });
            async { Sse::new(chunks) }
        };
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(respond)).into_future());
        Ok(model)
    }

    pub async fn ask(&self) -> Result<reqwest::Response> {
        let request = json!({"messages": [{"role": "user", "content": "now"}]});
        Ok(self.client.post(&self.url).json(&request).send().await?)
    }

    pub fn most_at_once(&self) -> usize {
        self.most_at_once.load(Ordering::Relaxed)
    }
}
