use std::path::Path;

use serde_json::{Value, json};

async fn call(workspace: &Path, name: &str, given: Value) -> Result<String, String> {
    let functions = baton_connect::functions::built_in(Some(workspace)).unwrap();
    functions
        .iter()
        .find(|function| function.describe().name == name)
        .unwrap()
        .call(&crate::arguments(given))
        .await
}

#[tokio::test]
async fn only_the_time_is_offered_without_a_workspace() {
    let functions = baton_connect::functions::built_in(None).unwrap();
    assert_eq!(
        functions
            .iter()
            .map(|function| function.describe().name)
            .collect::<Vec<_>>(),
        ["current_time"]
    );
    assert!(
        functions[0]
            .call(&crate::arguments(json!({})))
            .await
            .unwrap()
            .ends_with("+00:00")
    );
}

#[tokio::test]
async fn files_are_written_read_and_found() {
    let folder = tempfile::tempdir().unwrap();
    let call = async |name, given| call(folder.path(), name, given).await.unwrap();
    call("file_write", json!({"path": "top.txt", "content": "one"})).await;
    call(
        "file_write",
        json!({"path": "notes/a.md", "content": "one\ntwo"}),
    )
    .await;
    assert_eq!(
        call("file_read", json!({"path": "notes/../notes/a.md"})).await,
        "one\ntwo"
    );
    assert_eq!(
        call("file_glob", json!({"pattern": "**/*.md"})).await,
        "notes/a.md"
    );
    assert_eq!(
        call("file_grep", json!({"pattern": "^o"})).await,
        "notes/a.md:1: one\ntop.txt:1: one"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn no_path_or_link_leads_out_of_the_workspace() {
    let folder = tempfile::tempdir().unwrap();
    let (workspace, outside) = (
        folder.path().join("workspace"),
        folder.path().join("outside.txt"),
    );
    std::fs::create_dir(&workspace).unwrap();
    std::fs::write(&outside, "private").unwrap();
    std::os::unix::fs::symlink(&outside, workspace.join("link.txt")).unwrap();
    std::os::unix::fs::symlink("..", workspace.join("up")).unwrap();
    for path in [
        "../outside.txt",
        "link.txt",
        "up/outside.txt",
        outside.to_str().unwrap(),
    ] {
        assert!(
            call(&workspace, "file_read", json!({"path": path}))
                .await
                .is_err(),
            "{path}"
        );
        assert!(
            call(
                &workspace,
                "file_write",
                json!({"path": path, "content": ""})
            )
            .await
            .is_err(),
            "{path}"
        );
    }
    assert_eq!(
        call(&workspace, "file_grep", json!({"pattern": "private"}))
            .await
            .unwrap(),
        ""
    );
    assert_eq!(std::fs::read_to_string(outside).unwrap(), "private");
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_is_limited_and_sees_none_of_the_servers_environment() {
    let folder = tempfile::tempdir().unwrap();
    let shell = async |command: &str, seconds: f64| {
        call(
            folder.path(),
            "shell",
            json!({"command": command, "timeout_seconds": seconds}),
        )
        .await
    };
    assert!(std::env::var("CARGO_MANIFEST_DIR").is_ok());
    assert_eq!(
        shell("touch here; ls; echo \"[$CARGO_MANIFEST_DIR]\"", 60.0)
            .await
            .unwrap(),
        "here\n[]\n"
    );
    assert!(
        shell("echo oops >&2; exit 3", 60.0)
            .await
            .unwrap_err()
            .ends_with("3\noops\n")
    );
    assert!(
        shell("yes | head -c 999999", 60.0)
            .await
            .unwrap()
            .ends_with("[cut at 256 KiB]")
    );
    assert_eq!(
        shell("sleep 600", 0.05).await.unwrap_err(),
        "the command was stopped after 0.05 seconds"
    );
}
