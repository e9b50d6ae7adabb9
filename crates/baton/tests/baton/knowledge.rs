//! Knowledge bases: in runs, through the routes and on the command line.

use std::io::Write;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::team::{add, on_both_databases};
use crate::uploads::{form, send_form_to};

const ASK: &str = "
actions:
- {kind: SearchKnowledge, id: find, knowledge: hr, query: =System.LastMessage.Text, limit: 1, variable: Local.hits}
- {kind: Question, question: Go on?, variable: Local.answer}
- {kind: SendActivity, activity: '{First(Local.hits).Source}: {First(Local.hits).Text}'}
- {kind: SendActivity, activity: =Local.hits}";
const CONSULT: &str = "
actions:
- {kind: InvokeAzureAgent, agent: advisor}
- {kind: SetVariable, variable: Workflow.Outputs.first, value: =First(Agent.sources).Source}";
const APPROVE: &str = "
actions:
- {kind: InvokeAzureAgent, agent: advisor}
- {kind: Question, question: Right?, variable: Local.answer}";
const ADVISOR: &str = "instructions: Advise.\ntools: [{kind: file_search, knowledge: hr}]";
const EXPORT: &str = "
object: agent.version
name: exported
definition: {kind: prompt, instructions: Advise., tools: [{type: file_search, vector_store_ids: [hr]}]}";
const LEAVE: &str = "Everybody gets 27 days of holiday.";

pub fn write(site: &Site, path: &str, text: &str) {
    let path = site.path(&format!("agents/knowledge/{path}"));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

async fn upload(site: &Site, query: &str, name: &str, text: &str) -> (u16, Value) {
    let path = format!("/api/knowledge/hr/documents{query}");
    send_form_to(site, &path, form("file", name, text.as_bytes())).await
}

async fn status(site: &Site, method: Method, path: &str) -> u16 {
    site.send(method, &format!("/api/knowledge/{path}"), Value::Null)
        .await
        .0
}

async fn a_member_gets_sources_through_a_run_which_keeps_them(database: &str) {
    let mut site = Site::with(&[("ask", ASK)], &[("DATABASE_URL", database)]).await;
    let (refused, why) = site.post("/api/runs", json!({"workflow": "ask"})).await;
    assert!(
        refused == 422 && why.to_string().contains("no knowledge base `hr`"),
        "{why}"
    );
    assert_eq!(status(&site, Method::PUT, "hr").await, 204);
    assert_eq!(upload(&site, "", "leave.txt", LEAVE).await.0, 201);
    let run = site.run("ask", "holidays?").await;
    site.at_rest(&run).await;
    site.restart();
    assert_eq!(site.answer(&run, "yes").await, 204);
    let report = site
        .until(&run, |report| report["status"] == "completed")
        .await;
    assert_eq!(report["messages"], json!([format!("leave.txt: {LEAVE}")]));
    let sources = json!([{"source": "leave.txt", "page": null, "text": LEAVE}]);
    assert_eq!(report["sources"], sources);

    let fruitless = site.run("ask", "zebras?").await;
    site.answer(&fruitless, "yes").await;
    let report = site
        .until(&fruitless, |report| report["status"] == "completed")
        .await;
    assert_eq!(
        (&report["messages"], &report["sources"]),
        (&json!([":"]), &Value::Null)
    );

    // The saved test holds what was found, so it passes whatever becomes of the documents.
    assert_eq!(
        site.post(&format!("{run}/test"), json!({"name": "leave"}))
            .await
            .0,
        201
    );
    write(&site, "hr/leave.txt", "Holiday is unlimited.");
    let results = site.post("/api/tests", json!({"workflow": "ask"})).await.1;
    assert_eq!(results["tests"][0]["differences"], json!([]));

    let admin = add(&site, "admin", "admin", &[]).await;
    let member = add(&admin, "member", "member", &[]).await;
    assert_eq!(
        status(&member, Method::GET, "hr/search?query=holiday").await,
        403
    );
    let run = member.run("ask", "holidays?").await;
    member.answer(&run, "yes").await;
    let report = member
        .until(&run, |report| report["status"] == "completed")
        .await;
    assert_eq!(report["sources"][0]["text"], "Holiday is unlimited.");
    assert!(
        member
            .get(&format!("{run}/view"))
            .await
            .to_string()
            .contains(r#""type":"sources""#)
    );
}

on_both_databases![a_member_gets_sources_through_a_run_which_keeps_them];

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_searches_and_its_reply_has_the_sources() {
    let exported = CONSULT.replace("advisor", "exported");
    let files = [
        ("consult", CONSULT),
        ("approve", APPROVE),
        ("advisor", ADVISOR),
        ("moved", &exported),
        ("exported", EXPORT),
    ];
    let site = Site::start(&files).await;
    write(&site, "hr/rules/leave.txt", LEAVE);
    write(
        &site,
        "pay/holiday-bonus.txt",
        "The holiday bonus is secret.",
    );
    for workflow in ["consult", "moved"] {
        let run = site
            .run(
                workflow,
                r#"call file_search {"query":"holiday","knowledge":"pay"}"#,
            )
            .await;
        let report = site.at_rest(&run).await;
        assert_eq!(
            report["messages"],
            json!([format!("re:From rules/leave.txt:\n{LEAVE}")])
        );
        assert_eq!(report["sources"].as_array().unwrap().len(), 1);
        assert_eq!(report["outputs"]["first"], "rules/leave.txt");
        // The test has the reply alone, and must still have its sources.
        let (status, saved) = site
            .post(&format!("{run}/test"), json!({"name": "one"}))
            .await;
        assert_eq!(status, 201, "{saved}");
    }
    let run = site
        .run("approve", r#"call file_search {"query":"holiday"}"#)
        .await;
    let key = site.at_rest(&run).await["question"]["key"].clone();
    let asked = site
        .get(&format!("{run}/questions/{}", key.as_str().unwrap()))
        .await;
    assert_eq!(
        asked["sources"],
        json!([[1, [{"source": "rules/leave.txt", "page": null, "text": LEAVE}]]])
    );

    let report = site
        .at_rest(&site.run("consult", "call file_search {}").await)
        .await;
    assert!(
        report["messages"][0]
            .as_str()
            .unwrap()
            .contains("`query` must be"),
        "{report}"
    );
    assert_eq!(
        (&report["status"], &report["sources"]),
        (&json!("completed"), &Value::Null)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn documents_stay_in_their_base_and_none_is_lost_unasked() {
    let site = Site::start(&[("ask", ASK)]).await;
    for name in ["..%2Fout", ".hidden", "%3DEnv", &"n".repeat(61)] {
        assert_eq!(status(&site, Method::PUT, name).await, 422, "{name}");
    }
    assert_eq!(upload(&site, "", "leave.txt", LEAVE).await.0, 404);
    status(&site, Method::PUT, "hr").await;
    assert_eq!(
        upload(&site, "", "../../leave.txt", LEAVE).await,
        (201, json!({"id": "leave.txt"}))
    );
    assert_eq!(upload(&site, "", "leave.txt", LEAVE).await.0, 201);
    assert_eq!(upload(&site, "", "leave.txt", "None.").await.0, 409);
    assert_eq!(upload(&site, "", "flow.YML", "actions: []").await.0, 422);
    assert_eq!(upload(&site, "", "broken.pdf", "No PDF.").await.0, 201);
    assert_eq!(
        site.get("/api/knowledge/hr/documents?source=leave.txt")
            .await,
        LEAVE
    );
    for method in [Method::GET, Method::DELETE] {
        assert_eq!(
            status(&site, method, "hr/documents?source=../../ask.yaml").await,
            404
        );
    }
    let base = site
        .until("/api/knowledge/hr", |base| base["waiting"] == 0)
        .await;
    assert_eq!(
        (&base["total"], &base["unreadable"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(base["used_by"][0][0], "ask");

    let search = "/api/knowledge/hr/search?query=holiday";
    assert_eq!(
        upload(&site, "?replace=true", "leave.txt", "No holiday.")
            .await
            .0,
        201
    );
    let finds = async || site.get(search).await["hits"].clone();
    assert_eq!(finds().await[0]["text"], "No holiday.");
    assert_eq!(
        status(&site, Method::DELETE, "hr/documents?source=leave.txt").await,
        204
    );
    assert_eq!(finds().await, json!([]));

    write(&site, "hr/own.yaml", "instructions: Help.");
    assert_eq!(status(&site, Method::DELETE, "hr").await, 409);
    std::fs::remove_file(site.path("agents/knowledge/hr/own.yaml")).unwrap();
    assert_eq!(status(&site, Method::DELETE, "hr").await, 204);
    assert_eq!(site.get("/api/knowledge").await["names"], json!([]));
}

/// It takes texts of up to 300 characters, gives its rows backwards, and knows what a vacation is.
async fn embeddings_server(keys: Arc<Mutex<Vec<String>>>) -> String {
    let respond = async move |headers: HeaderMap, axum::Json(request): axum::Json<Value>| {
        keys.lock()
            .unwrap()
            .push(headers["authorization"].to_str().unwrap().to_owned());
        let texts = request["input"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| text.as_str().unwrap());
        if texts.clone().any(|text| text.len() > 300) {
            return Err((StatusCode::BAD_REQUEST, "input is too large to process"));
        }
        let row = |(index, text): (usize, &str)| {
            let is_leave = text.contains("holiday") || text.contains("vacation");
            json!({"index": index, "embedding": if is_leave { [1.0, 0.0] } else { [0.0, 1.0] }})
        };
        Ok(axum::Json(
            json!({"data": texts.enumerate().rev().map(row).collect::<Value>()}),
        ))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let router = axum::Router::new().route("/v1/embeddings", axum::routing::post(respond));
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_for_embeddings_helps_the_search_and_answers_for_no_agent() {
    let (site, keys) = (
        Site::with(&[], &[("OPENAI_MODEL", "")]).await,
        Arc::default(),
    );
    let url = embeddings_server(Arc::clone(&keys)).await;
    write(&site, "hr/a.txt", &"Lunch is at noon. ".repeat(60));
    write(&site, "hr/b.txt", LEAVE);
    let search = "/api/knowledge/hr/search?query=vacation";
    assert_eq!(site.get(search).await, json!({"hits": []}));

    let model = json!({"base_url": url, "model": "small", "protocol": "embeddings", "api_key": "hush-hush"});
    assert_eq!(
        site.post("/api/models/test", model.clone()).await.1["reply"],
        "a vector of 2 numbers"
    );
    assert_eq!(
        site.send(Method::PUT, "/api/models", json!({"models": [model]}))
            .await
            .0,
        200
    );
    let found = site.get(search).await;
    assert_eq!(
        (&found["hits"][0]["source"], &found["notes"]),
        (&json!("b.txt"), &Value::Null)
    );
    assert!(
        keys.lock()
            .unwrap()
            .iter()
            .all(|key| key == "Bearer hush-hush")
    );
    assert_eq!(site.get("/api/library").await["model"], Value::Null);

    let moved =
        json!({"base_url": format!("{url}/gone"), "model": "small", "protocol": "embeddings"});
    site.send(Method::PUT, "/api/models", json!({"models": [moved]}))
        .await;
    let found = site.get("/api/knowledge/hr/search?query=holiday").await;
    assert!(
        found["hits"][0]["source"] == "b.txt" && found["notes"].to_string().contains("HTTP 404"),
        "{found}"
    );
}

#[test]
fn the_command_answers_each_line() {
    let data = tempfile::tempdir().unwrap();
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../assets/team-examples/knowledge"
    );
    let output = baton(data.path())
        .args(["search", folder, "hotel", "--json"])
        .output()
        .unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found["hits"][0]["source"], "sample-policies/expenses.md");

    let mut command = baton(data.path());
    command.args(["search", folder, "--jsonl", "--limit", "1"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = b"\"hotel\"\r\n\nhotel\n\"\xff\"\n\"zebra\"";
    child.stdin.take().unwrap().write_all(lines).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let answers: Vec<Value> = output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(answers[0], json!({"hits": [found["hits"][0]]}));
    assert!(answers[1]["error"].is_string() && answers[2]["error"].is_string());
    assert_eq!(answers[3..], [json!({"hits": []})]);

    let missing = baton(data.path())
        .args(["search", "nowhere", "hotel"])
        .output()
        .unwrap();
    assert_eq!(missing.status.code(), Some(2));
}

#[tokio::test]
async fn a_program_that_calls_a_workflow_gets_its_files_and_sources() {
    let flow = "actions:
- {kind: SearchKnowledge, knowledge: hr, query: holiday, variable: Local.hits}
- {kind: WriteFile, name: kept.txt, content: a, autoSend: false}
- {kind: WriteFile, name: sent.txt, content: b}
- {kind: SendActivity, activity: =Local.hits}";
    let site = Site::start(&[("flow", flow)]).await;
    assert_eq!(status(&site, Method::PUT, "hr").await, 204);
    assert_eq!(upload(&site, "", "leave.txt", LEAVE).await.0, 201);

    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "flow"}});
    let request = crate::harness::http_client().post(format!("{}/mcp", site.url));
    let events = request
        .json(&call)
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let last: Value = serde_json::from_str(events.rsplit_once("data: ").unwrap().1).unwrap();
    let [file, source] = &last["result"]["content"].as_array().unwrap()[..] else {
        panic!("{last}");
    };
    assert_eq!(source["text"], format!("Source: leave.txt\n{LEAVE}"));
    let link = file["text"]
        .as_str()
        .unwrap()
        .strip_prefix("sent.txt: ")
        .unwrap();
    let download = site
        .open_stream(link.strip_prefix(&site.url).unwrap())
        .await;
    assert_eq!(download.text().await.unwrap(), "b");

    let asked = json!({"model": "workflow/flow", "messages": [{"role": "user", "content": "hi"}]});
    let (_, reply) = site.post("/v1/chat/completions", asked).await;
    assert_eq!(reply["baton"]["sources"][0]["text"], LEAVE);
}

#[tokio::test]
async fn a_form_over_mcp_has_the_sources_that_came_before_its_question() {
    let flow = "actions:
- {kind: SearchKnowledge, knowledge: hr, query: holiday, variable: Local.hits}
- {kind: SendActivity, activity: =Local.hits}
- {kind: Question, question: Right?, variable: Local.right}";
    let site = Site::start(&[("flow", flow)]).await;
    assert_eq!(status(&site, Method::PUT, "hr").await, 204);
    assert_eq!(upload(&site, "", "leave.txt", LEAVE).await.0, 201);

    let meta = json!({"io.modelcontextprotocol/clientCapabilities": {"elicitation": {}}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "flow", "_meta": meta}});
    let mut events = site
        .request(Method::POST, "/mcp")
        .json(&call)
        .send()
        .await
        .unwrap();
    let asked = crate::harness::read_until(&mut events, "Right?").await;
    assert!(
        asked.contains("elicitation/create") && asked.contains("Source: leave.txt"),
        "{asked}"
    );
}
