//! What an operator relies on: backups, metrics, logs and traces.

use std::process::Stdio;

use axum::body::Bytes;
use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::runs::{ASKING, CALLING};

#[tokio::test]
async fn a_backup_of_a_live_database_holds_its_waiting_runs() {
    let mut site = Site::start(&[("asking", ASKING)]).await;
    let run = site.run("asking", "").await;
    site.at_rest(&run).await;
    let copy = site.path("it's 100% a copy.db");
    let back_up = || {
        baton(site.folder.path())
            .arg("backup")
            .arg(&copy)
            .output()
            .unwrap()
    };
    assert!(back_up().status.success());
    assert!(String::from_utf8_lossy(&back_up().stderr).contains("exists already"));
    site.answer(&run, "large").await;

    site.env
        .push(("DATABASE_URL", format!("sqlite://{}", copy.display())));
    site.restart();
    assert_eq!(site.answer(&run, "small").await, 204);
    assert_eq!(
        site.at_rest(&run).await["messages"],
        json!(["ok", "small it is"])
    );
}

#[tokio::test]
async fn metrics_count_runs_calls_and_tokens() {
    let site = Site::start(&[("asking", ASKING), ("calling", CALLING)]).await;
    for workflow in ["asking", "calling"] {
        let run = site.run(workflow, "hi").await;
        site.open_stream(&format!("{run}/events"))
            .await
            .text()
            .await
            .unwrap();
    }
    let lines = [
        r#"baton_runs_started_total{workflow="asking"} 1"#,
        r#"baton_steps_total{workflow="asking"} 2"#,
        r#"baton_runs_ended_total{status="completed",workflow="calling"} 1"#,
        r#"baton_runs{status="waiting"} 1"#,
        r#"baton_model_tokens_total{direction="input",workflow="calling"} 3"#,
        r#"baton_call_seconds_count{kind="model",outcome="answered",workflow="calling"} 1"#,
        r#"baton_request_seconds_count{route="/api/runs",status="201"} 2"#,
    ];
    let has_all = |text: &Value| {
        let has = |wanted: &&str| text.as_str().unwrap().lines().any(|line| line == *wanted);
        lines.iter().all(has)
    };
    site.until("/metrics", has_all).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn spans_reach_the_json_log_and_a_collector_without_the_users_text() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let collector = format!("http://{}", listener.local_addr().unwrap());
    let (sender, mut exports) = tokio::sync::mpsc::unbounded_channel();
    let collect = axum::routing::post(async move |body: Bytes| sender.send(body).unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/v1/traces", collect)).into_future(),
    );
    let env = [
        ("BATON_LOG", "info"),
        ("BATON_LOG_FORMAT", "json"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &collector),
        ("OTEL_BSP_SCHEDULE_DELAY", "50"),
    ];
    let mut site = Site::with(&[("calling", CALLING)], &env).await;
    let mut command = baton(site.folder.path());
    command.stderr(Stdio::from(
        std::fs::File::create(site.path("log")).unwrap(),
    ));
    site.restart_as(command);
    let run = site.run("calling", "private words").await;
    let id = run.rsplit('/').next().unwrap();

    let mut exported = String::new();
    while !["model_call", "step", id]
        .iter()
        .all(|word| exported.contains(word))
    {
        exported.push_str(&String::from_utf8_lossy(&exports.recv().await.unwrap()));
    }
    let log = std::fs::read_to_string(site.path("log")).unwrap();
    let span = |name: &str| {
        let entries = log.lines().flat_map(serde_json::from_str::<Value>);
        let mut spans = entries.map(|entry| entry["span"].clone());
        spans.find(|span| span["name"] == name).unwrap()
    };
    let (call, step) = (span("model_call"), span("step"));
    assert_eq!(
        json!([
            call["run"],
            call["output_tokens"],
            step["run"],
            step["action"]
        ]),
        json!([id, 2, id, "call"])
    );
    assert!(!(log + &exported).contains("private words"));
}
