//! Named connections, against services that the test starts on loopback.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, post};
use axum::{Json, Router};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::scratch;

const SECRET: &str = "hush-hush-1234";
const CALL: &str = "
actions:
- kind: HttpRequestAction
  id: call
  connection: {name: billing}
  url: =System.LastMessageText
  headers: {Authorization: mine}
  response: Workflow.Outputs.got
  responseHeaders: Local.back";

/// A service that echoes its credential, and a token server that reads only the body.
#[derive(Clone, Default)]
struct Billing {
    url: String,
    /// Each request's path and `Authorization`.
    seen: Arc<Mutex<Vec<String>>>,
    /// How many tokens have been given, and how many of those withdrawn.
    tokens: Arc<Mutex<(u32, u32)>>,
}

impl Billing {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let service = Self {
            url,
            ..Self::default()
        };
        let routes = Router::new()
            .route("/token", post(Self::grant))
            .fallback(any(Self::echo));
        tokio::spawn(axum::serve(listener, routes.with_state(service.clone())).into_future());
        service
    }

    async fn grant(State(own): State<Self>, body: String) -> Response {
        if body
            != format!(
                "grant_type=client_credentials&scope=read+write&client_id=baton&client_secret={SECRET}"
            )
        {
            let refusal = json!({"error": "invalid_client", "error_description": body});
            return (StatusCode::UNAUTHORIZED, Json(refusal)).into_response();
        }
        let mut tokens = own.tokens.lock().unwrap();
        tokens.0 += 1;
        let token = format!("granted-{}", tokens.0);
        Json(json!({"access_token": token, "token_type": "Bearer", "expires_in": 3600}))
            .into_response()
    }

    async fn echo(State(own): State<Self>, uri: Uri, headers: HeaderMap) -> Response {
        let proof = headers["authorization"].to_str().unwrap().to_owned();
        own.seen
            .lock()
            .unwrap()
            .push(format!("{} {proof}", uri.path()));
        if let Some(target) = uri.query().and_then(|query| query.strip_prefix("to=")) {
            return Redirect::temporary(target).into_response();
        }
        let is_withdrawn = proof == format!("Bearer granted-{}", own.tokens.lock().unwrap().1);
        let status = if is_withdrawn {
            StatusCode::UNAUTHORIZED
        } else {
            StatusCode::OK
        };
        (status, [("x-echo", proof.clone())], proof).into_response()
    }

    fn take_seen(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    fn connection(&self, auth: Value, secret: &str) -> Value {
        json!({"name": "billing", "base_url": format!("{}/v1", self.url), "auth": auth, "secret": secret})
    }

    fn with_header(&self) -> Value {
        self.connection(
            json!({"type": "header", "header": "Authorization"}),
            &format!("Key {SECRET}"),
        )
    }

    fn with_oauth(&self, secret: &str) -> Value {
        let auth = json!({"type": "oauth2", "token_url": format!("{}/token", self.url), "client_id": "baton", "scope": "read write"});
        self.connection(auth, secret)
    }
}

async fn site_with(services: &[&Billing], database: &str) -> Site {
    let pairs: Vec<_> = services
        .iter()
        .map(|one| one.url.replace("http://", ""))
        .collect();
    let env = [
        ("DATABASE_URL", database),
        ("WORKFLOW_HTTP_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_PRIVATE_HOSTS", &pairs.join(",")),
    ];
    Site::with(&[("call", CALL)], &env).await
}

async fn add(site: &Site, connection: Value) {
    let (status, body) = site.post("/api/connections", connection).await;
    assert_eq!((status, &body["problem"]), (201, &Value::Null), "{body}");
}

async fn change(site: &Site, connection: Value) -> u16 {
    site.send(Method::PUT, "/api/connections/billing", connection)
        .await
        .0
}

async fn call(site: &Site, url: &str) -> Value {
    site.at_rest(&site.run("call", url).await).await
}

#[tokio::test]
async fn each_kind_of_credential_is_sent_and_never_comes_back() {
    let service = Billing::start().await;
    let site = site_with(&[&service], "").await;
    let refusal = call(&site, "/orders").await["error"].to_string();
    assert!(refusal.contains("no connection `billing`"), "{refusal}");
    // A whole address needs none, and gets only what the step gives.
    call(&site, &format!("{}/open", service.url)).await;
    assert_eq!(service.take_seen(), ["/open mine"]);
    add(&site, service.with_header()).await;
    let basic = service.connection(json!({"type": "basic", "username": "ada"}), SECRET);
    for (connection, scheme, proof) in [
        (service.with_header(), "Key", SECRET),
        (basic, "Basic", "YWRhOmh1c2gtaHVzaC0xMjM0"),
        (service.with_oauth(SECRET), "Bearer", "granted-1"),
    ] {
        assert_eq!(change(&site, connection).await, 200);
        let run = site.run("call", "/orders").await;
        let got = site.at_rest(&run).await["outputs"]["got"].clone();
        assert!(got == format!("{scheme} ***") || got == "***", "{got}");
        assert_eq!(
            service.take_seen(),
            [format!("/v1/orders {scheme} {proof}")]
        );
        for path in [&run, "/api/connections", "/api/surroundings"] {
            let shown = site.get(path).await.to_string();
            assert!(
                !shown.contains(SECRET) && !shown.contains(proof),
                "{path}: {shown}"
            );
        }
        let events = stored_events(&site).await;
        assert!(events.contains("x-echo") && !events.contains(SECRET) && !events.contains(proof));
    }
}

async fn stored_events(site: &Site) -> String {
    use sqlx::Connection;
    let url = format!("sqlite://{}", site.path("baton.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    let all = sqlx::query_scalar("SELECT group_concat(body) FROM events");
    all.fetch_one(&mut db).await.unwrap()
}

#[tokio::test]
async fn a_credential_goes_to_no_other_origin() {
    let (service, other) = (Billing::start().await, Billing::start().await);
    let site = site_with(&[&service, &other], "").await;
    add(&site, service.with_header()).await;
    let refusal = call(&site, &other.url).await["error"].to_string();
    assert!(refusal.contains("is only for"), "{refusal}");
    let refusal = call(&site, &format!("/moved?to={}", other.url)).await["error"].to_string();
    assert!(refusal.contains("status 307"), "{refusal}");

    let mut moved = other.with_header();
    moved["secret"] = Value::Null;
    assert_eq!(change(&site, moved).await, 422);
    assert_eq!((service.take_seen().len(), other.take_seen().len()), (1, 0));
}

#[tokio::test]
async fn a_token_is_kept_until_it_is_refused() {
    let service = Billing::start().await;
    let site = site_with(&[&service], "").await;
    add(&site, service.with_oauth("not-the-secret")).await;
    let refusal = call(&site, "/a").await["error"].to_string();
    assert!(
        refusal.contains("invalid_client") && !refusal.contains("not-the"),
        "{refusal}"
    );

    assert_eq!(change(&site, service.with_oauth(SECRET)).await, 200);
    for (path, withdrawn) in [("/a", 0), ("/b", 0), ("/c", 1)] {
        service.tokens.lock().unwrap().1 = withdrawn;
        assert_eq!(call(&site, path).await["status"], "completed");
    }
    let sent = [("a", 1), ("b", 1), ("c", 1), ("c", 2)];
    assert_eq!(
        service.take_seen(),
        sent.map(|(path, token)| format!("/v1/{path} Bearer granted-{token}"))
    );
}

#[tokio::test]
async fn a_token_server_is_held_to_the_address_guard() {
    let (service, unlisted) = (Billing::start().await, Billing::start().await);
    let site = site_with(&[&service], "").await;
    let mut connection = unlisted.with_oauth(SECRET);
    connection["base_url"] = service.url.as_str().into();
    add(&site, connection).await;
    let refusal = call(&site, "/a").await["error"].to_string();
    assert!(refusal.contains("WORKFLOW_HTTP_PRIVATE_HOSTS"), "{refusal}");
    assert_eq!(unlisted.tokens.lock().unwrap().0, 0);
}

#[tokio::test]
async fn a_change_keeps_the_secret_and_is_refused_if_it_is_stale() {
    let service = Billing::start().await;
    let site = site_with(&[&service], "").await;
    add(&site, service.with_header()).await;
    assert_eq!(
        site.post("/api/connections", service.with_oauth(SECRET))
            .await
            .0,
        409
    );
    let mut listed = site.get("/api/connections").await[0].clone();
    for (path, status) in [("v2", 200), ("v2", 200), ("v3", 409)] {
        listed["base_url"] = format!("{}/{path}", service.url).into();
        assert_eq!(change(&site, listed.clone()).await, status);
    }
    call(&site, "orders").await;
    assert_eq!(service.take_seen(), [format!("/v2/orders Key {SECRET}")]);
}

#[tokio::test]
async fn the_audit_log_has_each_change_and_no_secret() {
    let service = Billing::start().await;
    let site = site_with(&[&service], "").await;
    let admin = crate::team::add(&site, "admin", "admin", &[]).await;
    add(&admin, service.with_header()).await;
    assert_eq!(change(&admin, service.with_oauth(SECRET)).await, 200);
    let deleted = admin.send(Method::DELETE, "/api/connections/billing", Value::Null);
    assert_eq!(deleted.await.0, 204);
    let log = admin.get("/api/audit").await;
    for (place, action) in ["delete", "change", "add"].into_iter().enumerate() {
        let entry = &log["entries"][place];
        assert_eq!(entry["action"], format!("connection.{action}"));
        assert_eq!(entry["target"], "billing");
    }
    assert!(!log.to_string().contains(SECRET));
}

/// It must succeed.
async fn command(site: &Site, arguments: &[&str]) {
    let mut command = baton(site.folder.path());
    command
        .envs(site.env.clone())
        .current_dir(site.path("agents"))
        .args(arguments);
    let output = tokio::process::Command::from(command)
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn the_command_line_has_the_servers_connections_and_a_test_needs_none() {
    let service = Billing::start().await;
    let site = site_with(&[&service], "").await;
    let test = "message: /a\nreplies: {call: [done]}\nexpect: {outputs: {got: done}}";
    std::fs::write(site.path("agents/call.test.yaml"), test).unwrap();
    command(&site, &["test", "."]).await;
    add(&site, service.with_header()).await;
    command(&site, &["check", "call.yaml"]).await;
    command(&site, &["run", "call.yaml", "--message", "/a"]).await;
    assert_eq!(service.take_seen(), [format!("/v1/a Key {SECRET}")]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn every_replica_has_them() {
    let service = Billing::start().await;
    let mut first = site_with(&[&service], &scratch::postgres().await).await;
    let second = first.replica();
    add(&first, service.with_header()).await;
    let knows = |context: &Value| context["policy"]["connections"]["billing"].is_string();
    second.until("/api/surroundings", knows).await;
    assert_eq!(change(&first, service.with_oauth(SECRET)).await, 200);
    first.stop();
    call(&second, "/a").await;
    command(&second, &["run", "call.yaml", "--message", "/b"]).await;
    assert_eq!(
        service.take_seen(),
        ["/v1/a Bearer granted-1", "/v1/b Bearer granted-2"]
    );

    first.restart();
    let deleted = first.send(Method::DELETE, "/api/connections/billing", Value::Null);
    assert_eq!(deleted.await.0, 204);
    second
        .until("/api/surroundings", |context| !knows(context))
        .await;
}
