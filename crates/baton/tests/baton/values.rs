//! Numbers and time zones, through every layer.

use serde_json::{Value, json};

use crate::harness::{Site, baton};

const NUMBERS: &str = r#"{"id":123456789012345678901234,"sum":0.10000000000000000010}"#;

/// Its tool gives its arguments back. The replies hold fractions in the places where the protocol
/// has floats, which a reader of exact numbers could stumble on.
const MIRROR: &str = r#"
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const given = line.match(/"arguments":(\{.*?\})/)?.[1];
  const result = {
    "initialize": `{"protocolVersion":"${params?.protocolVersion}","capabilities":{"tools":{}},"serverInfo":{"name":"mirror","version":"1"}}`,
    "tools/list": `{"tools":[{"name":"mirror","inputSchema":{"type":"object","properties":{"sum":{"minimum":0.05}}}}]}`,
    "tools/call": `{"content":[{"type":"text","text":${JSON.stringify(given)},"annotations":{"priority":0.50}}],"structuredContent":${given}}`,
  }[method];
  const outcome = result ? `"result":${result}` : `"error":{"code":-32601,"message":"unknown"}`;
  if (id !== undefined) console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`);
});"#;

fn report(files: &[(&str, &str)], arguments: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = baton(folder.path());
    command
        .current_dir(folder.path())
        .env("WORKFLOW_MCP_ACTIONS_ENABLED", "true")
        .env("TZDIR", folder.path());
    let output = command.args(["run", "flow.yaml", "--json"]).args(arguments);
    serde_json::from_slice(&output.output().unwrap().stdout).unwrap()
}

#[tokio::test]
async fn numbers_keep_their_digits_through_the_api_and_the_database() {
    let source = "
actions:
- {kind: Question, question: Go on?, variable: answer}
- {kind: SetVariable, variable: Workflow.Outputs.given, value: =inputs.given}";
    let mut site = Site::start(&[("copy", source)]).await;
    let given: Value = NUMBERS.parse().unwrap();
    let start = json!({"workflow": "copy", "message": "", "inputs": {"given": given}});
    let run = site.started("/api/runs", start).await;
    site.at_rest(&run).await;
    site.restart();
    site.answer(&run, "yes").await;
    let report = site.until(&run, |run| run["status"] == "completed").await;
    assert_eq!(report["outputs"]["given"].to_string(), NUMBERS);
}

#[test]
fn numbers_keep_their_digits_through_an_mcp_server() {
    let source = "
actions:
- kind: InvokeMcpTool
  serverLabel: mirror
  toolName: mirror
  arguments: {id: =inputs.id, sum: =inputs.sum}
  output: {result: Workflow.Outputs.rows}";
    let servers = json!({"mcpServers": {"mirror": {"command": "node", "args": ["-e", MIRROR]}}});
    let files = [
        ("flow.yaml", source),
        ("mcp.json", &servers.to_string()),
        ("mcp-tools.json", r#"{"mirror": ["mirror"]}"#),
    ];
    let report = report(&files, &["--inputs", NUMBERS]);
    assert_eq!(
        report["outputs"]["rows"][0].to_string(),
        NUMBERS,
        "{report}"
    );
}

#[test]
fn a_run_takes_a_known_time_zone_and_refuses_any_other() {
    let source = "actions: [{kind: SendActivity, activity: =TimeZoneOffset()}]";
    let start = |zone| report(&[("flow.yaml", source)], &["--time-zone", zone]);
    assert_eq!(start("Asia/Kathmandu")["messages"], json!(["-345"]));
    let refused = start("Asia/Atlantis");
    assert_eq!(refused["status"], "rejected");
    assert!(
        refused
            .to_string()
            .contains("`Asia/Atlantis` is not a time zone")
    );
}
