//! What the canvas is told of a run: whose variables, why a branch, and what became of a question.

use serde_json::{Value, json};

use crate::harness::Site;

async fn finished(files: &[(&str, &str)]) -> (Site, String) {
    let site = Site::start(files).await;
    let run = site.run(files[0].0, "go").await;
    site.at_rest(&run).await;
    (site, run)
}

async fn locals(site: &Site, run: &str, query: &str) -> Value {
    let variables = site.get(&format!("{run}/variables?{query}")).await;
    let mut namespaces = variables["namespaces"].as_array().unwrap().iter();
    namespaces.find(|space| space["name"] == "Local").unwrap()["value"].clone()
}

#[tokio::test]
async fn variables_are_those_of_the_step_or_the_invocation_that_is_asked_for() {
    let outer = "actions:
- {kind: SetVariable, id: own, variable: whose, value: outer}
- {kind: InvokeWorkflow, id: one, workflow: inner, inputs: {n: 1}}
- {kind: InvokeWorkflow, id: two, workflow: inner, inputs: {n: 2}}";
    let inner = "actions:
- {kind: SetVariable, id: first, variable: n, value: =inputs.n}
- {kind: SetVariable, id: second, variable: n, value: =Local.n * 10}";
    let (site, run) = finished(&[("outer", outer), ("inner", inner)]).await;
    for (query, expected) in [
        ("", json!({"whose": "outer"})),
        ("inside=1", json!({"n": 10})),
        ("inside=4", json!({"n": 20})),
        ("before=6", json!({"n": 2})),
        ("step=6", json!({"n": 20})),
    ] {
        assert_eq!(locals(&site, &run, query).await, expected, "{query}");
    }
}

#[tokio::test]
async fn each_branch_has_its_reason() {
    let flow = r#"actions:
- {kind: SetMultipleVariables, id: set, assignments: [{variable: rows, value: [1, 2]}, {variable: team, value: Ops}, {variable: note, value: '=Concat(Sequence(60), "word ")'}, {variable: pin, value: "4711"}]}
- {kind: Switch, id: by, value: =Lower(Local.team), cases: [{match: sales, actions: []}, {match: ops, actions: []}]}
- {kind: If, id: many, condition: '=CountRows(Local.rows) > 2 Or Local.team = "Sales"', then: []}
- {kind: If, id: long, condition: '="urgent" in Local.note', then: []}
- {kind: Switch, id: secret, value: =Local.pin, cases: [{match: "4711", actions: []}]}"#;
    let (site, run) = finished(&[("flow", flow)]).await;
    let reasons = async |step: u32| {
        let log = site.get(&format!("{run}/steps/{step}")).await;
        let entries = log["entries"].as_array().unwrap().iter();
        let texts = entries.map(|entry| entry["body"]["text"].as_str().unwrap());
        texts.collect::<Vec<_>>().join("\n")
    };
    assert_eq!(
        reasons(1).await,
        r#"Lower("Ops") = "sales" → false
  Lower("Ops") → "ops"
Lower("Ops") = "ops" → true
  Lower("Ops") → "ops""#
    );
    assert_eq!(
        reasons(2).await,
        r#"CountRows(Local.rows) > 2 Or "Ops" = "Sales" → false
  CountRows(Local.rows) > 2 → false
  CountRows(Local.rows) → 2
  Local.rows → 2 rows
  "Ops" = "Sales" → false"#
    );
    assert!(reasons(3).await.contains("Local.note → \"word word "));
    assert_eq!(reasons(4).await, "Local.pin = *** → true");
}

#[tokio::test]
async fn a_question_that_times_out_stays_in_the_reply() {
    let flow = "actions:
- {kind: Question, id: ask, question: Size?, variable: size, default: small, timeoutInMilliseconds: 50}
- {kind: SendActivity, activity: =Local.size}";
    let (site, run) = finished(&[("flow", flow)]).await;
    let is_over = |view: &Value| view["status"] == "completed";
    let view = site.until(&format!("{run}/view"), is_over).await;
    assert_eq!(
        [0, 1].map(|place| &view["parts"][place]["content"]),
        [
            &json!({"type": "timed_out", "question": "Size?", "key": "1"}),
            &json!({"type": "text", "text": "small"})
        ]
    );
}

#[tokio::test]
async fn a_log_begins_with_the_inputs_and_masks_a_secret_one() {
    let flow = "inputs: {product: string, amount: {type: integer, default: 2}, api_key: string}
actions: [{kind: EndWorkflow}]";
    let site = Site::start(&[("flow", flow)]).await;
    let job = json!({"workflow": "flow", "inputs": {"product": "tea", "api_key": "hush-hush"}});
    let run = site.started("/api/runs", job).await;
    let log = site.open_stream(&format!("{run}/log")).await;
    let log = log.text().await.unwrap();
    for line in [
        r#"Input product: "tea""#,
        "Input amount: 2",
        r#"Input api_key: "***""#,
    ] {
        assert!(log.contains(line), "{log}");
    }
}

#[tokio::test]
async fn a_rerun_changes_only_a_variable_that_the_workflow_has() {
    let flow = "actions:
- {kind: SendActivity, id: say, activity: 'Total {Local.total}{Local.unset}'}
- {kind: SetVariable, id: later, variable: total, value: 1}";
    let (site, run) = finished(&[("flow", flow)]).await;
    let rerun = async |name: &str| {
        let request = json!({"step": 0, "variables": {name: 5}});
        site.post(&format!("{run}/rerun"), request).await
    };
    for name in ["Local.totl", "Locl.total", "two words", "Local."] {
        assert_eq!(rerun(name).await.0, 422, "{name}");
    }
    let refusal = rerun("totl").await.1["error"].to_string();
    assert!(refusal.contains("no variable `Local.totl`"), "{refusal}");
    for name in ["total", "Local.unset"] {
        assert_eq!(rerun(name).await.0, 201, "{name}");
    }
}

#[tokio::test]
async fn a_new_file_takes_over_its_test_runs_and_no_others() {
    let text = "actions: [{kind: SendActivity, id: say, activity: Hello}]";
    let (site, other) = finished(&[("other", text)]).await;
    let draft = json!({"workflow": "untitled", "text": text});
    let run = site.started("/api/test-runs", draft).await;
    site.at_rest(&run).await;
    let ids = [&run, &other, "gone"].map(|path| path.rsplit('/').next());
    let file = json!({"name": "Greeting", "text": text, "test_runs": ids});
    assert_eq!(site.post("/api/files", file).await.0, 201);
    for (run, workflow) in [(&run, "greeting"), (&other, "other")] {
        let is_its = |view: &Value| view["info"]["workflow"] == workflow;
        site.until(&format!("{run}/view"), is_its).await;
    }
    assert_eq!(
        site.post(&format!("{run}/test"), json!({})).await.1,
        json!({"name": "greeting.run.test.yaml", "differences": []})
    );
    let retry = json!({"step": 0, "source": {"type": "current"}});
    assert_eq!(site.post(&format!("{run}/rerun"), retry).await.0, 201);
}
