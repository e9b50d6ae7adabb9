//! The operator's own services. Every address here is that of a server which the test has started.

use serde_json::{Value, json};

use crate::harness::{Site, baton};
use crate::service::Service;

const CALL: &str = "
actions:
- {kind: HttpRequestAction, method: POST, url: =System.LastMessageText, body: work, response: Workflow.Outputs.got}";

async fn call(site: &Site, url: &str) -> Value {
    site.at_rest(&site.run("call", url).await).await
}

#[tokio::test]
async fn only_a_listed_pair_may_be_private_and_never_a_baton() {
    let (listed, other) = (Service::start().await, Service::start().await);
    let neighbour = Site::start(&[]).await;
    let env = [
        ("WORKFLOW_HTTP_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_ALLOWED_HOSTS", "127.0.0.1"),
    ];
    let mut site = Site::with(&[("call", CALL)], &env).await;
    let refusal = call(&site, &format!("{}/web", listed.url)).await["error"].to_string();
    assert!(refusal.contains("WORKFLOW_HTTP_PRIVATE_HOSTS"), "{refusal}");

    let pairs = [&listed.url, &neighbour.url].map(|url| url.replace("http://", ""));
    site.env
        .push(("WORKFLOW_HTTP_PRIVATE_HOSTS", pairs.join(", ")));
    site.restart();
    let report = call(&site, &format!("{}/web", listed.url)).await;
    assert_eq!(report["outputs"], json!({"got": "did work"}), "{report}");
    assert_eq!(
        call(&site, &format!("{}/web", other.url)).await["status"],
        "failed"
    );
    assert_eq!((listed.calls().len(), other.calls().len()), (1, 0));

    // Without the refusal, a POST to this address would get 405.
    let refusal = call(&site, &format!("{}/healthz", neighbour.url)).await["error"].to_string();
    assert!(refusal.contains("status 403"), "{refusal}");
}

#[test]
fn a_pair_without_its_port_stops_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = baton(folder.path());
    command.env("WORKFLOW_HTTP_PRIVATE_HOSTS", "billing.internal");
    let output = command.args(["serve", "--port", "0"]).output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && told.contains("exact host and port"),
        "{told}"
    );
}
