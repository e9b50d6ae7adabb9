//! An MCP server and a web service in one, which counts its calls. Each call names something to
//! do. The first `flaky` fails once a `slow` is under way, and the first `slow` never ends.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::harness::Site;

#[derive(Clone)]
pub struct Service {
    pub url: String,
    calls: Arc<watch::Sender<Vec<String>>>,
}

impl Service {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let service = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            calls: Arc::default(),
        };
        let (mcp, web) = (service.clone(), service.clone());
        let routes = axum::Router::new()
            .route("/mcp", post(async move |Json(call)| mcp.answer(call).await))
            .route("/web", post(async move |what: String| web.act(&what).await));
        tokio::spawn(axum::serve(listener, routes).into_future());
        service
    }

    /// A server that has this one as `shop`, with the tool `act`.
    pub async fn site(&self, files: &[(&str, &str)]) -> Site {
        let mut site = Site::with(files, &[("WORKFLOW_MCP_ACTIONS_ENABLED", "true")]).await;
        let servers = json!({"mcpServers": {"shop": {"url": format!("{}/mcp", self.url)}}});
        std::fs::write(site.path("mcp.json"), servers.to_string()).unwrap();
        std::fs::write(site.path("mcp-tools.json"), r#"{"shop": ["act"]}"#).unwrap();
        site.restart();
        site
    }

    /// In alphabetical order.
    pub fn calls(&self) -> Vec<String> {
        let mut calls = self.calls.borrow().clone();
        calls.sort();
        calls
    }

    pub async fn until_called(&self, what: &str) {
        let mut calls = self.calls.subscribe();
        let is_called = |calls: &Vec<String>| calls.iter().any(|call| call == what);
        calls.wait_for(is_called).await.unwrap();
    }

    async fn act(&self, what: &str) -> (StatusCode, String) {
        let is_first = !self.calls().iter().any(|call| call == what);
        self.calls.send_modify(|calls| calls.push(what.to_owned()));
        match what {
            "slow" if is_first => std::future::pending().await,
            "flaky" if is_first => {
                self.until_called("slow").await;
                (StatusCode::SERVICE_UNAVAILABLE, "not now".to_owned())
            }
            _ => (StatusCode::OK, format!("did {what}")),
        }
    }

    async fn answer(&self, call: Value) -> axum::response::Response {
        let params = &call["params"];
        let result = match call["method"].as_str().unwrap() {
            "initialize" => json!({"protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}),
            "tools/list" => json!({"tools": [{"name": "act", "inputSchema": {"type": "object"}}]}),
            "tools/call" => {
                let (status, text) = self
                    .act(params["arguments"]["what"].as_str().unwrap())
                    .await;
                json!({"content": [{"type": "text", "text": text}], "isError": !status.is_success()})
            }
            _ if call["id"].is_null() => return StatusCode::ACCEPTED.into_response(),
            _ => {
                let error = json!({"code": -32601, "message": "no such method"});
                return Json(json!({"jsonrpc": "2.0", "id": call["id"], "error": error}))
                    .into_response();
            }
        };
        Json(json!({"jsonrpc": "2.0", "id": call["id"], "result": result})).into_response()
    }
}

/// A step that has the service do this, by MCP.
pub fn tool_step(id: &str, what: &str) -> String {
    format!(
        "{{kind: InvokeMcpTool, id: {id}, serverLabel: shop, toolName: act, arguments: {{what: {what}}}}}"
    )
}
