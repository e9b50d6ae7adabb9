//! Publishing, and what runs once a workflow has a release.

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::{Site, runs_on};
use crate::hooks::Sender;
use crate::team::{add, on_both_databases};

fn saying(word: &str) -> String {
    format!("webhook:\nactions: [{{kind: SendActivity, activity: {word}}}]")
}

pub fn write(site: &Site, name: &str, text: &str) {
    std::fs::write(site.path(&format!("agents/{name}")), text).unwrap();
}

/// Through the server, which then knows of it at once.
pub async fn save(site: &Site, id: &str, text: &str) {
    let path = format!("/api/files/{id}");
    let body = json!({"text": text, "base": site.get(&path).await["revision"]});
    let (status, body) = site.send(Method::PUT, &path, body).await;
    assert_eq!(status, 200, "{body}");
}

pub async fn publish(site: &Site, workflow: &str) -> Value {
    let (status, body) = site
        .post(
            "/api/releases",
            json!({"workflow": workflow, "note": " Why "}),
        )
        .await;
    assert_eq!(status, 201, "{body}");
    body["number"].clone()
}

async fn make_live(site: &Site, workflow: &str, number: u32) -> u16 {
    let wanted = json!({"workflow": workflow, "number": number});
    site.send(Method::PUT, "/api/releases/current", wanted)
        .await
        .0
}

/// The run's last message, and its release.
async fn result(site: &Site, run: &str) -> Value {
    let report = site.at_rest(run).await;
    json!([
        report["messages"].as_array().unwrap().last(),
        report["release"]
    ])
}

async fn job(site: &Site, workflow: &str) -> Value {
    result(site, &site.run(workflow, "hi").await).await
}

async fn every_way_in_runs_the_live_release_and_only_a_test_run_the_draft(database: &str) {
    let mut site = Site::with(&[("flow", &saying("one"))], &[("DATABASE_URL", database)]).await;
    assert_eq!(job(&site, "flow").await, json!(["one", null]));
    assert_eq!(publish(&site, "flow").await, 1);
    save(&site, "flow", &saying("two")).await;
    site.restart();

    let chat = new_chat(&site, Some("flow")).await;
    let hook = Sender::of(&site, "flow")
        .await
        .signed(&site, "a", 0, json!({}))
        .await
        .1;
    for run in [
        site.run("flow", "").await,
        say(&site, &chat, "hi").await,
        format!("/api/runs/{}", hook["id"].as_str().unwrap()),
    ] {
        assert_eq!(result(&site, &run).await, json!(["one", 1]));
    }
    let asked = json!({"model": "workflow/flow", "input": "hi"});
    assert_eq!(
        site.post("/v1/responses", asked).await.1["output"][0]["content"][0]["text"],
        "one"
    );
    let draft = json!({"workflow": "flow", "text": saying("two")});
    assert_eq!(
        result(&site, &site.started("/api/test-runs", draft).await).await,
        json!(["two", null])
    );

    assert_eq!(publish(&site, "flow").await, 2);
    assert_eq!(
        result(&site, &say(&site, &chat, "hi").await).await,
        json!(["two", 2])
    );
    assert_eq!(make_live(&site, "flow", 1).await, 204);
    assert_eq!(make_live(&site, "flow", 3).await, 404);
    assert_eq!(job(&site, "flow").await, json!(["one", 1]));
    let list = site.get("/api/releases?workflow=flow").await;
    assert_eq!(
        [
            &list["current"],
            &list["releases"][0]["number"],
            &list["releases"][0]["note"]
        ],
        [&json!(1), &json!(2), &json!("Why")]
    );

    // A draft that is broken stops nothing.
    write(&site, "flow.yaml", "actions: [");
    site.until("/api/files/flow", |file| file["text"] == "actions: [")
        .await;
    assert_eq!(job(&site, "flow").await, json!(["one", 1]));
    save(&site, "flow", &saying("three")).await;
    let withdrawn = site.send(
        Method::DELETE,
        "/api/releases/current?workflow=flow",
        Value::Null,
    );
    assert_eq!(withdrawn.await.0, 204);
    assert_eq!(job(&site, "flow").await, json!(["three", null]));
}

async fn a_release_pins_its_agents_and_workflows_and_a_waiting_run_keeps_its_own(database: &str) {
    let flow = "actions:
- {kind: Question, question: Go?, variable: Local.go}
- {kind: InvokeAzureAgent, agent: {name: clerk}}
- {kind: InvokeWorkflow, workflow: part}";
    let files = [
        ("flow", flow),
        ("clerk", "instructions: Be old."),
        ("part", &saying("old")),
    ];
    let mut site = Site::with(&files, &[("DATABASE_URL", database)]).await;
    publish(&site, "flow").await;
    save(&site, "clerk", "instructions: Be new.").await;
    save(&site, "part", &saying("new")).await;
    let has_changes = async |site: &Site| {
        let library = site.get("/api/library").await;
        let mut entries = library["entries"].as_array().unwrap().iter();
        entries.find(|entry| entry["id"] == "flow").unwrap()["release"]["has_changes"].clone()
    };
    assert_eq!(has_changes(&site).await, true);
    let early = site.run("flow", "hi").await;
    site.at_rest(&early).await;
    publish(&site, "flow").await;
    assert_eq!(has_changes(&site).await, false);
    let late = site.run("flow", "hi").await;
    site.at_rest(&late).await;
    site.restart();

    for (run, word, number) in [(early, "old", 1), (late, "new", 2)] {
        assert_eq!(site.answer(&run, "yes").await, 204);
        assert_eq!(result(&site, &run).await, json!([word, number]));
        let sent = site.model.requests().pop().unwrap();
        assert_eq!(sent["messages"][0]["content"], format!("Be {word}."));
    }
}

async fn publishing_is_refused_for_a_problem_a_failing_test_or_an_unseen_change(database: &str) {
    let files = [
        ("flow", &*saying("one")),
        ("flow.test", "expect: {messages: [two]}"),
        ("broken", "actions: [{kind: Teleport}]"),
        ("clerk", "instructions: Help."),
    ];
    let site = Site::with(&files, &[("DATABASE_URL", database)]).await;
    let author = add(&site, "admin", "admin", &[]).await;
    for (workflow, status, words) in [
        ("flow", 422, "the test `flow.test.yaml` fails"),
        ("broken", 422, "cannot be published"),
        ("clerk", 422, "is an agent"),
        ("none", 404, "workflow"),
    ] {
        let (got, body) = author
            .post("/api/releases", json!({"workflow": workflow}))
            .await;
        assert!(
            got == status && body["error"].as_str().unwrap().contains(words),
            "{got} {body}"
        );
    }
    let seen = author.get("/api/releases/files?workflow=flow").await["revision"].clone();
    save(&author, "flow", &saying("two")).await;
    assert_eq!(
        author
            .post(
                "/api/releases",
                json!({"workflow": "flow", "revision": seen})
            )
            .await
            .0,
        409
    );

    let again = author.with_header("idempotency-key", "once");
    let send = || {
        again
            .request(Method::POST, "/api/releases")
            .header("cookie", &author.cookie)
            .json(&json!({"workflow": "flow"}))
            .send()
    };
    let (first, second) = tokio::join!(send(), send());
    assert_eq!(
        [first.unwrap().status(), second.unwrap().status()],
        [201, 201]
    );
    let list = author.get("/api/releases?workflow=flow").await;
    assert_eq!(list["releases"].as_array().unwrap().len(), 1);
    assert_eq!(list["releases"][0]["author"], "admin");
    assert!(
        author
            .get("/api/audit")
            .await
            .to_string()
            .contains("release.publish")
    );
}

on_both_databases![
    every_way_in_runs_the_live_release_and_only_a_test_run_the_draft,
    a_release_pins_its_agents_and_workflows_and_a_waiting_run_keeps_its_own,
    publishing_is_refused_for_a_problem_a_failing_test_or_an_unseen_change,
];

#[tokio::test]
async fn a_draft_changes_neither_the_audience_nor_the_schedule() {
    let closed = format!("audience: [finance]\n{}", saying("one"));
    let site = Site::start(&[("flow", &closed)]).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let member = add(&admin, "member", "member", &[]).await;
    publish(&admin, "flow").await;
    save(
        &admin,
        "flow",
        &format!("schedules: [{{cron: '* * * * * *'}}]\n{}", saying("two")),
    )
    .await;
    assert_eq!(
        member
            .post("/api/runs", json!({"workflow": "flow"}))
            .await
            .0,
        404
    );
    let scope = json!({"name": "key", "workflows": ["flow"]});
    assert_eq!(member.post("/api/keys", scope).await.0, 422);
    tokio::time::sleep(std::time::Duration::from_millis(2_500)).await;
    assert_eq!(admin.get("/api/runs").await["runs"], json!([]));

    publish(&admin, "flow").await;
    save(&admin, "flow", &saying("three")).await;
    let page = admin
        .until("/api/runs", |page| !runs_on(page).is_empty())
        .await;
    assert_eq!(result(&admin, &runs_on(&page)[0]).await, json!(["two", 2]));
    assert_eq!(job(&member, "flow").await, json!(["two", 2]));
}

#[tokio::test]
async fn a_new_file_under_a_deleted_ones_id_runs_as_it_stands() {
    let site = Site::start(&[("flow", &saying("one"))]).await;
    publish(&site, "flow").await;
    assert_eq!(
        site.send(Method::DELETE, "/api/files/flow", Value::Null)
            .await
            .0,
        204
    );
    assert_eq!(
        site.post("/api/runs", json!({"workflow": "flow"})).await.0,
        404
    );
    assert_eq!(
        site.post("/api/files", json!({"name": "flow", "text": saying("two")}))
            .await
            .0,
        201
    );
    assert_eq!(job(&site, "flow").await, json!(["two", null]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_rollback_holds_on_every_replica_at_once() {
    let database = crate::scratch::postgres().await;
    let site = Site::with(&[("flow", &saying("one"))], &[("DATABASE_URL", &database)]).await;
    let other = site.replica();
    publish(&site, "flow").await;
    save(&site, "flow", &saying("two")).await;
    publish(&site, "flow").await;
    for (number, word) in [(1, "one"), (2, "two"), (1, "one")] {
        assert_eq!(make_live(&site, "flow", number).await, 204);
        assert_eq!(job(&other, "flow").await, json!([word, number]));
    }
}
