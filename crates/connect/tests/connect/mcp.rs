//! Against the protocol's reference server, which npm installs into the target folder.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use baton_connect::mcp::McpPool;
use baton_engine::{ToolItem, ToolOutput};
use baton_runtime::McpServers;
use serde_json::{Value, json};
use tokio::process::{Child, Command};

static SERVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mcp-server");
    let (lock, stamp) = (include_str!("package-lock.json"), folder.join("installed"));
    if std::fs::read_to_string(&stamp).ok().as_deref() != Some(lock) {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("package.json"), include_str!("package.json")).unwrap();
        std::fs::write(folder.join("package-lock.json"), lock).unwrap();
        let mut npm = std::process::Command::new("npm");
        assert!(
            npm.args(["ci", "--ignore-scripts", "--no-audit", "--silent"])
                .current_dir(&folder)
                .status()
                .expect("npm is needed")
                .success()
        );
        std::fs::write(stamp, lock).unwrap();
    }
    folder.join("node_modules/@modelcontextprotocol/server-everything/dist/index.js")
});

pub fn pool(folder: &Path, server: Value) -> McpPool {
    std::fs::write(
        folder.join("mcp.json"),
        json!({"mcpServers": {"everything": server, "off": {"command": "x", "disabled": true}}})
            .to_string(),
    )
    .unwrap();
    McpPool::open(&folder.join("mcp.json"), folder.join("gates.json")).unwrap()
}

pub async fn call(pool: &McpPool, tool: &str, given: Value) -> Result<ToolOutput, String> {
    pool.call("everything", tool, &crate::arguments(given))
        .await
}

async fn exercise(pool: &McpPool) {
    assert_eq!(pool.facts().len(), 1);
    assert!(
        pool.all_tools("everything")
            .await
            .unwrap()
            .iter()
            .any(|tool| tool.name == "echo" && tool.parameters["required"][0] == "message")
    );
    assert_eq!(pool.tools("everything").await.unwrap(), []);
    assert!(
        call(pool, "echo", json!({"message": "hi"}))
            .await
            .unwrap_err()
            .contains("switched off")
    );
    pool.switch_on(
        "everything",
        ["echo", "get-tiny-image", "get-env"]
            .map(String::from)
            .into(),
    )
    .unwrap();
    assert_eq!(
        call(pool, "echo", json!({"message": "hi"})).await.unwrap(),
        ToolOutput::text("Echo: hi")
    );
    assert!(call(pool, "echo", json!({})).await.unwrap().failed);
    let image = call(pool, "get-tiny-image", json!({})).await.unwrap();
    assert!(image.items.iter().any(
        |item| matches!(item, ToolItem::Uri(uri) if uri.starts_with("data:image/png;base64,"))
    ));
}

#[tokio::test]
async fn over_stdio() {
    let folder = tempfile::tempdir().unwrap();
    let server = json!({"command": "node", "args": [*SERVER, "stdio"], "env": {"GIVEN": "yes"}});
    exercise(&pool(folder.path(), server.clone())).await;
    let environment = call(&pool(folder.path(), server), "get-env", json!({}))
        .await
        .unwrap()
        .joined();
    assert!(environment.contains("GIVEN") && !environment.contains("CARGO_MANIFEST_DIR"));
}

async fn listening_on(port: u16, transport: &str) -> Child {
    let mut node = Command::new("node");
    let mut child = node
        .arg(&*SERVER)
        .arg(transport)
        .env("PORT", port.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    while tokio::net::TcpStream::connect(("127.0.0.1", port))
        .await
        .is_err()
    {
        assert_eq!(child.try_wait().unwrap(), None);
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    child
}

fn free_port() -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

#[tokio::test]
async fn over_the_first_versions_event_stream_whether_or_not_the_file_says_so() {
    let port = free_port();
    let (_server, url) = (
        listening_on(port, "sse").await,
        format!("http://127.0.0.1:{port}/sse"),
    );
    for entry in [json!({"type": "sse", "url": url}), json!({"url": url})] {
        exercise(&pool(tempfile::tempdir().unwrap().path(), entry)).await;
    }
}

#[tokio::test]
async fn over_http_through_a_death_and_a_return() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let (mut server, pool) = (
        listening_on(port, "streamableHttp").await,
        pool(
            folder.path(),
            json!({"url": format!("http://127.0.0.1:{port}/mcp")}),
        ),
    );
    exercise(&pool).await;
    server.kill().await.unwrap();
    let failure = pool.tools("everything").await.unwrap_err();
    assert!(
        failure.starts_with("the MCP server `everything` failed: ") && !failure.contains("/mcp"),
        "{failure}"
    );
    let _server = listening_on(port, "streamableHttp").await;
    assert_eq!(pool.tools("everything").await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_server_that_cannot_start_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let failure = pool(
        folder.path(),
        json!({"command": folder.path().join("missing")}),
    )
    .tools("everything")
    .await
    .unwrap_err();
    assert!(
        failure.starts_with("the MCP server `everything` failed: ")
            && failure.ends_with("missing` cannot be started: there is no such program"),
        "{failure}"
    );
}
