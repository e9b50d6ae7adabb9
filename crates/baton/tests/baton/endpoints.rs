//! Workflows as models and tools: who may call them, and conversations that go astray.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, read_until, runs_on};
use crate::team::{add, new_key, on_both_databases};

const ORDER: &str = "
inputs: {who: {default: you}}
actions:
- {kind: Question, question: Which size?, variable: Local.size, choices: [small, large], allowFreeText: false}
- {kind: SendActivity, activity: '{Local.size} for {Workflow.Inputs.who}'}";
const ASKED: &str = "Which size?\n\n- small\n- large";
const AGENT: &str = "actions: [{kind: InvokeAzureAgent, agent: {name: CORE}}]";

/// The user and the assistant take turns.
fn request(workflow: &str, texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = roles
        .zip(texts)
        .map(|(role, text)| json!({"role": role, "content": text}));
    json!({"model": format!("workflow/{workflow}"), "messages": Value::from_iter(messages)})
}

/// The reply, or else the status.
async fn reply(site: &Site, request: Value) -> Value {
    match site.post("/v1/chat/completions", request).await {
        (200, body) => body["choices"][0]["message"]["content"].clone(),
        (status, _) => status.into(),
    }
}

async fn the_next_message_answers_its_own_callers_question_once(database: &str) {
    let mut site = Site::with(&[("order", ORDER)], &[("DATABASE_URL", database)]).await;
    let with = |texts: &[&str], who: &str| {
        let mut request = request("order", texts);
        request["inputs"] = json!({"who": who});
        request
    };
    for who in ["Ada", "Bo"] {
        assert_eq!(reply(&site, with(&["hi"], who)).await, ASKED);
    }
    site.restart();
    assert_eq!(
        reply(&site, request("order", &["hi", ASKED, "small"])).await,
        409
    );
    for _ in 0..2 {
        assert_eq!(
            reply(&site, with(&["hi", ASKED, "large"], "Bo")).await,
            "large for Bo"
        );
    }
    assert_eq!(reply(&site, with(&["hi", ASKED, "small"], "Bo")).await, 409);
    let again = reply(&site, with(&["hi", ASKED, "huge"], "Ada")).await;
    let again = again.as_str().unwrap();
    assert!(
        again.starts_with("That was not accepted") && again.ends_with(ASKED),
        "{again}"
    );
    assert_eq!(
        reply(&site, with(&["hi", ASKED, "huge", again, "small"], "Ada")).await,
        "small for Ada"
    );
    assert_eq!(
        runs_on(&site.get("/api/runs?status=completed").await).len(),
        2
    );
    assert_eq!(runs_on(&site.get("/api/runs").await).len(), 2);
}

on_both_databases![the_next_message_answers_its_own_callers_question_once];

#[tokio::test]
async fn a_limited_key_calls_only_its_workflows_and_answers_only_its_own_questions() {
    let approval = "actions: [{kind: Question, question: Pay?, variable: Local.pay, assignee: finance}, {kind: SendActivity, activity: =Local.pay}]";
    let closed = format!("audience: [finance]\n{AGENT}");
    let site = Site::start(&[
        ("order", ORDER),
        ("approval", approval),
        ("closed", &closed),
    ])
    .await;
    let admin = add(&site, "admin", "admin", &["finance"]).await;
    let member = add(&admin, "member", "member", &[]).await;
    let scope = json!({"name": "shop", "workflows": ["order", "approval"]});
    let (key, other) = (
        new_key(&admin, scope.clone()).await.1,
        new_key(&admin, scope).await.1,
    );
    let models = key.get("/v1/models").await["data"].to_string();
    assert!(
        models.contains("workflow/order") && !models.contains("closed") && !models.contains("CORE")
    );
    assert_eq!(reply(&site, request("order", &["hi"])).await, 401);
    assert_eq!(reply(&key, request("closed", &["hi"])).await, 403);
    assert_eq!(reply(&member, request("closed", &["hi"])).await, 404);
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    assert!(
        !member
            .post("/mcp", list)
            .await
            .1
            .to_string()
            .contains("closed")
    );

    let (_, first) = key
        .post(
            "/v1/responses",
            json!({"model": "workflow/order", "input": "hi"}),
        )
        .await;
    let next =
        json!({"model": "workflow/order", "input": "small", "previous_response_id": first["id"]});
    let run = first["baton"]["run"].as_str().unwrap();
    let answer = json!({"jsonrpc": "2.0", "id": format!("{run}:1:0"), "result": {"action": "accept", "content": {"answer": "large"}}});
    for stranger in [&other, &*member] {
        assert_eq!(stranger.post("/v1/responses", next.clone()).await.0, 404);
        assert_eq!(stranger.post("/mcp", answer.clone()).await.0, 404);
    }
    assert_eq!(
        key.post("/v1/responses", next).await.1["output"][0]["content"][0]["text"],
        "small for hi"
    );

    let told = reply(&key, request("approval", &["hi"])).await;
    let told = told.as_str().unwrap();
    assert!(told.starts_with("The run waits for finance"), "{told}");
    assert_eq!(
        reply(&key, request("approval", &["hi", told, "yes"])).await,
        told
    );
    let waiting = runs_on(&admin.get("/api/runs?status=waiting").await).remove(0);
    assert_eq!(admin.answer(&waiting, "no").await, 204);
    assert_eq!(
        reply(
            &key,
            request("approval", &["hi", told, "yes", told, "well?"])
        )
        .await,
        "no"
    );
}

#[tokio::test]
async fn a_reply_streams_as_it_is_written_and_its_run_goes_on_without_the_caller() {
    let site = Site::start(&[("agent", AGENT)]).await;
    let mut asked = request("agent", &["earlier", "re:earlier", "hold"]);
    asked["stream"] = true.into();
    let mut stream = site
        .request(Method::POST, "/v1/chat/completions")
        .json(&asked)
        .send()
        .await
        .unwrap();
    read_until(&mut stream, "Hal").await;
    drop(stream);
    site.model.release();
    let run = runs_on(&site.get("/api/runs").await).remove(0);
    assert_eq!(site.at_rest(&run).await["messages"], json!(["Hallo"]));
    assert!(
        site.model.requests()[0]["messages"]
            .to_string()
            .contains("re:earlier")
    );
}

#[tokio::test]
async fn a_secret_answer_is_not_stored_with_a_later_runs_history() {
    let flow = "actions: [{kind: Question, question: Key?, variable: Local.api_key}, {kind: SendActivity, activity: Thanks}, {kind: SetVariable, variable: Local.past, value: =Conversation.messages}]";
    let site = Site::start(&[("flow", flow)]).await;
    let said = ["hi", "Key?", "hush-hush", "Thanks", "again"];
    for (count, expected) in [(1, "Key?"), (3, "Thanks"), (5, "Key?")] {
        assert_eq!(
            reply(&site, request("flow", &said[..count])).await,
            expected
        );
    }
    let latest = runs_on(&site.get("/api/runs").await).remove(0);
    site.answer(&latest, "another").await;
    let stored = site.at_rest(&latest).await["variables"].to_string();
    assert!(
        stored.contains("Thanks") && !stored.contains("hush-hush"),
        "{stored}"
    );
}

#[tokio::test]
async fn a_secret_stays_masked_when_its_run_is_deleted_or_it_filled_an_input() {
    let asking = "actions: [{kind: Question, question: Key?, variable: Local.api_key}]";
    let taking = format!("inputs: {{password: {{required: true}}}}\n{AGENT}")
        .replace("CORE}", "CORE}, input: {messages: go}");
    let site = Site::start(&[("asking", asking), ("taking", &taking), ("agent", AGENT)]).await;
    assert_eq!(reply(&site, request("asking", &["hi"])).await, "Key?");
    let run = runs_on(&site.get("/api/runs").await).remove(0);
    site.post(&format!("{run}/cancel"), Value::Null).await;
    assert_eq!(site.send(Method::DELETE, &run, Value::Null).await.0, 204);
    assert_eq!(
        reply(&site, request("asking", &["hi", "Key?", "hush-hush"])).await,
        409
    );
    let trimmed = ["other", "Key?", "hush-hush", "Thanks", "go"];
    assert_eq!(reply(&site, request("agent", &trimmed)).await, "re:go");
    assert_eq!(
        reply(&site, request("taking", &["hush-hush", "re:go", "another"])).await,
        "re:go"
    );
    let sent = json!(site.model.requests()).to_string();
    assert!(
        sent.contains("Thanks") && !sent.contains("hush-hush"),
        "{sent}"
    );
}

#[tokio::test]
async fn an_answer_that_is_sent_again_does_not_answer_a_second_run() {
    let site = Site::start(&[("order", ORDER)]).await;
    for _ in 0..3 {
        assert_eq!(reply(&site, request("order", &["hi"])).await, ASKED);
    }
    let keyed = site.with_header("idempotency-key", "once");
    let retrying = site.with_header("x-stainless-retry-count", "1");
    for (caller, waiting) in [(&keyed, 2), (&keyed, 2), (&retrying, 2), (&site, 1)] {
        assert_eq!(
            reply(caller, request("order", &["hi", ASKED, "small"])).await,
            "small for hi"
        );
        assert_eq!(
            runs_on(&site.get("/api/runs?status=waiting").await).len(),
            waiting
        );
    }
}
