//! What is masked, and what must never be.

use serde_json::json;

use crate::harness::Site;

/// Looks for a text in everything that the server tells about a run.
async fn assert_hidden(site: &Site, run: &str, secret: &str) {
    let steps = site.get(&format!("{run}/view")).await["steps"]
        .as_array()
        .unwrap()
        .len();
    let by_step =
        (0..steps).flat_map(|step| [format!("/steps/{step}"), format!("/variables?step={step}")]);
    for path in ["", "/view", "/events", "/log", "/variables"]
        .map(String::from)
        .into_iter()
        .chain(by_step)
        .map(|rest| format!("{run}{rest}"))
        .chain(["/api/runs".into(), "/api/chats".into()])
    {
        let sent = site.get(&path).await.to_string();
        assert!(!sent.to_lowercase().contains(secret), "{path}: {sent}");
    }
}

/// Starts a chat with a workflow, and gives the path of its messages and of its first run.
async fn chat(site: &Site, workflow: &str, text: &str) -> (String, String) {
    let (_, chat) = site.post("/api/chats", json!({"workflow": workflow})).await;
    let messages = format!("/api/chats/{}/messages", chat["id"].as_str().unwrap());
    let run = site.started(&messages, json!({"text": text})).await;
    (messages, run)
}

#[tokio::test]
async fn secrets_are_masked_in_everything_about_a_run() {
    let source = r#"
actions:
- {kind: SetVariable, variable: api_key, value: hush-1}
- {kind: SetVariable, variable: config, value: {servers: [{name: a, client_secret: hush-2}]}}
- {kind: If, condition: '=api_key = "hush-1"'}
- {kind: Foreach, source: =config.servers, actions: [{kind: EditTableV2, table: copies, item: =item}]}
- {kind: InvokeAzureAgent, agent: CORE, input: {messages: hold, arguments: {token: =api_key}}, output: {autoSend: false}}
- {kind: Question, question: Go?, variable: go}
- {kind: InvokeFunctionTool, functionName: current_time, arguments: {password: =api_key}, requireApproval: true}"#;
    let site = Site::with(
        &[("secrets", source)],
        &[("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true")],
    )
    .await;
    let run = site.run("secrets", "").await;
    site.answer(&run, "yes").await;
    assert_eq!(
        site.at_rest(&run).await["variables"]["Local"]["config"],
        json!({"servers": [{"name": "a", "client_secret": "***"}]})
    );
    assert_hidden(&site, &run, "hush").await;
    assert_eq!(
        site.post(
            &format!("{run}/preview"),
            json!({"step": 2, "formula": "=Left(api_key, 5)"})
        )
        .await
        .1["value"],
        "***"
    );
    assert_eq!(site.model.inputs(), ["token: hush-1\nhold"]);
}

#[tokio::test]
async fn a_secret_answer_is_masked_by_value_wherever_it_goes() {
    let source = r#"
actions:
- {kind: Question, question: Password?, variable: Local.password}
- {kind: InvokeAzureAgent, agent: CORE}
- {kind: SetVariable, variable: copy, value: '={url: "u" & EncodeUrl(Local.password), all: JSON(Local)}'}
- {kind: SetVariable, variable: plain, value: '="x" & Upper(Local.password)'}
- {kind: SetVariable, variable: Workflow.Outputs.echo, value: =Local.password}
- {kind: If, condition: '=Local.plain = "?"'}
- {kind: InvokeAzureAgent, agent: CORE, input: {messages: =Local.password}}
- {kind: SendActivity, activity: "You said {Local.plain}"}
- {kind: ParseValue, variable: n, value: =Local.plain, valueType: number}"#;
    for secret in ["zq", "zq\"é& long"] {
        let site = Site::start(&[("login", source)]).await;
        let (messages, run) = chat(&site, "login", "hello").await;
        site.answer(&run, secret).await;
        let report = site.at_rest(&run).await;
        assert_eq!(
            report["messages"],
            json!(["re:hello", "re:***", "You said x***"])
        );
        assert_hidden(&site, &run, "zq").await;
        for formula in [
            "JSON(Local)",
            "Local",
            "Left(Local.plain, 3)",
            "Value(Local.plain)",
        ] {
            let preview = json!({"step": 8, "formula": formula});
            let (_, shown) = site.post(&format!("{run}/preview"), preview).await;
            let shown = shown.to_string().to_lowercase();
            assert!(
                shown.contains("***") && !shown.contains("zq"),
                "{formula}: {shown}"
            );
        }
        // The model got it only where the author passed it, and a later turn does not.
        let next = site.started(&messages, json!({"text": "more"})).await;
        site.answer(&next, "other").await;
        site.at_rest(&next).await;
        assert_hidden(&site, &next, "zq").await;
        assert_eq!(site.model.inputs(), ["hello", secret, "more", "other"]);
    }
}

#[tokio::test]
async fn a_message_that_fills_a_secret_input_is_only_in_that_input() {
    let source = "inputs: {apiKey: string}
actions:
- {kind: InvokeAzureAgent, agent: CORE}
- {kind: SendActivity, activity: =Len(inputs.apiKey)}";
    let site = Site::start(&[("keyed", source)]).await;
    let (_, run) = chat(&site, "keyed", "hush-hush").await;
    assert_eq!(site.at_rest(&run).await["messages"], json!(["re:***", "9"]));
    assert_hidden(&site, &run, "hush").await;
}

#[tokio::test]
async fn outputs_and_a_saved_tests_expectations_are_exact() {
    let source = r#"
outputs: {login: {type: string}}
actions:
- {kind: Question, question: Password?, variable: password}
- {kind: InvokeAzureAgent, agent: CORE, input: "Your password: reset it"}
- kind: SetMultipleVariables
  variables:
    Workflow.Outputs.nextPageToken: page-2
    Workflow.Outputs.secretary: Mo
    Workflow.Outputs.user: {needsPasswordReset: "yes", resetToken: t-123}
    Workflow.Outputs.login: ="me/" & Local.password"#;
    let site = Site::start(&[("flow", source)]).await;
    let run = site.run("flow", "").await;
    site.answer(&run, "hush-hush").await;
    assert_eq!(
        site.at_rest(&run).await["outputs"],
        json!({"nextPageToken": "page-2", "secretary": "Mo", "user": {"needsPasswordReset": "yes", "resetToken": "t-123"}, "login": "me/hush-hush"})
    );
    let (_, result) = site
        .post(&format!("{run}/test"), json!({"name": "a"}))
        .await;
    assert_eq!(result["differences"], json!([]));
    let saved = std::fs::read_to_string(site.path("agents/flow.a.test.yaml")).unwrap();
    assert!(
        saved.contains("password: reset it") && !saved.contains("hush"),
        "{saved}"
    );
    for (right, broken) in [
        ("\"yes\"", "\"no\""),
        ("t-123", "t-124"),
        ("& Local.password", "& \"***\""),
    ] {
        let edited = json!({"workflow": "flow", "text": source.replace(right, broken)});
        let (_, results) = site.post("/api/tests", edited).await;
        assert_ne!(results["tests"][0]["differences"], json!([]), "{broken}");
    }
}
