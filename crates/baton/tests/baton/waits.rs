//! `Wait`, on a server with either database, and on the command line.

use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::scratch;

const NAP: &str = "
actions:
- {kind: SendActivity, activity: before}
- {kind: Wait, id: nap, duration: =System.LastMessageText}
- {kind: SendActivity, activity: after}";
const BESIDE_A_FAILURE: &str = "
actions:
- kind: Parallel
  branches:
  - actions: [{kind: Wait, id: nap, until: 2999-01-01}]
  - actions: [{kind: Question, id: ask, question: Well?, variable: n}, {kind: SendActivity, activity: =1 / n}]";

async fn until_it_waits(site: &Site, run: &str) -> Value {
    site.until(run, |report| report["waits_until"].is_number())
        .await
}

/// An empty URL means SQLite.
async fn waits_on(database: &str) {
    let env = [("DATABASE_URL", database), ("BATON_MAX_JOBS", "1")];
    let mut site = Site::with(&[("nap", NAP)], &env).await;
    let long = site.run("nap", "3 days").await;
    let report = until_it_waits(&site, &long).await;
    assert_eq!(report["status"], "running");
    let step = &site.get(&format!("{long}/view")).await["steps"][1];
    let end = step["started_at"].as_i64().unwrap() + 3 * 86_400_000;
    assert_eq!([&step["waits_until"], &report["waits_until"]], [end; 2]);

    // The one place for jobs is free.
    let first = site.at_rest(&site.run("nap", "PT0.05S").await).await;
    assert_eq!(first["messages"], json!(["before", "after"]));

    let short = site.run("nap", "2s").await;
    site.until(&short, |report| report["messages"][0] == "before")
        .await;
    site.restart();
    assert_eq!(
        site.at_rest(&short).await["messages"],
        json!(["before", "after"])
    );
    let step = &site.get(&format!("{short}/view")).await["steps"][1];
    assert!(step["ended_at"].as_i64().unwrap() >= step["started_at"].as_i64().unwrap() + 2000);
    assert_eq!(step["waits_until"], Value::Null);

    assert_eq!(site.get(&long).await["waits_until"], end);
    assert_eq!(
        site.post(&format!("{long}/cancel"), Value::Null).await.0,
        204
    );
    let report = site.get(&long).await;
    assert_eq!(
        json!([report["status"], report["messages"], report["waits_until"]]),
        json!(["cancelled", ["before"], null])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wait_holds_no_place_outlasts_a_crash_and_can_be_cancelled() {
    waits_on("").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_wait_does_the_same_on_postgres() {
    waits_on(&scratch::postgres().await).await;
}

#[tokio::test]
async fn a_rerun_keeps_the_time_that_another_branch_waits_for() {
    let site = Site::start(&[("flow", BESIDE_A_FAILURE)]).await;
    let run = site.run("flow", "").await;
    let waiting = until_it_waits(&site, &run).await;
    let answer = json!({"key": waiting["question"]["key"], "text": "0"});
    assert_eq!(site.post(&format!("{run}/answer"), answer).await.0, 204);
    assert_eq!(site.at_rest(&run).await["status"], "failed");
    let from = json!({"step": waiting["question"]["step"]});
    let again = site.started(&format!("{run}/rerun"), from).await;
    assert_eq!(
        until_it_waits(&site, &again).await["waits_until"],
        waiting["waits_until"]
    );
}

/// Its standard output and its standard error.
fn succeeding(files: &[(&str, &str)], arguments: &[&str]) -> [String; 2] {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = baton(folder.path());
    let output = command
        .current_dir(folder.path())
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn the_command_line_waits_and_says_so() {
    let [said, told] = succeeding(
        &[("nap.yaml", NAP)],
        &["run", "nap.yaml", "--message", "20ms"],
    );
    assert_eq!(said, "before\n\nafter\n\n");
    assert!(told.starts_with("Waiting until 2"), "{told}");

    let ending = BESIDE_A_FAILURE.replace("=1 / n}", "=n}, {kind: EndWorkflow, wholeRun: true}");
    let [said, _] = succeeding(
        &[("flow.yaml", &ending)],
        &["run", "flow.yaml", "--answer", "yes"],
    );
    assert_eq!(said, "yes\n\n");
}

#[test]
fn a_workflow_test_moves_its_clock_and_does_not_sleep() {
    let dated = NAP.replace(
        "activity: after",
        "activity: '=Text(Today(), \"yyyy-mm-dd\")'",
    );
    let limited =
        "actions: [{kind: InvokeWorkflow, id: call, workflow: day, timeoutInMilliseconds: 5000}]";
    let files = [
        ("nap.yaml", dated.as_str()),
        (
            "nap.test.yaml",
            "message: 2 years\nnow: 2027-03-01T09:00:00Z\nexpect: {messages: [before, '2029-03-01']}",
        ),
        ("day.yaml", "actions: [{kind: Wait, duration: 1 day}]"),
        ("limited.yaml", limited),
        (
            "limited.test.yaml",
            "expect: {status: failed, failsAt: call}",
        ),
    ];
    let [said, _] = succeeding(&files, &["test", "."]);
    assert_eq!(said.matches("ok  ").count(), 2, "{said}");
}
