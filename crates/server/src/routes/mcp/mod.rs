//! MCP over Streamable HTTP, with each workflow as a tool. It keeps no session, so any request may
//! come to any replica: what the next one needs travels in the ids that the client sends back.

mod calling;
mod tools;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use baton_app::{Actor, App};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::extract::{AppState, Body, Caller, Zone};
use crate::route::{Route, routes};

/// From this version on there is no handshake, and a question is a result that the client sends back.
const STATELESS: &str = "2026-07-28";
/// The latest first.
const WITH_HANDSHAKE: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
const META: &str = "io.modelcontextprotocol";
const SESSION: &str = "mcp-session-id";
/// All that there is to remember of a handshake.
const SESSION_WITH_FORMS: &str = "baton-elicitation";

const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;

pub(super) const ROUTES: &[Route] = routes![serve_mcp];

/// A request, a notification, or the client's response to a request of ours.
#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    id: Value,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    result: Value,
}

/// One request, and what its client can do.
struct Exchange {
    app: Arc<App>,
    actor: Actor,
    id: Value,
    params: Value,
    time_zone: Option<String>,
    is_stateless: bool,
    shows_forms: bool,
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// An empty capability means forms, as it did before there was another mode.
fn shows_forms(capabilities: &Value) -> bool {
    let modes = capabilities["elicitation"].as_object();
    modes.is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}

fn server_info() -> Value {
    json!({"name": "baton", "title": "Baton", "version": env!("CARGO_PKG_VERSION")})
}

impl Exchange {
    fn success(&self, mut result: Value) -> Value {
        if self.is_stateless && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        json!({"jsonrpc": "2.0", "id": self.id, "result": result})
    }

    /// What a caller is shown depends on who they are, and may change at any time.
    fn listing(&self, mut result: Value) -> Response {
        if self.is_stateless {
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
        Json(self.success(result)).into_response()
    }

    fn refusal(&self, error: ApiError) -> Value {
        let code = if error.status.is_server_error() {
            INTERNAL_ERROR
        } else {
            INVALID_PARAMS
        };
        failure(&self.id, code, &error.body.error)
    }

    fn shake_hands(&self) -> Response {
        let wanted = WITH_HANDSHAKE
            .into_iter()
            .find(|own| self.params["protocolVersion"] == *own);
        let result = json!({"protocolVersion": wanted.unwrap_or(WITH_HANDSHAKE[0]), "capabilities": {"tools": {}}, "serverInfo": server_info()});
        let session =
            shows_forms(&self.params["capabilities"]).then_some([(SESSION, SESSION_WITH_FORMS)]);
        (session, Json(self.success(result))).into_response()
    }
}

/// One JSON-RPC message of MCP. A tool's call is answered with server-sent events.
#[utoipa::path(post, path = "/mcp", request_body = Object, responses((status = 200, body = Object), (status = 202), (status = 400, body = Object)))]
async fn serve_mcp(
    State(app): AppState,
    Caller(actor): Caller,
    Zone(time_zone): Zone,
    headers: HeaderMap,
    message: ApiResult<Body<Message>>,
) -> Response {
    let refuse = |body: Value| (StatusCode::BAD_REQUEST, Json(body)).into_response();
    let Message {
        id,
        method,
        params,
        result,
    } = match message {
        Ok(Body(message)) => message,
        Err(error) => return refuse(failure(&Value::Null, INVALID_REQUEST, &error.body.error)),
    };
    let method = match method {
        Some(method) if !id.is_null() => method,
        Some(_) => return StatusCode::ACCEPTED.into_response(),
        None => {
            let taken = calling::take_response(&app, &actor, &id, &result).await;
            return taken.map(|()| StatusCode::ACCEPTED).into_response();
        }
    };
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let meta = |name| &params["_meta"][format!("{META}/{name}")];
    let (named, in_header) = (
        meta("protocolVersion").as_str(),
        header("mcp-protocol-version"),
    );
    if named
        .zip(in_header)
        .is_some_and(|(one, other)| one != other)
        || header("mcp-method").is_some_and(|own| own != method)
    {
        return refuse(failure(
            &id,
            HEADER_MISMATCH,
            "A header differs from the body.",
        ));
    }
    let versions = [&[STATELESS][..], &WITH_HANDSHAKE].concat();
    let version = named.or(in_header).filter(|_| method != "initialize");
    if let Some(version) = version.filter(|version| !versions.contains(version)) {
        let mut refusal = failure(
            &id,
            UNSUPPORTED_VERSION,
            "This version of the protocol is not supported.",
        );
        refusal["error"]["data"] = json!({"supported": versions, "requested": version});
        return refuse(refusal);
    }
    let exchange = Exchange {
        is_stateless: version == Some(STATELESS),
        shows_forms: header(SESSION) == Some(SESSION_WITH_FORMS)
            || shows_forms(meta("clientCapabilities")),
        app,
        actor,
        id,
        params,
        time_zone,
    };
    match method.as_str() {
        "initialize" => exchange.shake_hands(),
        "server/discover" => exchange.listing(json!({
            "supportedVersions": versions, "capabilities": {"tools": {}}, "_meta": {format!("{META}/serverInfo"): server_info()},
        })),
        "ping" => Json(exchange.success(json!({}))).into_response(),
        "tools/list" => match exchange.app.calls.workflows(&exchange.actor).await {
            Ok(workflows) => exchange.listing(json!({"tools": Value::from_iter(workflows.iter().map(tools::describe))})),
            Err(error) => Json(exchange.refusal(error.into())).into_response(),
        },
        "tools/call" => exchange.call().await,
        _ => {
            let status = if exchange.is_stateless { StatusCode::NOT_FOUND } else { StatusCode::OK };
            (status, Json(failure(&exchange.id, METHOD_NOT_FOUND, "Baton serves only tools."))).into_response()
        }
    }
}
