//! A server that stands in for a provider, and Baton's models connected to it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use baton_connect::models::{ModelConfig, ModelSet, RetryPolicy};
use baton_engine::{PromptMessage, Reply};
use baton_fx::Role;
use baton_lang::Agent;
use baton_runtime::{Env, Services, ask_agent, read_document};
use serde_json::{Value, json};

pub const KEY: &str = "sk-test-0123456789";

pub fn events(chunks: &[Value]) -> Response {
    (
        [("content-type", "text/event-stream")],
        chunks
            .iter()
            .map(|chunk| format!("data: {chunk}\n\n"))
            .collect::<String>(),
    )
        .into_response()
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

pub fn says(text: &str) -> Response {
    events(&[delta(json!({"content": text})), finish("stop")])
}

pub fn refuses(status: u16, headers: &[(&'static str, &str)], body: &str) -> Response {
    let headers: HeaderMap = headers
        .iter()
        .map(|(name, value)| {
            (
                axum::http::HeaderName::from_static(name),
                value.parse().unwrap(),
            )
        })
        .collect();
    (
        StatusCode::from_u16(status).unwrap(),
        headers,
        body.to_owned(),
    )
        .into_response()
}

pub fn complains(status: u16, message: &str) -> Response {
    refuses(
        status,
        &[],
        &json!({"error": {"message": message}}).to_string(),
    )
}

pub fn agent(rest: &str) -> Arc<Agent> {
    let document = read_document("a", &format!("instructions: Help.\n{rest}"), &Env::new());
    document.agent().unwrap().clone()
}

pub struct Exchange {
    pub result: Result<Reply, String>,
    pub streamed: String,
    /// Each request's body, with its path and query under `path`, and that header under `api-key`.
    pub requests: Vec<Value>,
}

pub struct Provider {
    pub services: Services,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Provider {
    pub async fn new(respond: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Self {
        Self::with(|_, _| (), move |request| Some(respond(request))).await
    }

    /// To a request for which `respond` has nothing, the server says nothing.
    pub async fn with(
        adjust: impl FnOnce(&mut ModelConfig, &mut RetryPolicy),
        respond: impl Fn(&Value) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        let (requests, respond) = (Arc::new(Mutex::new(Vec::new())), Arc::new(respond));
        let seen = requests.clone();
        let handle =
            async move |uri: Uri, headers: HeaderMap, axum::Json(mut body): axum::Json<Value>| {
                assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
                body["path"] = uri.to_string().into();
                if let Some(key) = headers.get("api-key") {
                    body["api-key"] = key.to_str().unwrap().into();
                }
                let response = respond(&body);
                seen.lock().unwrap().push(body);
                match response {
                    Some(response) => response,
                    None => std::future::pending().await,
                }
            };
        let mut config = ModelConfig {
            name: "m".into(),
            model: "model-1".into(),
            api_key: KEY.into(),
            base_url: crate::serve(axum::Router::new().fallback(handle)).await + "/v1/",
            ..ModelConfig::default()
        };
        let mut retries = RetryPolicy {
            first_wait: Duration::from_millis(1),
            ..RetryPolicy::default()
        };
        adjust(&mut config, &mut retries);
        let services = Services {
            functions: baton_connect::functions::built_in(None).unwrap(),
            ..Services::new(ModelSet::only(config).with_retries(retries))
        };
        Self { services, requests }
    }

    pub async fn ask(&self, rest_of_agent: &str) -> Exchange {
        self.talk(agent(rest_of_agent), Vec::new()).await
    }

    /// `later` follows the instructions and the user's first message.
    pub async fn talk(&self, agent: Arc<Agent>, later: Vec<PromptMessage>) -> Exchange {
        let start = vec![
            PromptMessage::new(Role::System, "Help."),
            PromptMessage::new(Role::User, "Hi"),
        ];
        let streamed = Mutex::new(String::new());
        let on_text = |text: &str| streamed.lock().unwrap().push_str(text);
        let result = ask_agent(
            &self.services,
            agent,
            [start, later].concat(),
            &on_text,
            &mut Default::default(),
        )
        .await;
        Exchange {
            result: result.map_err(|error| error.to_string()),
            streamed: streamed.into_inner().unwrap(),
            requests: std::mem::take(&mut self.requests.lock().unwrap()),
        }
    }
}
