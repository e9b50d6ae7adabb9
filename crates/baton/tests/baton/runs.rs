use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, read_until};

pub const ASKING: &str = "
actions:
- {kind: SendActivity, id: before, activity: ok}
- {kind: Question, id: ask, question: Size?, variable: size, choices: [small, large], allowFreeText: false}
- {kind: If, id: gate, condition: =size = \"large\", else: [{kind: SendActivity, id: after, activity: '{size} it is'}]}";
pub const CALLING: &str = "actions: [{kind: InvokeAzureAgent, id: call, agent: CORE}]";

fn event_ids(stream: &str) -> Vec<u64> {
    stream
        .lines()
        .filter_map(|line| line.strip_prefix("id: ")?.parse().ok())
        .collect()
}

#[tokio::test]
async fn a_run_waits_is_answered_once_and_resumes_its_stream() {
    let site = Site::start(&[("asking", ASKING)]).await;
    let run = site.run("asking", "").await;
    let first = site
        .open_stream(&format!("{run}/events"))
        .await
        .text()
        .await
        .unwrap();
    assert_eq!(
        (event_ids(&first), first.matches(r#""text":"ok""#).count()),
        (vec![1, 2, 3], 1)
    );
    assert_eq!(
        site.get("/api/runs?status=waiting").await["runs"][0]["questions"][0]["text"],
        "Size?"
    );
    assert_eq!(site.answer(&run, "huge").await, 422);
    let (path, answer) = (
        format!("{run}/answer"),
        json!({"key": site.get(&run).await["question"]["key"], "text": "small"}),
    );
    let (one, other) = tokio::join!(
        site.post(&path, answer.clone()),
        site.post(&path, answer.clone())
    );
    assert_eq!((one.0.min(other.0), one.0.max(other.0)), (204, 409));
    let rest = site
        .request(Method::GET, &format!("{run}/events?after=1"))
        .header("Last-Event-ID", "3")
        .send()
        .await
        .unwrap();
    assert_eq!(event_ids(&rest.text().await.unwrap()), [4, 5, 6, 7, 8]);
    assert_eq!(
        site.open_stream(&format!("{run}/events?after=8"))
            .await
            .status(),
        204
    );
    assert_eq!(
        site.get(&run).await["messages"],
        json!(["ok", "small it is"])
    );
    assert_eq!(
        site.get(&format!("{run}/steps/2")).await["entries"][0]["body"]["text"],
        r#""small" = "large" → false"#
    );
    assert_eq!(
        site.get(&format!("{run}/variables?step=0")).await["namespaces"][0],
        json!({"name": "Local", "value": {}})
    );
    assert_eq!(site.send(Method::DELETE, &run, Value::Null).await.0, 204);
    assert_eq!(site.post(&path, answer).await.0, 404);
    assert_eq!(site.get("/api/runs").await["runs"], json!([]));
}

#[tokio::test]
async fn refusals_say_why() {
    let site = Site::with(
        &[
            ("broken", "actions: [{kind: Teleport}]"),
            ("calling", CALLING),
        ],
        &[("OPENAI_MODEL", "")],
    )
    .await;
    for (body, status, words) in [
        (json!({"workflow": "nothing"}), 404, "`nothing`"),
        (json!({"workflow": "broken"}), 422, "Teleport"),
        (json!({"workflow": "calling"}), 422, "OPENAI_MODEL"),
        (json!({"workflow": 1}), 422, "workflow"),
        (
            json!({"workflow": "calling", "message": "x".repeat(8 << 20)}),
            413,
            "8 MiB",
        ),
    ] {
        let (actual, refusal) = site.post("/api/runs", body).await;
        assert!(
            actual == status && refusal["error"].as_str().unwrap().contains(words),
            "{actual}: {refusal}"
        );
    }
    assert!(
        site.get("/api/openapi.json").await["paths"]["/api/runs/{id}/answer"]["post"].is_object()
    );
    assert!(site.get("/api/schema.json").await["definitions"]["action"].is_object());
}

#[tokio::test]
async fn the_stand_in_serves_the_examples_only_as_shipped() {
    let site = Site::with(&[], &[("OPENAI_MODEL", "")]).await;
    assert_eq!(
        site.at_rest(&site.run("support-triage", "a technical fault").await)
            .await["offline"],
        true
    );
    std::fs::write(
        site.path("agents/agents/ticket-sorter.yaml"),
        "name: Ticket sorter\ninstructions: Mine.",
    )
    .unwrap();
    assert_eq!(
        site.post(
            "/api/runs",
            json!({"workflow": "support-triage", "message": "x"})
        )
        .await
        .0,
        422
    );
}

#[tokio::test]
async fn long_values_are_cut_with_a_marker() {
    let site = Site::start(&[("long", "actions: [{kind: SetMultipleVariables, variables: {rows: =Sequence(150), text: =System.LastMessageText}}]")]).await;
    let run = site.run("long", &"é".repeat(1500)).await;
    site.at_rest(&run).await;
    let local = site.get(&format!("{run}/variables")).await["namespaces"][0]["value"].take();
    assert_eq!(local["rows"][100], "… [cut: 50 more rows]");
    assert!(
        local["text"]
            .as_str()
            .unwrap()
            .ends_with("é… [cut: 1000 more bytes]")
    );
}

#[tokio::test]
async fn jobs_queue_and_never_hold_up_a_chat() {
    let site = Site::with(&[("calling", CALLING)], &[("BATON_MAX_JOBS", "1")]).await;
    let holding = site.run("calling", "hold").await;
    site.until(&holding, |report| report["status"] == "running")
        .await;
    let (cancelled, queued) = (
        site.run("calling", "never").await,
        site.run("calling", "later").await,
    );
    assert_eq!(
        site.at_rest(
            &crate::chats::say(&site, &crate::chats::new_chat(&site, None).await, "now").await
        )
        .await["messages"][0],
        "re:now"
    );
    assert_eq!(site.get(&queued).await["status"], "queued");
    for run in [&cancelled, &holding] {
        assert_eq!(
            site.post(&format!("{run}/cancel"), Value::Null).await.0,
            204
        );
        assert_eq!(site.get(run).await["status"], "cancelled");
    }
    assert_eq!(site.at_rest(&queued).await["messages"][0], "re:later");
    assert!(!site.model.inputs().contains(&"never".to_owned()));
}

#[tokio::test]
async fn pieces_that_come_close_together_all_arrive_though_nothing_follows() {
    let site = Site::start(&[("calling", CALLING)]).await;
    let run = site.run("calling", "drip").await;
    let mut stream = site.open_stream(&format!("{run}/events")).await;
    read_until(&mut stream, r#""offset":0}"#).await;
    site.model.release();
    let sent = read_until(&mut stream, r#"9","shown""#).await;
    let pieces = sent.split(r#""text":""#).skip(1);
    let text: String = pieces.filter_map(|rest| rest.split('"').next()).collect();
    assert_eq!(text, "0123456789");
}

#[tokio::test]
async fn a_client_that_comes_in_mid_reply_gets_the_text_so_far() {
    let site = Site::start(&[("calling", CALLING)]).await;
    let run = site.run("calling", "hold").await;
    let view = site
        .until(&format!("{run}/view"), |view| {
            view["drafts"][0]["text"] == "Hal"
        })
        .await;
    let path = format!(
        "/api/stream?runs={}:{}",
        view["info"]["id"].as_str().unwrap(),
        view["cursor"]
    );
    let (_never_read, mut stream) = (site.open_stream(&path).await, site.open_stream(&path).await);
    read_until(&mut stream, r#""text":"Hal","shown":true},"offset":0"#).await;
    site.model.release();
    assert!(
        read_until(&mut stream, "completed")
            .await
            .contains(r#""text":"Hallo""#)
    );
}

#[tokio::test]
async fn a_rerun_calls_no_model_for_what_came_before() {
    let source = |formula| {
        format!(
            "actions:\n- kind: Foreach\n  id: each\n  source: [1, 2, 3, 4]\n  actions:\n  - {{kind: InvokeAzureAgent, id: call, agent: CORE, input: =item}}\n  - {{kind: SetVariable, id: divide, variable: x, value: ={formula}}}"
        )
    };
    let site = Site::start(&[("loop", &source("1 / (3 - item)"))]).await;
    let old = site.run("loop", "").await;
    let failed = site.at_rest(&old).await;
    let rerun = format!("{old}/rerun");
    let (status, refusal) = site.post(&rerun, json!({"step": 6, "source": {"type": "draft", "text": source("1").replace("divide", "other")}})).await;
    assert!(status == 422 && refusal["error"].as_str().unwrap().contains("`divide`"));
    std::fs::write(site.path("agents/loop.yaml"), source("x + item")).unwrap();
    let new = site
        .started(
            &rerun,
            json!({"step": 6, "source": {"type": "current"}, "variables": {"Local.x": 10}}),
        )
        .await;
    assert_eq!(site.at_rest(&new).await["variables"]["Local"]["x"], 17);
    assert_eq!(
        (site.model.inputs(), site.get(&old).await),
        (["1", "2", "3", "4"].map(String::from).into(), failed)
    );
    let again = site
        .started(&format!("{new}/rerun"), json!({"step": 4}))
        .await;
    assert_eq!(site.at_rest(&again).await["variables"]["Local"]["x"], 9.5);
}

#[tokio::test]
async fn a_run_is_in_the_zone_of_its_workflow_or_else_of_its_caller() {
    let step = "actions: [{kind: SendActivity, activity: =System.Conversation.LocalTimeZone}]";
    let (own, unknown) = ["Europe/Oslo", "Mars/Base"]
        .map(|zone| format!("timeZone: {zone}\n{step}"))
        .into();
    let site = Site::start(&[("plain", step), ("own", &own), ("unknown", &unknown)]).await;
    for (workflow, expected) in [("plain", "Australia/Sydney"), ("own", "Europe/Oslo")] {
        let request = site
            .request(Method::POST, "/api/runs")
            .header("Time-Zone", "Australia/Sydney");
        let response = request
            .json(&json!({"workflow": workflow}))
            .send()
            .await
            .unwrap();
        let id = response.json::<serde_json::Value>().await.unwrap()["id"].take();
        let run = format!("/api/runs/{}", id.as_str().unwrap());
        assert_eq!(site.at_rest(&run).await["messages"][0], expected);
        let (_, test) = site
            .post(&format!("{run}/test"), json!({"name": "a"}))
            .await;
        assert_eq!(test["differences"], json!([]));
    }
    let (status, refusal) = site.post("/api/runs", json!({"workflow": "unknown"})).await;
    assert_eq!(
        (status, &refusal["diagnostics"][0]["line"]),
        (422, &json!(1))
    );
}
