//! Work with nobody there, from end to end: the two team examples, and mail of failures.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::HeaderMap;
use axum::routing::{get, post};
use axum::{Json, Router};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{PATIENCE, Site, baton, runs_on};
use crate::hooks::{Sender, outcomes};
use crate::smtp::Smtp;
use crate::team::{Person, add, change, on_both_databases, sign_in};

const TICKETS: usize = 60;

/// A server, its admin, and what the team's own service has been asked to book.
async fn team(smtp: &Smtp, database: &str) -> (Site, Person, Arc<Mutex<Vec<Value>>>) {
    let booked = Arc::<Mutex<Vec<Value>>>::default();
    let ledger = booked.clone();
    let book = async move |headers: HeaderMap, Json(invoice): Json<Value>| {
        assert_eq!(headers["x-key"], "hush-hush");
        ledger.lock().unwrap().push(invoice);
    };
    let ticket = |id: usize| json!({"id": id, "text": if id == 30 { "hold".to_owned() } else { format!("t{id}") }});
    let tickets = Json(Value::from_iter((1..=TICKETS).map(ticket)));
    let routes = Router::new()
        .route("/invoices", post(book))
        .route("/tickets", get(tickets));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let service = listener.local_addr().unwrap().to_string();
    tokio::spawn(axum::serve(listener, routes).into_future());
    let mut env = smtp.env();
    env.extend([
        ("DATABASE_URL", database),
        ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_PRIVATE_HOSTS", &service),
    ]);
    let site = Site::with(&[("none", "actions: [{kind: EndWorkflow}]")], &env).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    for name in ["ledger", "helpdesk"] {
        let connection = json!({"name": name, "base_url": format!("http://{service}"),
            "auth": {"type": "header", "header": "X-Key"}, "secret": "hush-hush"});
        assert_eq!(admin.post("/api/connections", connection).await.0, 201);
    }
    (site, admin, booked)
}

/// Copies it as the app does, switches it on, and has a schedule come in a few seconds.
async fn copy_example(author: &Site, id: &str) {
    let (status, made) = author
        .post("/api/copies", json!({"id": id, "example": true}))
        .await;
    assert_eq!((status, &made["id"]), (201, &json!(id)));
    let path = format!("/api/files/{id}");
    let file = author.get(&path).await;
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(8);
    let text = (file["text"].as_str().unwrap())
        .replace("disabled: true", "disabled: false")
        .replace(
            "0 7 * * MON",
            &soon.strftime("'%S %M %H * * *'").to_string(),
        )
        .replace("Europe/Oslo", "UTC");
    let saved = author
        .send(
            Method::PUT,
            &path,
            json!({"text": text, "base": file["revision"]}),
        )
        .await;
    assert_eq!(saved.0, 200, "{}", saved.1);
}

/// Kills the server while the model holds its call. Gives the one that goes on: on PostgreSQL,
/// a replica that was running beside it.
async fn kill_midway(mut site: Site, database: &str) -> Site {
    let is_held = async {
        while !site.model.inputs().iter().any(|input| input == "hold") {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, is_held).await.unwrap();
    let other = (!database.is_empty()).then(|| site.replica());
    site.kill();
    site.model.release();
    other.unwrap_or_else(|| site.replica())
}

async fn an_invoice_is_approved_by_mail_and_booked_once(database: &str) {
    let smtp = Smtp::start();
    let (site, admin, booked) = team(&smtp, database).await;
    add(&admin, "approver", "member", &["finance"]).await;
    copy_example(&admin, "invoice-intake").await;
    let sender = Sender::of(&admin, "invoice-intake").await;
    site.model
        .reply_with(&[r#"{"supplier": "Paper Mill", "amount": 1250}"#; 2]);
    let invoice = json!({"invoice": "A-17", "text": "hold"});
    let first = sender.signed(&site, "one", 0, invoice.clone()).await;
    assert_eq!(first.0, 202, "{first:?}");

    let site = kill_midway(site, database).await;
    assert_eq!(sender.signed(&site, "two", 0, invoice).await, first);
    let mail = smtp.mails(1).await.remove(0);
    assert_eq!(mail.to, ["approver@example.com"]);
    let (page, approver) = (mail.page(), sign_in(&site, "approver").await);
    let (run, key) = page
        .strip_prefix("/inbox/")
        .unwrap()
        .split_once('/')
        .unwrap();
    let asked = approver.get("/api/inbox").await["questions"][0]["question"]["text"].take();
    assert_eq!(asked, "Pay 1,250.00 to Paper Mill for invoice A-17?");
    let answer = json!({"key": key, "text": "Approve"});
    assert_eq!(
        approver
            .post(&format!("/api/runs/{run}/answer"), answer)
            .await
            .0,
        204
    );

    let admin = sign_in(&site, "admin").await;
    let report = admin.at_rest(&format!("/api/runs/{run}")).await;
    assert_eq!(report["outputs"], json!({"booked": true}), "{report}");
    let entry = json!({"invoice": "A-17", "supplier": "Paper Mill", "amount": 1250, "approvedBy": "approver@example.com"});
    assert_eq!(*booked.lock().unwrap(), [entry]);
    assert_eq!(
        outcomes(&admin, "invoice-intake").await,
        ["started", "repeated"]
    );
}

async fn the_weekly_report_is_mailed_once(database: &str) {
    let smtp = Smtp::start();
    let (site, admin, _) = team(&smtp, database).await;
    copy_example(&admin, "weekly-report").await;

    let site = kill_midway(site, database).await;
    let admin = sign_in(&site, "admin").await;
    let runs = runs_on(&admin.get("/api/runs").await);
    let report = admin.at_rest(&runs[0]).await;
    assert_eq!(
        (runs.len(), &report["outputs"]),
        (1, &json!({"tickets": TICKETS})),
        "{report}"
    );
    admin.until("/api/mail", |mail| mail["count"] == 0).await;
    let mails = smtp.mails(1).await;
    let lines: Vec<_> = mails[0].text.lines().collect();
    assert_eq!((mails.len(), lines.len()), (1, TICKETS + 1));
    assert_eq!(
        [lines[0], lines[TICKETS]],
        ["60 tickets came in.", "60: re:t60"]
    );
    // Only the call that the kill broke off is made again.
    assert_eq!(site.model.inputs().len(), TICKETS + 1);
}

async fn authors_hear_of_failures_and_get_open_questions(database: &str) {
    let smtp = Smtp::start();
    let (site, admin, _) = team(&smtp, database).await;
    let [author, demoted] = [
        add(&admin, "author", "author", &[]).await,
        add(&admin, "demoted", "author", &[]).await,
    ];
    let write = |id: &str, text: &str| {
        std::fs::write(site.path(&format!("agents/{id}.yaml")), text).unwrap()
    };
    write(
        "fails",
        "webhook: {}\nactions: [{kind: SendActivity, activity: =1 / 0}]",
    );
    write(
        "asks",
        "webhook: {}\nactions: [{kind: Question, question: Well?, variable: a}]",
    );
    write("stuck", "actions: [{kind: EndWorkflow}]");
    for (person, workflow) in [(&author, "fails"), (&demoted, "fails"), (&author, "stuck")] {
        let wish = json!({"workflow": workflow, "wanted": true});
        assert_eq!(
            person.send(Method::PUT, "/api/failure-mail", wish).await.0,
            204
        );
    }
    assert_eq!(
        change(&admin, &demoted, json!({"role": "member"})).await,
        200
    );
    assert_eq!(
        author.get("/api/triggers?workflow=fails").await["mails_me"],
        true
    );

    admin.at_rest(&admin.run("fails", "").await).await;
    let (sender, mut runs) = (Sender::of(&admin, "fails").await, Vec::new());
    for id in ["one", "two"] {
        let (_, accepted) = sender.signed(&site, id, 0, json!({})).await;
        runs.push(format!("/runs/{}", accepted["id"].as_str().unwrap()));
        admin
            .at_rest(&format!("/api{}", runs.last().unwrap()))
            .await;
    }
    write(
        "stuck",
        "schedules: [{cron: '* * * * * *'}]\nactions: [{kind: InvokeWorkflow, workflow: absent}]",
    );
    admin
        .until("/api/triggers?workflow=stuck", |status| {
            status["log"][2].is_object()
        })
        .await;
    admin.until("/api/mail", |mail| mail["count"] == 0).await;
    let mails = smtp.mails(2).await;
    let seen: Vec<_> = mails
        .iter()
        .map(|mail| [mail.to.join(" "), mail.page()])
        .collect();
    assert_eq!(
        seen,
        [
            ["author@example.com", &runs[0]],
            ["author@example.com", "/edit/stuck"]
        ]
    );

    Sender::of(&admin, "asks")
        .await
        .signed(&site, "one", 0, json!({}))
        .await;
    author
        .until("/api/inbox", |inbox| {
            inbox["questions"][0]["name"] == "asks"
        })
        .await;
    assert_eq!(demoted.get("/api/inbox").await["questions"], json!([]));
}

on_both_databases![
    an_invoice_is_approved_by_mail_and_booked_once,
    the_weekly_report_is_mailed_once,
    authors_hear_of_failures_and_get_open_questions,
];

#[test]
fn the_tests_of_the_team_examples_pass() {
    let (data, folder) = (
        tempfile::tempdir().unwrap(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/team-examples"),
    );
    let output = baton(data.path()).args(["test", folder]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && said.matches("ok  ").count() == 8,
        "{output:?}"
    );
}
