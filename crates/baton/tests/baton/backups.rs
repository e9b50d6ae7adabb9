//! A server is saved with one command, and restored with another.

use std::path::Path;
use std::process::Output;

use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Connection;

use crate::chats::{new_chat, say};
use crate::harness::{Site, baton};
use crate::runs::{ASKING, CALLING};
use crate::scratch;

const SETTINGS: [(&str, &str); 3] = [
    (
        "mcp.json",
        r#"{"mcpServers": {"notes": {"command": "no-such-program"}}}"#,
    ),
    ("http-headers.json", "{}"),
    (
        "agents/sub/asking.test.yaml",
        "# A test lies beside its workflow.\r\n",
    ),
];

pub fn command(site: &Site, name: &str, file: &Path) -> Output {
    let mut command = baton(site.folder.path());
    command
        .envs(site.env.clone())
        .arg(name)
        .arg(file)
        .output()
        .unwrap()
}

fn refusal(output: Output) -> String {
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

/// A server that has never been started.
pub fn new_site(old: &Site, database: &str) -> Site {
    let mut site = old.unstarted_in(tempfile::tempdir().unwrap().into());
    site.env.push(("DATABASE_URL", database.to_owned()));
    site
}

/// An empty URL means SQLite.
async fn goes_round(from: &str, to: &str) {
    let files = [
        ("asking", ASKING),
        ("calling", CALLING),
        ("mine", "instructions: Mine."),
    ];
    let mut old = Site::with(&files, &[("DATABASE_URL", from)]).await;
    std::fs::create_dir(old.path("agents/sub")).unwrap();
    for (name, text) in SETTINGS {
        std::fs::write(old.path(name), text).unwrap();
    }
    old.restart();
    let model = json!({"name": "spare", "base_url": old.model.url, "model": "m", "api_key": "sk-hush-hush"});
    for (path, body) in [
        ("/api/models", json!({"models": [model]})),
        (
            "/api/tools",
            json!({"server": "notes", "tools": ["search"]}),
        ),
        ("/api/active-agent", json!({"id": "mine"})),
        ("/api/files/saved", json!({"text": "instructions: Saved."})),
    ] {
        assert!(old.send(Method::PUT, path, body).await.0 < 300, "{path}");
    }
    let connection = json!({"name": "billing", "base_url": "https://billing.test",
        "auth": {"type": "basic", "username": "baton"}, "secret": "hush-hush"});
    assert_eq!(
        old.post("/api/connections", connection.clone()).await.0,
        201
    );
    let (chat, waiting) = (new_chat(&old, None).await, old.run("asking", "a\0b").await);
    old.at_rest(&say(&old, &chat, "one").await).await;
    old.at_rest(&waiting).await;
    // More than are copied at once.
    for _ in 0..60 {
        old.at_rest(&old.run("asking", "").await).await;
    }
    let moving = old.run("calling", "hold").await;
    old.until(&moving, |report| report["status"] == "running")
        .await;

    let file = old.path("all.backup");
    assert!(command(&old, "backup", &file).status.success());
    let mut new = new_site(&old, to);
    let restored = command(&new, "restore", &file);
    assert!(restored.status.success(), "{restored:?}");
    new.restart();
    // With any other secret it would be a conflict.
    assert_eq!(new.get("/api/connections").await[0]["name"], "billing");
    assert_eq!(new.post("/api/connections", connection).await.0, 201);
    let lists = [
        "runs?limit=200",
        "runs?search=asking&limit=200",
        "run-paths?workflow=asking",
        "chats",
        "library",
        "models",
        "surroundings",
        "versions?file=saved",
    ];
    for path in lists
        .map(|list| format!("/api/{list}"))
        .iter()
        .chain([&chat, &waiting])
    {
        assert_eq!(new.get(path).await, old.get(path).await, "{path}");
    }
    for name in SETTINGS
        .iter()
        .map(|(name, _)| *name)
        .chain(["models.json", "mcp-tools.json"])
    {
        let [old, new] = [&old, &new].map(|site| site.path(name));
        assert_eq!(std::fs::read(&new).unwrap(), std::fs::read(&old).unwrap());
        let [old, new] = [old, new].map(|path| path.metadata().unwrap().permissions());
        assert_eq!(new, old);
    }
    new.model.release();
    assert_eq!(new.at_rest(&moving).await["messages"], json!(["Hallo"]));
    assert_eq!(new.answer(&waiting, "small").await, 204);
    assert_eq!(
        new.at_rest(&waiting).await["messages"],
        json!(["ok", "small it is"])
    );
    let turn = say(&new, &chat, "two").await;
    assert_eq!(new.at_rest(&turn).await["messages"], json!(["re:two"]));
    assert_eq!(
        new.send(Method::DELETE, "/api/files/saved", Value::Null)
            .await
            .0,
        204
    );

    let again = refusal(command(&new, "restore", &file));
    assert!(
        again.contains("in the way") || again.contains("not empty"),
        "{again}"
    );
    assert!(!new.path("agents/saved.yaml").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_on_sqlite_goes_round() {
    goes_round("", "").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_server_on_postgres_goes_round() {
    goes_round(&scratch::postgres().await, &scratch::postgres().await).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_server_moves_from_sqlite_to_postgres() {
    goes_round("", &scratch::postgres().await).await;
}

#[tokio::test]
async fn a_restore_replaces_nothing_and_takes_only_backups() {
    let old = Site::start(&[("asking", ASKING)]).await;
    let (file, mut new) = (old.path("all.backup"), new_site(&old, ""));
    assert!(command(&old, "backup", &file).status.success());
    for text in ["not a database", ""] {
        std::fs::write(old.path("other"), text).unwrap();
        assert!(refusal(command(&new, "restore", &old.path("other"))).contains("not a backup"));
    }
    std::fs::create_dir(new.path("agents")).unwrap();
    std::fs::write(new.path("agents/asking.yaml"), "newer").unwrap();
    assert!(refusal(command(&new, "restore", &file)).contains("asking.yaml is in the way"));

    let url = format!("sqlite://{}", file.display());
    let mut db = sqlx::SqliteConnection::connect(&url).await.unwrap();
    let rename =
        sqlx::query("UPDATE backup_files SET name = 'agents/../x' WHERE name LIKE 'agents/%'");
    rename.execute(&mut db).await.unwrap();
    assert!(refusal(command(&new, "restore", &file)).contains("has no place"));
    assert!(!new.path("baton.db").exists() && !new.path("x").exists());

    // Baton 0.1 saved only the database.
    let first = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release-0.1/sqlite.db");
    assert!(command(&new, "restore", &first).status.success());
    new.restart();
    assert_eq!(new.get("/api/chats").await.as_array().unwrap().len(), 2);
}
