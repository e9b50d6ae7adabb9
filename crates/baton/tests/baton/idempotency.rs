//! A request that is sent again with its key starts nothing.

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::new_chat;
use crate::harness::Site;
use crate::scratch;

async fn post(site: &Site, path: &str, key: &str, body: &Value) -> String {
    let request = site.request(Method::POST, path).json(body);
    let response = request.header("Idempotency-Key", key).send().await.unwrap();
    assert_eq!(response.status(), 201, "{path}");
    let body: Value = response.json().await.unwrap();
    let id = body["id"].as_str().or(body["info"]["id"].as_str());
    id.unwrap().to_owned()
}

async fn one_run_for_each_key(env: &[(&'static str, &str)]) {
    let source = "actions: [{kind: Question, question: Go?, variable: go}]";
    let mut site = Site::with(&[("flow", source)], env).await;
    let job = json!({"workflow": "flow"});
    let first = post(&site, "/api/runs", "a", &job).await;
    site.at_rest(&format!("/api/runs/{first}")).await;
    let messages = new_chat(&site, Some("flow")).await + "/messages";
    for (path, body) in [
        ("/api/runs".to_owned(), job.clone()),
        (messages, json!({"text": "hi"})),
        (format!("/api/runs/{first}/again"), json!(null)),
        (format!("/api/runs/{first}/rerun"), json!({"step": 0})),
        (
            "/api/test-runs".to_owned(),
            json!({"workflow": "flow", "text": source}),
        ),
    ] {
        let at_once = (0..4).map(|_| post(&site, &path, "b", &body));
        let ids = futures_util::future::join_all(at_once).await;
        assert!(ids.iter().all(|id| *id == ids[0] && *id != first), "{path}");
    }
    std::fs::remove_file(site.path("agents/flow.yaml")).unwrap();
    site.restart();
    assert_eq!(post(&site, "/api/runs", "a", &job).await, first);
    assert_eq!(
        site.get("/api/runs").await["runs"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}

#[tokio::test]
async fn one_file_for_each_key() {
    let mut site = Site::start(&[("poet", "instructions: Rhyme.")]).await;
    for (path, body) in [
        ("/api/files", json!({"name": "New", "text": "actions: []"})),
        ("/api/copies", json!({"id": "poet"})),
    ] {
        let first = post(&site, path, "a", &body).await;
        site.restart();
        assert_eq!(post(&site, path, "a", &body).await, first);
        assert_ne!(post(&site, path, "b", &body).await, first);
    }
    assert_eq!(std::fs::read_dir(site.path("agents")).unwrap().count(), 5);
}

#[tokio::test]
async fn on_sqlite() {
    one_run_for_each_key(&[]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn on_postgres() {
    let url = scratch::postgres().await;
    one_run_for_each_key(&[("DATABASE_URL", &url)]).await;
}
