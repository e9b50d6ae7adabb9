//! Test runs that are given an earlier run's replies.

use serde_json::{Value, json};

use crate::harness::Site;
use crate::service::{Service, tool_step};

async fn reusing(site: &Site, past: &str, text: &str) -> String {
    let test = json!({"workflow": "flow", "text": text, "pinned": past.rsplit('/').next()});
    site.started("/api/test-runs", test).await
}

fn choices(report: &Value) -> Vec<&str> {
    let choices = report["question"]["choices"].as_array().unwrap();
    choices
        .iter()
        .map(|one| one["value"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn where_no_reply_fits_it_stops_and_asks() {
    let source = |words: &str, more: &str| {
        format!(
            "actions:
- {{kind: InvokeAzureAgent, id: same, agent: CORE}}
- {}
- {{kind: InvokeAzureAgent, id: call, agent: CORE, input: {words}}}{more}",
            tool_step("book", "book")
        )
    };
    let service = Service::start().await;
    let site = service.site(&[("flow", &source("old", ""))]).await;
    let past = site.run("flow", "go").await;
    site.at_rest(&past).await;
    let more = format!(
        "\n- {}\n- {}",
        tool_step("a", "pack"),
        tool_step("b", "ship")
    );
    let edited = source("new", &more);

    let run = reusing(&site, &past, &edited).await;
    let report = site.at_rest(&run).await;
    assert_eq!(choices(&report), ["call", "call_all", "reuse"]);
    let log = site.get(&format!("{run}/steps/0")).await;
    assert_eq!(log["entries"][0]["title"], "Reused");
    site.answer(&run, "reuse").await;
    assert_eq!(choices(&site.at_rest(&run).await), ["call", "call_all"]);
    assert_eq!((site.model.inputs().len(), service.calls().len()), (2, 1));
    site.answer(&run, "call").await;
    let report = site.at_rest(&run).await;
    assert_eq!(report["question"]["id"], "b");
    assert_eq!(
        report["messages"],
        json!(["re:go", "did book", "re:old", "did pack"])
    );

    let run = reusing(&site, &past, &edited).await;
    site.answer(&run, "call_all").await;
    assert_eq!(site.at_rest(&run).await["status"], "completed");
    assert_eq!(site.model.inputs(), ["go", "old", "new"]);
    assert_eq!(service.calls(), ["book", "pack", "pack", "ship"]);
}

#[tokio::test]
async fn each_pass_gets_its_own_reply_and_no_old_error() {
    let source = "actions:
- kind: Foreach
  mode: Parallel
  source: [flaky, b, c]
  actions: [{kind: InvokeAzureAgent, agent: CORE, input: =item, onError: [{kind: SendActivity, activity: failed}]}]";
    let site = Site::start(&[("flow", source)]).await;
    let past = site.run("flow", "").await;
    assert_eq!(
        site.at_rest(&past).await["messages"],
        json!(["failed", "re:b", "re:c"])
    );
    let edited = source.replacen(
        "actions:",
        "actions:\n- {kind: SendActivity, activity: hi}",
        1,
    );
    let run = reusing(&site, &past, &edited).await;
    assert_eq!(
        site.at_rest(&run).await["messages"],
        json!(["hi", "re:b", "re:c"])
    );
    site.answer(&run, "call").await;
    assert_eq!(site.at_rest(&run).await["messages"][1], "re:flaky");
    assert_eq!(site.model.inputs().len(), 4);
}

#[tokio::test]
async fn an_agents_changed_instructions_and_a_changed_question_are_not_reused() {
    let source = "actions:
- {kind: Question, id: ask, question: Name?, variable: name}
- {kind: InvokeAzureAgent, id: call, agent: Writer}";
    let site = Site::start(&[("flow", source), ("Writer", "instructions: Be brief.")]).await;
    let past = site.run("flow", "go").await;
    site.answer(&past, "Ada").await;
    site.at_rest(&past).await;
    let run = reusing(&site, &past, &source.replace("Name?", "Town?")).await;
    assert_eq!(site.at_rest(&run).await["question"]["text"], "Town?");
    std::fs::write(
        site.path("agents/Writer.yaml"),
        "instructions: Go on and on.",
    )
    .unwrap();
    let run = reusing(&site, &past, source).await;
    assert_eq!(site.at_rest(&run).await["question"]["id"], "call");
}
