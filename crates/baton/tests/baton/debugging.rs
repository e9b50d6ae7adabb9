//! Test runs of drafts, and workflow tests.

use serde_json::json;

use crate::harness::{Site, baton};

const FLOW: &str = "
actions:
- {kind: Question, id: ask, question: Key?, variable: api_key}
- kind: Foreach
  id: each
  mode: Parallel
  source: [a, b]
  actions: [{kind: InvokeAzureAgent, id: call, agent: CORE, input: =item}]
- {kind: SetVariable, id: draw, variable: Workflow.Outputs.id, value: =GUID()}
- {kind: If, id: never, condition: false, then: [{kind: EndWorkflow, id: unreached}]}";

async fn site_with_a_run() -> (Site, String) {
    let site = Site::start(&[("flow", FLOW)]).await;
    let run = site.run("flow", "go").await;
    site.answer(&run, "hush-hush").await;
    site.at_rest(&run).await;
    (site, run)
}

#[tokio::test]
async fn a_saved_run_is_a_test_that_notices_a_change_and_holds_no_secret() {
    let (site, run) = site_with_a_run().await;
    assert_eq!(
        site.post(&format!("{run}/test"), json!({"name": "Happy path"}))
            .await
            .1,
        json!({"name": "flow.happy-path.test.yaml", "differences": []})
    );
    let saved = std::fs::read_to_string(site.path("agents/flow.happy-path.test.yaml")).unwrap();
    assert!(
        saved.contains("replies:\n  call:\n  - re:a\n  - re:b\n") && !saved.contains("hush"),
        "{saved}"
    );
    let test = || {
        baton(site.folder.path())
            .arg("test")
            .arg(site.path("agents"))
            .output()
            .unwrap()
    };
    let passed = test();
    assert!(
        passed.status.success()
            && String::from_utf8_lossy(&passed.stdout)
                .contains("No test of flow reaches: unreached")
    );
    let edited = FLOW.replace("[a, b]", "[a]");
    let results = site
        .post("/api/tests", json!({"workflow": "flow", "text": edited}))
        .await
        .1;
    assert_eq!(
        results["tests"][0]["differences"][0],
        r#"message 2: expected "re:b", got nothing"#
    );
    std::fs::write(site.path("agents/flow.yaml"), edited).unwrap();
    assert_eq!(
        (test().status.code(), site.model.inputs().len()),
        (Some(1), 2)
    );
}

#[tokio::test]
async fn a_draft_stops_at_breakpoints_and_takes_pinned_replies() {
    let (site, past) = site_with_a_run().await;
    let draft = json!({"workflow": "flow", "text": FLOW, "breakpoints": ["draw"], "pinned": past.rsplit('/').next()});
    let run = site.started("/api/test-runs", draft).await;
    for (stop, answer) in [("draw", "Next step"), ("never", "Continue")] {
        let report = site.at_rest(&run).await;
        assert_eq!(
            (&report["question"]["id"], report["outputs"]["id"].is_null()),
            (&json!(stop), stop == "draw")
        );
        assert_eq!(site.answer(&run, answer).await, 204);
    }
    let report = site.at_rest(&run).await;
    assert_eq!(
        (
            &report["status"],
            &report["messages"],
            site.model.inputs().len()
        ),
        (&json!("completed"), &json!(["re:a", "re:b"]), 2)
    );
}

#[test]
fn the_examples_pass_their_tests() {
    let folder = tempfile::tempdir().unwrap();
    baton_app::install_examples(&folder.path().join("agents")).unwrap();
    let output = baton(folder.path())
        .arg("test")
        .arg(folder.path().join("agents"))
        .output()
        .unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.ends_with("Ran 10 tests: 10 passed, 0 failed.\n"),
        "{output}"
    );
}

#[tokio::test]
async fn a_rerun_names_the_side_effects_that_it_would_repeat_and_asks_first() {
    let source = "actions:
- {kind: Foreach, source: [1, 2], actions: [{kind: InvokeFunctionTool, id: stamp, functionName: current_time}]}
- {kind: SendActivity, activity: done}";
    let flag = [("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true")];
    let site = Site::with(&[("flow", source)], &flag).await;
    let run = site.run("flow", "").await;
    site.at_rest(&run).await;
    let (rerun, again) = (format!("{run}/rerun"), format!("{run}/again"));
    for path in [&rerun, &again] {
        let (status, refusal) = site.post(path, json!({"step": 0})).await;
        assert_eq!(
            (status, &refusal["repeats"]),
            (409, &json!(["the tool `current_time` in `stamp`, 2 times"]))
        );
    }
    assert_eq!(site.get("/api/runs").await["runs"][1], json!(null));
    site.started(&rerun, json!({"step": 3})).await;
    site.started(&rerun, json!({"step": 0, "confirmed": true}))
        .await;
    site.started(&format!("{again}?confirmed=true"), json!(null))
        .await;
}

#[tokio::test]
async fn a_run_is_saved_only_as_a_test_that_passes() {
    let source = r#"actions:
- {kind: Question, question: Name?, variable: name}
- {kind: SendActivity, id: greet, activity: '="Dear " & name & ", we had your order at " & Text(Now(), "ss.fff") & " and will ship it within two days. " & GUID()'}"#;
    let site = Site::start(&[("flow", source)]).await;
    let run = site.run("flow", "").await;
    site.answer(&run, "Ada").await;
    site.at_rest(&run).await;
    for _ in 0..2 {
        let saved = site.post(&format!("{run}/test"), json!({})).await.1;
        assert_eq!(
            saved,
            json!({"name": "flow.run.test.yaml", "differences": []})
        );
    }
    let edited = source.replace("two days", "three days");
    let draft = json!({"workflow": "flow", "text": edited});
    let result = &site.post("/api/tests", draft).await.1["tests"][0];
    let difference = result["differences"][0].as_str().unwrap();
    assert!(
        difference.starts_with("message 1, from `greet`: …")
            && difference.contains("within [-two-]{+three+} days"),
        "{difference}"
    );
    for (rerun, reason) in [
        (
            json!({"step": 1, "variables": {"Local.name": "Bo"}}),
            "changed by hand",
        ),
        (
            json!({"step": 1, "source": {"type": "draft", "text": edited}}),
            "save your draft",
        ),
    ] {
        let new = site.started(&format!("{run}/rerun"), rerun).await;
        site.at_rest(&new).await;
        let (status, refusal) = site.post(&format!("{new}/test"), json!({})).await;
        assert!(
            status == 422 && refusal.to_string().contains(reason),
            "{refusal}"
        );
    }
    assert_eq!(std::fs::read_dir(site.path("agents")).unwrap().count(), 2);
}
