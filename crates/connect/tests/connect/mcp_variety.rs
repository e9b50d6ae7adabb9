//! MCP servers that are older, newer or worse behaved than the reference one.

use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, post};
use axum::{Json, Router};
use baton_connect::mcp::McpPool;
use baton_engine::ToolOutput;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::limits::endless;
use crate::mcp::call;

/// With all its tools on.
fn pool(entry: Value) -> McpPool {
    let folder = tempfile::tempdir().unwrap();
    let pool = crate::mcp::pool(folder.path(), entry);
    let tools = ["hello", "line", "lines", "large", "comments", "quit"];
    pool.switch_on("everything", tools.map(String::from).into())
        .unwrap();
    pool
}

/// Like a server on the Python SDK 1.6, it dies of a method that it does not know.
const PROGRAM: &str = r#"
const write = (text) => process.stdout.write(text);
const forever = (text) => { while (write(text)); process.stdout.once("drain", () => forever(text)); };
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {id, method, params} = JSON.parse(line);
  const answer = (result) => write(JSON.stringify({jsonrpc: "2.0", id, result}) + "\n");
  const say = (text) => answer({content: [{type: "text", text}]});
  if (method == "initialize") answer({protocolVersion: "2024-11-05", capabilities: {}, serverInfo: {name: "old", version: "1"}});
  else if (method.startsWith("notifications/")) return;
  else if (params.name == "hello") say("hi");
  else if (params.name == "large") say("x".repeat(17 << 20));
  else if (params.name == "line") forever("x".repeat(65536));
  else if (params.name == "lines") forever("x\n".repeat(32768));
  else { console.error("cannot log in with " + process.argv.at(-1)); process.exit(1); }
});"#;

fn program() -> McpPool {
    pool(json!({"command": "node", "args": ["-e", PROGRAM, "--", "--token", "opensesame"]}))
}

#[tokio::test]
async fn an_old_program_is_greeted_in_its_own_way_and_its_last_words_lose_the_key() {
    let pool = program();
    assert_eq!(
        call(&pool, "hello", json!({})).await,
        Ok(ToolOutput::text("hi"))
    );
    let error = call(&pool, "quit", json!({})).await.unwrap_err();
    assert!(
        error.ends_with("last said: cannot log in with ***"),
        "{error}"
    );
}

fn answer(request: &Value, result: Value) -> Response {
    Json(json!({"jsonrpc": "2.0", "id": request["id"], "result": result})).into_response()
}

async fn over_http(Json(request): Json<Value>) -> Response {
    let say = |text: &str| {
        answer(
            &request,
            json!({"content": [{"type": "text", "text": text}]}),
        )
    };
    let flood = |start: &str, again| endless(start.to_owned(), again, mpsc::unbounded_channel().0);
    match request["params"]["name"]
        .as_str()
        .or(request["method"].as_str())
        .unwrap()
    {
        "initialize" => answer(
            &request,
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "web", "version": "1"}}),
        ),
        "hello" => say("hi"),
        "large" => say(&"x".repeat(17 << 20)),
        "line" => flood("data: ", "x"),
        "comments" => flood("", ": ping\n\n"),
        "lines" => flood(
            "",
            "data: {\"jsonrpc\": \"2.0\", \"method\": \"notifications/tools/list_changed\"}\n\n",
        ),
        _ => axum::http::StatusCode::ACCEPTED.into_response(),
    }
}

#[tokio::test]
async fn a_server_that_sends_too_much_fails_that_call_alone() {
    let service =
        pool(json!({"url": crate::serve(Router::new().route("/", post(over_http))).await}));
    let error = call(&service, "comments", json!({})).await.unwrap_err();
    assert!(error.contains("limit of 16 MiB"), "{error}");
    for pool in [service, program()] {
        for (tool, limit) in [
            ("line", "16 MiB"),
            ("large", "16 MiB"),
            ("lines", "50,000 lines"),
        ] {
            let error = call(&pool, tool, json!({})).await.unwrap_err();
            assert!(error.contains(&format!("limit of {limit}")), "{error}");
            assert_eq!(
                call(&pool, "hello", json!({})).await,
                Ok(ToolOutput::text("hi"))
            );
        }
    }
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_server_and_no_error_holds_its_key() {
    let other = crate::serve(Router::new().route("/", post(over_http))).await;
    let refuse =
        async |uri: axum::http::Uri| (axum::http::StatusCode::BAD_REQUEST, format!("no {uri}"));
    let routes = Router::new()
        .route("/mcp", any(Redirect::temporary("/mcp/")))
        .route("/mcp/", post(over_http))
        .route("/away", any(Redirect::temporary(&other)))
        .fallback(refuse);
    let own = crate::serve(routes).await;
    let hello = async |path| {
        call(
            &pool(json!({"url": format!("{own}{path}")})),
            "hello",
            json!({}),
        )
        .await
    };
    assert_eq!(hello("/mcp").await, Ok(ToolOutput::text("hi")));
    assert!(hello("/away").await.unwrap_err().contains("307"));
    let error = hello("/s/Zm9vYmFy12?code=opensesame").await.unwrap_err();
    assert!(error.ends_with("no /s/***?code=***"), "{error}");
}

#[tokio::test]
async fn a_service_that_has_no_handshake_is_discovered() {
    let respond = async |Json(request): Json<Value>| match request["method"].as_str().unwrap() {
        "server/discover" => answer(
            &request,
            json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {}, "ttlMs": 0, "cacheScope": "private"}),
        ),
        "tools/call" => over_http(Json(request)).await,
        _ => axum::http::StatusCode::BAD_REQUEST.into_response(),
    };
    let pool = pool(json!({"url": crate::serve(Router::new().route("/", post(respond))).await}));
    assert_eq!(
        call(&pool, "hello", json!({})).await,
        Ok(ToolOutput::text("hi"))
    );
}
