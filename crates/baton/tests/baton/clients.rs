//! Runs the tests in `../clients`, which call a server with the official OpenAI and MCP clients.

use std::process::Command;

use serde_json::json;

use crate::harness::Site;
use crate::npm;
use crate::team::add;

async fn passes(script: &str) {
    let read = |name: &str| std::fs::read_to_string(npm::source("clients").join(name)).unwrap();
    let workflows = ["agent", "broken", "order"].map(|id| (id, read(&format!("agents/{id}.yaml"))));
    let site = Site::start(&workflows.each_ref().map(|(id, text)| (*id, text.as_str()))).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let scope = json!({"name": "client", "workflows": ["agent", "broken", "order"]});
    let key = admin.post("/api/keys", scope).await.1["key"].take();
    let folder = npm::installed("clients");
    std::fs::write(folder.join(script), read(script)).unwrap();
    let mut node = Command::new("node");
    (node.current_dir(folder).args(["--test", script]))
        .env("BATON_URL", &site.url)
        .env("BATON_KEY", key.as_str().unwrap());
    let output = tokio::task::spawn_blocking(move || node.output().unwrap())
        .await
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}

#[tokio::test]
async fn the_official_openai_client_works() {
    passes("openai.test.mjs").await;
}

#[tokio::test]
async fn the_official_mcp_client_works() {
    passes("mcp.test.mjs").await;
}
