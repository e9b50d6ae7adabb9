//! What the runner promises, on both databases.

use serde_json::{Value, json};

use crate::harness::{Site, read_until};
use crate::runs::CALLING;
use crate::scratch;

const BACKING_OFF: &str = "
actions:
- kind: Parallel
  branches:
  - actions: [{kind: InvokeAzureAgent, agent: CORE, retry: {attempts: 2, delayInMilliseconds: 3600000}}]
  - actions: [{kind: Question, question: Well?, variable: a}, {kind: SendActivity, activity: =a}]";
const THEN_A_TOOL: &str = "
actions:
- {kind: InvokeAzureAgent, id: call, agent: CORE}
- {kind: InvokeFunctionTool, id: clock, functionName: current_time, output: {autoSend: false}}";

macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread")]
            async fn sqlite() {
                super::$test(super::start("").await).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL"]
            async fn postgres() {
                super::$test(super::start(&super::scratch::postgres().await).await).await;
            }
        }
    )*};
}

on_both_databases![
    a_run_that_backs_off_holds_no_place,
    an_approved_call_waits_for_a_place_and_is_made
];
#[cfg(unix)]
on_both_databases![a_call_in_flight_finishes_and_the_next_is_handed_on];

/// With one place for jobs.
async fn start(database: &str) -> Site {
    let approving =
        "actions: [{kind: InvokeFunctionTool, functionName: current_time, requireApproval: true}]";
    let files = [
        ("approving", approving),
        ("backing-off", BACKING_OFF),
        ("calling", CALLING),
        ("then-a-tool", THEN_A_TOOL),
    ];
    let env = [
        ("DATABASE_URL", database),
        ("BATON_MAX_JOBS", "1"),
        ("BATON_SHUTDOWN_SECONDS", "100"),
        ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true"),
    ];
    Site::with(&files, &env).await
}

async fn a_run_that_backs_off_holds_no_place(site: Site) {
    let parked = site.run("backing-off", "refuse 400").await;
    let behind = site.run("calling", "next").await;
    assert_eq!(site.at_rest(&behind).await["messages"], json!(["re:next"]));
    let view = format!("{parked}/view");
    let view = site
        .until(&view, |view| view["questions"][0].is_object())
        .await;
    assert_eq!(view["status"], "running");

    let answer = json!({"key": view["questions"][0]["key"], "text": "yes"});
    assert_eq!(site.post(&format!("{parked}/answer"), answer).await.0, 204);
    site.until(&parked, |report| report["messages"] == json!(["yes"]))
        .await;
    site.at_rest(&site.run("calling", "last").await).await;
    assert_eq!(
        site.post(&format!("{parked}/cancel"), Value::Null).await.0,
        204
    );
    assert_eq!(site.get(&parked).await["status"], "cancelled");
    assert_eq!(site.model.inputs().len(), 3);
}

async fn an_approved_call_waits_for_a_place_and_is_made(site: Site) {
    let approved = site.run("approving", "").await;
    site.at_rest(&approved).await;
    let holding = site.run("calling", "hold").await;
    site.until(&holding, |report| report["status"] == "running")
        .await;
    assert_eq!(site.answer(&approved, "approve").await, 204);
    assert_eq!(site.get(&approved).await["status"], "running");
    site.model.release();
    let report = site.at_rest(&approved).await;
    assert_eq!(report["status"], "completed", "{report}");
}

#[cfg(unix)]
async fn a_call_in_flight_finishes_and_the_next_is_handed_on(mut site: Site) {
    let run = site.run("then-a-tool", "hold").await;
    let mut stream = site.open_stream(&format!("{run}/events")).await;
    read_until(&mut stream, "Hal").await;
    site.signal("TERM");
    // The stream ends once the server is stopping.
    stream.text().await.unwrap();
    site.model.release();
    assert!(site.process.take().unwrap().wait().unwrap().success());
    site.restart();
    let report = site.at_rest(&run).await;
    let result = json!([report["status"], report["messages"], report["steps"]]);
    assert_eq!(
        result,
        json!(["completed", ["Hallo"], ["call", "clock"]]),
        "{report}"
    );
    assert_eq!(site.model.inputs(), ["hold"]);
}
