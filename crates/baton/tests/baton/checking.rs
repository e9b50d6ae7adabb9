//! The checker, as an editor and a pull request meet it.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{BATON, baton};
use crate::npm;

#[test]
fn the_language_server_serves_the_client_of_vs_code() {
    let (packages, folder) = (npm::installed("lsp"), tempfile::tempdir().unwrap());
    std::fs::copy(
        npm::source("lsp").join("client.mjs"),
        packages.join("client.mjs"),
    )
    .unwrap();
    let mut node = Command::new("node");
    node.current_dir(packages).args(["client.mjs", BATON]);
    let output = node
        .arg(folder.path().canonicalize().unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn the_language_server_ends_when_its_editor_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let output = baton(folder.path())
        .arg("lsp")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(2), &b""[..])
    );
}

fn output_in(folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = baton(folder);
    command.current_dir(folder).args(arguments);
    command.env("WORKFLOW_MCP_ACTIONS_ENABLED", "true");
    let output = command
        .env("GITHUB_WORKSPACE", folder.join(".."))
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn an_annotation_names_the_file_from_the_root_and_keeps_text_as_text() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a,b");
    std::fs::create_dir(&folder).unwrap();
    let source = r#"actions:
  - {kind: "5%\n::stop-commands::x", id: "one::two"}
  - {kind: SendActivity, id: é, activity: =System.Error.message}"#;
    std::fs::write(folder.join("flow.yaml"), source).unwrap();
    let expected = "\
::error file=a%2Cb/flow.yaml,line=2,endLine=2,col=12,endColumn=35,title=Baton%2C in the step one%3A%3Atwo::unknown action kind `5%25%0A::stop-commands::x`
::warning file=a%2Cb/flow.yaml,line=3,endLine=3,col=57,endColumn=63,title=Baton%2C in the step é::`System.Error` has no field `message`, so this is blank; did you mean `Message`?%0AIt has `Message`, `ActionId`.
Checked 1 file: 1 error, 1 note.
";
    assert_eq!(
        output_in(&folder, &["check", ".", "--format", "github"]),
        (Some(2), expected.to_owned())
    );
}

const SEARCH: &str = r#"
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const result = {
    "initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "docs", version: "1"}},
    "tools/list": {tools: [{name: "search", inputSchema: {type: "object", properties: {query: {type: "string"}}}}]},
    "tools/call": {content: []},
  }[method];
  const outcome = result ? {result} : {error: {code: -32601, message: "unknown"}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...outcome}));
});"#;

#[test]
fn an_mcp_tools_arguments_are_checked_once_its_server_has_listed_them() {
    let folder = tempfile::tempdir().unwrap();
    let servers = json!({"mcpServers": {"docs": {"command": "node", "args": ["-e", SEARCH]}}});
    for (name, text) in [
        (
            "flow.yaml",
            "actions: [{kind: InvokeMcpTool, serverLabel: docs, toolName: search, arguments: {qeury: a}}]",
        ),
        ("mcp.json", &servers.to_string()),
        ("mcp-tools.json", r#"{"docs": ["search"]}"#),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let check = || output_in(folder.path(), &["check", "flow.yaml"]).1;
    assert!(check().contains("0 notes"));
    assert_eq!(output_in(folder.path(), &["run", "flow.yaml"]).0, Some(0));
    assert!(check().contains("`search` has no argument `qeury`; did you mean `query`?"));
}
