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
    assert_eq!(
        shell("yes | head -c 999999", 60.0).await.unwrap().len(),
        999_999
    );
    let error = shell("head -c 11000000 /dev/zero", 60.0).await.unwrap_err();
    assert!(error.contains("limit of 10 MiB"), "{error}");
    assert_eq!(
        shell("sleep 600", 0.05).await.unwrap_err(),
        "the command was stopped after 0.05 seconds"
    );
}

#[tokio::test]
async fn nothing_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let row = format!("{}\n", "x".repeat(999));
    std::fs::write(folder.path().join("rows.csv"), row.repeat(1500)).unwrap();
    std::fs::write(folder.path().join("huge.log"), row.repeat(11_000) + "end").unwrap();
    let call = async |name, given| call(folder.path(), name, given).await;
    assert!(call("file_read", json!({"path": "rows.csv"})).await == Ok(row.repeat(1500)));
    let found = call("file_grep", json!({"pattern": "^x", "glob": "*.csv"}))
        .await
        .unwrap();
    assert_eq!(
        found
            .lines()
            .filter(|line| line.ends_with(row.trim()))
            .count(),
        1500
    );
    let error = call("file_read", json!({"path": "huge.log"}))
        .await
        .unwrap_err();
    assert!(
        error.contains("10 MiB") && error.contains("11001 lines"),
        "{error}"
    );
    let part = json!({"path": "huge.log", "first_line": "11000", "line_count": 2});
    assert_eq!(call("file_read", part).await, Ok(row + "end"));
}

#[tokio::test]
async fn files_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let call = async |name, given| call(folder.path(), name, given).await;
    let save = |bytes: &[u8]| std::fs::write(folder.path().join("a.csv"), bytes).unwrap();
    let marked = "\u{feff}id\r\nZoë\r\n";
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &utf16, "id\rZoë\r".as_bytes()] {
        save(bytes);
        assert_eq!(
            call("file_read", json!({"path": "a.csv"})).await.unwrap(),
            "id\nZoë\n"
        );
        assert_eq!(
            call("file_grep", json!({"pattern": "^(id|Zoë)$"}))
                .await
                .unwrap(),
            "a.csv:1: id\na.csv:2: Zoë"
        );
    }
    save(b"Zo\xeb");
    let error = call("file_read", json!({"path": "a.csv"}))
        .await
        .unwrap_err();
    assert!(error.contains("not text in UTF-8"), "{error}");
    let named = json!({"path": "a.csv", "encoding": "windows-1252"});
    assert_eq!(call("file_read", named).await.unwrap(), "Zoë");
}
