use std::collections::HashMap;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::runs::{ASKING, CALLING};

/// Every model call has an input of its own, and every reply is sent to the user.
pub const LONG: &str = "
actions:
- kind: Foreach
  id: each
  source: =Sequence(5)
  actions:
  - {kind: InvokeAzureAgent, id: first, agent: CORE, input: '=$\"{inputs.input}/{item}\"', output: {property: reply}}
  - kind: Parallel
    id: both
    branches:
    - actions:
      - {kind: Question, id: left, question: 'left {item}', variable: a}
      - {kind: InvokeAzureAgent, id: second, agent: CORE, input: '=reply & a'}
    - actions:
      - {kind: InvokeAzureAgent, id: third, agent: CORE, input: '=reply & \"!\"'}
      - {kind: Question, id: right, question: 'right {item}', variable: b}
  - {kind: EditTableV2, id: keep, table: Workflow.Outputs.rows, item: '=reply & a & b'}";

fn answer_to(question: &Value) -> Value {
    json!({"key": question["key"], "text": question["text"]})
}

pub async fn finish(site: &Site, run: &str) -> Value {
    loop {
        let mut report = site.at_rest(run).await;
        if report["status"] != "waiting" {
            report["id"].take();
            return report;
        }
        site.post(&format!("{run}/answer"), answer_to(&report["question"]))
            .await;
    }
}

pub async fn start_twenty(site: &Site) -> Vec<String> {
    futures_util::future::join_all(
        (0..20).map(|number| async move { site.run("long", &number.to_string()).await }),
    )
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_kills_change_no_result() {
    let calm = Site::start(&[("long", LONG)]).await;
    let expected = futures_util::future::join_all(
        start_twenty(&calm)
            .await
            .iter()
            .map(|run| finish(&calm, run)),
    )
    .await;
    assert!(
        expected
            .iter()
            .all(|report| report["outputs"]["rows"].as_array().unwrap().len() == 5)
    );

    let (mut site, mut random) = (
        Site::start(&[("long", LONG)]).await,
        fastrand::Rng::with_seed(4),
    );
    let runs = start_twenty(&site).await;
    std::fs::remove_file(site.path("agents/long.yaml")).unwrap();
    let calls_of = |site: &Site, input: &str| {
        site.model
            .inputs()
            .iter()
            .filter(|other| *other == input)
            .count()
    };
    let mut calls_when_committed = HashMap::new();
    for _ in 0..50 {
        let mut answers = Vec::new();
        for run in random.choose_multiple(&runs, 4) {
            let report = site.get(run).await;
            for input in report["messages"]
                .as_array()
                .unwrap()
                .iter()
                .map(|reply| &reply.as_str().unwrap()[3..])
            {
                calls_when_committed
                    .entry(input.to_owned())
                    .or_insert_with(|| calls_of(&site, input));
            }
            let question = random.choice(report["questions"].as_array().unwrap());
            answers.extend(question.map(|question| {
                site.request(Method::POST, &format!("{run}/answer"))
                    .json(&answer_to(question))
                    .send()
            }));
        }
        // The answers race the kill: each is either stored, or asked for again.
        let racing = tokio::spawn(futures_util::future::join_all(answers));
        tokio::time::sleep(Duration::from_millis(random.u64(..80))).await;
        racing.abort();
        site.restart();
    }
    assert_eq!(
        futures_util::future::join_all(runs.iter().map(|run| finish(&site, run))).await,
        expected
    );
    assert!(!calls_when_committed.is_empty());
    for (input, calls) in calls_when_committed {
        assert_eq!(
            calls_of(&site, &input),
            calls,
            "`{input}` was asked again after its reply was committed"
        );
    }
}

#[tokio::test]
async fn a_time_limit_outlasts_a_restart() {
    let mut site = Site::start(&[("timed", "actions: [{kind: Question, question: Well?, variable: a, default: late, timeoutInMilliseconds: 700}]")]).await;
    let run = site.run("timed", "").await;
    site.at_rest(&run).await;
    site.restart();
    assert_eq!(
        site.until(&run, |report| report["status"] == "completed")
            .await["variables"]["Local"]["a"],
        "late"
    );
}

#[tokio::test]
async fn a_second_server_on_the_database_is_refused() {
    let site = Site::start(&[]).await;
    let second = baton(site.folder.path())
        .args(["--port", "0"])
        .output()
        .unwrap();
    assert!(
        !second.status.success()
            && String::from_utf8_lossy(&second.stderr).contains("another Baton server")
    );
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn sigterm_stops_cleanly_in_mid_reply() {
    let mut site = Site::start(&[("calling", CALLING)]).await;
    let run = site.run("calling", "hold").await;
    let mut stream = site.open_stream(&format!("{run}/events")).await;
    crate::harness::read_until(&mut stream, "Hal").await;
    site.stop();
    site.model.release();
    site.restart();
    assert_eq!(site.at_rest(&run).await["messages"], json!(["Hallo"]));
}

#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_fails_the_request_and_loses_nothing() {
    let mut site = Site::start(&[("asking", ASKING)]).await;
    site.restart_on_a_small_disk(2000);
    let mut accepted = Vec::new();
    let refusal = loop {
        match site
            .post(
                "/api/runs",
                json!({"workflow": "asking", "message": "x".repeat(20_000)}),
            )
            .await
        {
            (201, run) => accepted.push(format!("/api/runs/{}", run["id"].as_str().unwrap())),
            refusal => break refusal,
        }
    };
    assert!(
        refusal.0 == 500
            && refusal.1["error"].as_str().unwrap().contains("disk")
            && !accepted.is_empty(),
        "{refusal:?}"
    );
    site.restart();
    assert_eq!(
        site.get("/api/runs").await["runs"]
            .as_array()
            .unwrap()
            .len(),
        accepted.len()
    );
    for run in accepted {
        site.answer(&run, "small").await;
        assert_eq!(
            site.at_rest(&run).await["messages"],
            json!(["ok", "small it is"])
        );
    }
}
