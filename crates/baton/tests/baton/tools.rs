//! The functions that come with `CODING_ENABLED`, in the hands of agents.

use serde_json::json;

use crate::harness::Site;

#[tokio::test]
async fn writing_needs_approval_unless_the_agents_file_says_otherwise() {
    let workspace = tempfile::tempdir().unwrap();
    let files = [
        (
            "Careful",
            "instructions: Work.\ntools: [file_write, file_read]",
        ),
        (
            "Trusted",
            "instructions: Work.\ntools: [{name: file_write, approvalMode: never}, {name: shell, approvalMode: never}]",
        ),
        (
            "Watched",
            "instructions: Work.\ntools: [{name: file_read, approvalMode: always}]",
        ),
        (
            "ask",
            "inputs: {agent: string}\nactions: [{kind: InvokeAzureAgent, agent: =inputs.agent}]",
        ),
    ];
    let folder = workspace.path().to_str().unwrap();
    let site = Site::with(
        &files,
        &[("CODING_ENABLED", "true"), ("CODING_WORKSPACE_DIR", folder)],
    )
    .await;
    let ask = async |agent, message| {
        let request = json!({"workflow": "ask", "inputs": {"agent": agent}, "message": message});
        site.at_rest(&site.started("/api/runs", request).await)
            .await
    };
    let write = r#"call file_write {"path": "a.txt", "content": "one"}"#;
    let read = r#"call file_read {"path": "a.txt"}"#;
    for (agent, message) in [("CORE", write), ("Careful", write), ("Watched", read)] {
        assert_eq!(ask(agent, message).await["status"], "waiting", "{agent}");
    }
    assert!(!workspace.path().join("a.txt").exists());
    ask("Trusted", write).await;
    ask("Trusted", r#"call shell {"command": "echo two>>a.txt"}"#).await;
    assert_eq!(ask("Careful", read).await["messages"], json!(["re:onetwo"]));

    std::fs::write(workspace.path().join("a.txt"), "x".repeat(2 << 20)).unwrap();
    let told = ask("Careful", read).await["messages"].to_string();
    assert!(told.contains("2048 KiB is withheld"), "{told:.200}");
}
